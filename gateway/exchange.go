package gateway

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"mime"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

const (
	jsonType   = "application/json"
	streamType = "text/event-stream"
)

// An exchange is one HTTP request from a host, and the writer of its response.
type exchange struct {
	*handler
	http.ResponseWriter
	in     *http.Request
	target url.URL
	link   *link
	// request is nil unless the body was one.
	request *request
	// streaming is set once the gateway has begun the response itself, to ask a question.
	streaming bool
	// unsent means that the server turned the request away, and events is its stream, if it gave one.
	unsent bool
	events *eventFilter
}

func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

func (x *exchange) WriteHeader(status int) {
	if !x.streaming {
		x.ResponseWriter.WriteHeader(status)
	}
}

func (x *exchange) push(m value) {
	x.Header().Set("Content-Type", streamType)
	x.streaming = true
	_, _ = x.Write(event(m))
	_ = http.NewResponseController(x).Flush()
}

func (x *exchange) answer(status int, m value) {
	if x.streaming {
		x.push(m)
		return
	}
	x.Header().Set("Content-Type", jsonType)
	x.WriteHeader(status)
	_, _ = x.Write(m)
}

// relay sends the server the host's request with this body, and the host the checked response.
func (x *exchange) relay(body value) {
	defer func() {
		if x.request != nil && x.request.cancelled.Err() == nil && !x.mayResume() {
			x.abandon(x.link.take(x.request.id), x.unsent)
		}
	}()
	proxy := httputil.ReverseProxy{
		Transport: x.transport, ModifyResponse: x.check, ErrorHandler: x.fail, ErrorLog: slog.NewLogLogger(x.Log.Handler(), slog.LevelDebug),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL, r.Out.Host, r.Out.TransferEncoding = &x.target, "", nil
			r.Out.Body, r.Out.ContentLength = http.NoBody, int64(len(body))
			// The server must read the bytes that were checked, and in no other way.
			for _, name := range []string{"Content-Type", "Content-Encoding", "Accept-Encoding", "Upgrade", "Connection", "Expect"} {
				r.Out.Header.Del(name)
			}
			if body != nil {
				r.Out.Body = io.NopCloser(bytes.NewReader(body))
				r.Out.Header.Set("Content-Type", jsonType)
			}
		},
	}
	proxy.ServeHTTP(x, x.in)
}

// mayResume reports whether the host can still get the response on another stream.
func (x *exchange) mayResume() bool {
	return x.events != nil && x.events.numbered && x.in.Header.Get(sessionHeader) != ""
}

func (x *exchange) check(r *http.Response) error {
	x.track(r)
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch class := r.StatusCode / 100; {
	case class == 3:
		x.unsent = true // A host that followed it would be talking to the server unchecked.
		return fmt.Errorf("it redirects to %q; give the gateway that address", r.Header.Get("Location"))
	case x.target != *x.Upstream, x.in.Method == http.MethodDelete, r.StatusCode == http.StatusAccepted:
	case kind == streamType:
		x.events = newEventFilter(r.Body, func(data []byte) value { return x.link.fromServer(x.in.Context(), data) })
		r.Body, r.ContentLength = x.events, -1
		r.Header.Del("Content-Length")
	case kind == jsonType:
		return x.checkJSON(r)
	case class == 2 && (x.request != nil || x.in.Method == http.MethodGet), x.streaming:
		return fmt.Errorf("it answered %s with the content type %q", r.Status, kind)
	}
	return nil
}

// track follows the server's sessions, and forgets a caller that it refuses.
func (x *exchange) track(r *http.Response) {
	x.unsent = r.StatusCode/100 == 4 && r.StatusCode != http.StatusRequestTimeout
	key, _ := x.caller()
	switch id := x.in.Header.Get(sessionHeader); {
	case id == "" && r.Header.Get(sessionHeader) != "":
		_, _ = x.links.get(fingerprint(r.Header.Get(sessionHeader)), func() *link { return x.link }) // If it is full, the next request says so.
	case r.StatusCode == http.StatusNotFound, x.in.Method == http.MethodDelete && r.StatusCode/100 == 2:
		x.links.remove(fingerprint(id))
	}
	if r.StatusCode == http.StatusUnauthorized && x.request != nil && x.request.conversation != nil && x.request.conversation.isEmpty() {
		x.conversations.remove(key)
	}
}

func (x *exchange) checkJSON(r *http.Response) error {
	defer r.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxMessage))
	if err != nil {
		return err
	}
	if r.StatusCode/100 == 2 && len(body) > 0 || rawjson.Parse(body).Get("jsonrpc") != nil && !x.unsent {
		if body = x.link.fromServer(x.in.Context(), body); body == nil {
			return errors.New("its response answers no request")
		}
	} else if x.streaming {
		return fmt.Errorf("it answered %s", r.Status)
	}
	if x.streaming {
		body = event(body)
	}
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	r.Header.Del("Content-Length")
	return nil
}

func (x *exchange) fail(_ http.ResponseWriter, _ *http.Request, err error) {
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		x.unsent = true
	}
	if x.in.Context().Err() != nil {
		return
	}
	x.Log.Error("the MCP server gave no usable answer", "cause", err)
	var id value
	if x.request != nil {
		id = x.request.id
	}
	x.answer(http.StatusBadGateway, failure(id, internalError, "the MCP server gave no usable answer; the gateway's log says why"))
}
