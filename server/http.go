package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/refusal"
)

// bodyTimeout is how long a client has to send its request.
const bodyTimeout = time.Minute

func (s *Server) httpServer() *http.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.serveReady)
	mux.Handle("GET /metrics", s.telemetry.Handler())
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		(&exchange{w: w}).fail(refusal.NotFound("there is no such method; call one as POST /interlock.v1.DecisionService/Evaluate"))
	})
	if slack := s.config.Slack; slack != nil {
		mux.Handle("POST /slack/actions", slack.Handler(desk{s}, s.log))
	}
	if s.config.Console != nil {
		mux.Handle("GET /{$}", s.config.Console)
		mux.Handle("GET /console/", s.config.Console)
	}
	for _, service := range s.services {
		for _, m := range service.Methods {
			s.route(mux, service.ServiceName, m.MethodName, func(x *exchange) error {
				reply, err := s.call(x.ctx, service.handler, m, x.read)
				if err != nil {
					return err
				}
				return x.send("application/json", reply)
			})
		}
		for _, m := range service.Streams {
			s.route(mux, service.ServiceName, m.StreamName, func(x *exchange) error { return m.Handler(service.handler, s.receiving(x.ctx, x, x.read)) })
		}
	}
	web := &http.Server{
		Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelDebug),
	}
	web.TLSConfig = s.config.TLS.Clone()
	if s.wantsCertificate() {
		web.TLSConfig.ClientAuth = tls.VerifyClientCertIfGiven // Health probes have none.
	}
	return web
}

func (s *Server) wantsCertificate() bool { return s.config.TLS != nil && s.config.TLS.ClientCAs != nil }

func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	if _, err := s.catalog.Current(r.Context()); err != nil {
		http.Error(w, "the database is unavailable", http.StatusServiceUnavailable)
		return
	}
	if !s.store.CanCommit() {
		http.Error(w, "the database takes no commits", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (s *Server) route(mux *http.ServeMux, service, name string, handle func(*exchange) error) {
	method := "/" + service + "/" + name
	mux.HandleFunc("POST "+method, func(w http.ResponseWriter, r *http.Request) {
		x := &exchange{w: w, r: r, limit: s.config.Limits.RequestBytes}
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout))
		if s.wantsCertificate() && len(r.TLS.VerifiedChains) == 0 {
			x.fail(refusal.New(codes.Unauthenticated, "CERTIFICATE_MISSING", "this server needs a client certificate"))
			return
		}
		if err := s.guard(r.Context(), method, r.Header.Values, func(ctx context.Context) error { x.ctx = ctx; return handle(x) }); err != nil {
			x.fail(err)
		}
	})
}

// An exchange is one RPC over HTTP. A stream's replies are JSON Lines.
type exchange struct {
	grpc.ServerStream // No handler uses headers or trailers.

	w               http.ResponseWriter
	r               *http.Request
	ctx             context.Context
	limit           int
	isRead, started bool
}

var toJSON = protojson.MarshalOptions{UseProtoNames: true}

// read gives a stream one message.
func (x *exchange) read(in *incoming) error {
	if x.isRead {
		return io.EOF
	}
	x.isRead = true
	tooLarge := func() error {
		return refusal.New(codes.ResourceExhausted, "OVER_LIMIT", fmt.Sprintf("the request is larger than the limit of %d bytes", x.limit))
	}
	if x.r.ContentLength > int64(x.limit) {
		return tooLarge()
	}
	body, err := io.ReadAll(http.MaxBytesReader(x.w, x.r.Body, int64(x.limit)))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge()
	} else if err != nil {
		return refusal.Invalid("the request could not be read: %v", err)
	}
	_ = http.NewResponseController(x.w).SetReadDeadline(time.Time{})
	in.accept(len(body), func() { in.fromJSON(body) })
	return nil
}

func (x *exchange) SendMsg(m any) error {
	if err := x.send("application/x-ndjson", m); err != nil {
		return err
	}
	return http.NewResponseController(x.w).Flush()
}

func (x *exchange) send(contentType string, m any) error {
	text, err := toJSON.Marshal(m.(proto.Message))
	if err != nil {
		return err
	}
	x.start(contentType, http.StatusOK)
	_, err = x.w.Write(append(text, '\n'))
	return err
}

func (x *exchange) start(contentType string, code int) {
	if !x.started {
		h := x.w.Header()
		h["Content-Type"], h["X-Content-Type-Options"], h["Cache-Control"] = []string{contentType}, []string{"nosniff"}, []string{"no-store"}
		x.w.WriteHeader(code)
		x.started = true
	}
}

// fail writes a google.rpc.Status. A stream that has started ends with it, under "error".
func (x *exchange) fail(err error) {
	s := status.Convert(err)
	if p, ok := errors.AsType[*catalog.PolicyError](err); ok {
		s = p.Whole()
	}
	text, _ := toJSON.Marshal(s.Proto())
	if x.started {
		text = fmt.Appendf(nil, `{"error":%s}`, text)
	}
	if s.Code() == codes.Unauthenticated {
		x.w.Header().Set("WWW-Authenticate", "Bearer")
	}
	x.start("application/json", runtime.HTTPStatusFromCode(s.Code()))
	_, _ = x.w.Write(append(text, '\n'))
}
