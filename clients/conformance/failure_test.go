package conformance

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/pemfile"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
	"github.com/interlock-pdp/interlock/server"
)

// A relay passes requests to the real server, and then lets a test spoil the reply.
type relay struct {
	v1.UnimplementedDecisionServiceServer
	v1.UnimplementedApprovalServiceServer
	conn grpc.ClientConnInterface
}

func forward[R any](ctx context.Context, r relay, request any) (*R, error) {
	method, _ := grpc.Method(ctx)
	answer := new(R)
	return answer, r.conn.Invoke(ctx, method, request, answer)
}

func (r relay) Evaluate(ctx context.Context, q *v1.EvaluateRequest) (*v1.EvaluateResponse, error) {
	return forward[v1.EvaluateResponse](ctx, r, q)
}

func (r relay) EvaluateBatch(ctx context.Context, q *v1.EvaluateBatchRequest) (*v1.EvaluateBatchResponse, error) {
	return forward[v1.EvaluateBatchResponse](ctx, r, q)
}

func (r relay) Report(ctx context.Context, q *v1.ReportRequest) (*v1.ReportResponse, error) {
	return forward[v1.ReportResponse](ctx, r, q)
}

func (r relay) CheckOutput(ctx context.Context, q *v1.CheckOutputRequest) (*v1.CheckOutputResponse, error) {
	return forward[v1.CheckOutputResponse](ctx, r, q)
}

func (r relay) GetApproval(ctx context.Context, q *v1.GetApprovalRequest) (*v1.GetApprovalResponse, error) {
	return forward[v1.GetApprovalResponse](ctx, r, q)
}

// spoil puts a relay before the server. change is given each reply and its number, from 1. The result counts them.
func (t *trial) spoil(change func(ctx context.Context, n int32, answer any) error) *atomic.Int32 {
	count, listener := new(atomic.Int32), servertest.Listen(t)
	rpc := grpc.NewServer(grpc.UnaryInterceptor(func(ctx context.Context, q any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
		answer, err := next(ctx, q)
		if n := count.Add(1); err == nil {
			err = change(ctx, n, answer)
		}
		return answer, err
	}))
	v1.RegisterDecisionServiceServer(rpc, relay{conn: t.admin.Conn()})
	v1.RegisterApprovalServiceServer(rpc, relay{conn: t.admin.Conn()})
	go func() { _ = rpc.Serve(listener) }()
	t.Cleanup(rpc.Stop)
	t.client.Server = listener.Addr().String()
	return count
}

var errLost = status.Error(codes.Unavailable, "the reply was lost")

// lose drops the first n replies, after the server has acted.
func (t *trial) lose(n int32) *atomic.Int32 {
	return t.spoil(func(_ context.Context, number int32, _ any) error {
		if number <= n {
			return errLost
		}
		return nil
	})
}

func loseEvery[R any](_ context.Context, _ int32, answer any) error {
	if _, is := answer.(R); is {
		return errLost
	}
	return nil
}

func (t *trial) serverDown() {
	listener := servertest.Listen(t)
	t.client.Server, t.client.Attempts = listener.Addr().String(), 2
	check(listener.Close())
}

func (t *trial) certificate() (certFile, keyFile string) {
	cert, key := servertest.SelfSigned(t)
	certFile, keyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	check(os.WriteFile(certFile, []byte("\ufeff"+strings.ReplaceAll(cert, "\n", "\r\n")), 0o600)) // as Windows saves it
	check(os.WriteFile(keyFile, []byte(key), 0o600))
	return certFile, keyFile
}

var failureTrials = map[string]func(*trial){
	"a server that is down gives feedback that does not taint": func(t *trial) {
		t.serverDown()
		told := t.fails(codes.Unavailable, t.client.Server, pay(1)).Feedback
		t.equal("retryable", object(told)["retryable"], true)
		t.client = clientConfig{}
		t.want("allow", evaluate("send", nil).after("", `[{"role": "ROLE_ASSISTANT", "toolCalls": [{"tool": "pay"}]}, {"role": "ROLE_TOOL", "text": `+strconv.Quote(told)+`}]`))
	},
	"a wrong key is named": func(t *trial) {
		t.client.Key = "not-the-key-of-anyone-at-all"
		e := t.fails(codes.Unauthenticated, "key", pay(1))
		t.equal("the error", []any{e.Reason, object(e.Feedback)["retryable"]}, []any{"KEY_INVALID", false})
	},
	"a key that cannot be a header is refused and not shown": func(t *trial) {
		t.client.Key = "hunter2\r\nx-other: é"
		if e := t.fails(codes.OK, "INTERLOCK_KEY", pay(1)); strings.Contains(e.Message, "hunter2") {
			t.Fatal(e.Message)
		}
	},
	"a bad request is named and not sent again": func(t *trial) {
		sent := t.lose(0)
		e := t.fails(codes.InvalidArgument, "messages[0]", pay(1).after("openai_chat", `[{"role": "wizard"}]`))
		t.equal("the reason and the requests", []any{e.Reason, sent.Load()}, []any{"INVALID_REQUEST", 1})
	},
	"a lost reply is asked for again and spends once": func(t *trial) {
		sent := t.lose(2)
		t.want("allow", pay(50))
		t.equal("the requests and the spending", []any{sent.Load(), t.stored().Session.Spending[0].Amount}, []any{3, "50"})
	},
	"so is a batch, and a model report": func(t *trial) {
		t.lose(1)
		t.do(request{Op: "batch", Calls: []call{*pay(20).Call, *pay(20).Call}})
		t.lose(1)
		t.do(request{Op: "report_model", Usage: &usage{Model: "m", InputTokens: 9}})
		s := t.stored().Session
		t.equal("the spending and the tokens", []any{s.Spending[0].Amount, s.Totals.InputTokens}, []any{"40", 9})
	},
	"retries end": func(t *trial) {
		sent := t.lose(100)
		t.fails(codes.Unavailable, "lost", pay(1))
		t.client.Attempts = 1
		t.fails(codes.Unavailable, "lost", pay(1))
		t.equal("the requests", sent.Load(), 4+1)
	},
	"a silent server meets the deadline": func(t *trial) {
		t.spoil(func(context.Context, int32, any) error { <-t.Context().Done(); return nil })
		t.client.TimeoutSeconds = 0.3
		t.equal("retryable", object(t.fails(codes.DeadlineExceeded, "", pay(1)).Feedback)["retryable"], true)
	},
	"a verdict that the client does not know does not allow": func(t *trial) {
		for _, verdict := range []v1.Verdict{0, 99} {
			t.spoil(func(_ context.Context, _ int32, answer any) error {
				answer.(*v1.EvaluateResponse).Verdict = verdict
				return nil
			})
			t.equal("the feedback", object(t.want("deny", pay(1)).Feedback)["blocked_by"], "interlock")
		}
	},
	"a batch that comes back short is an error": func(t *trial) {
		t.spoil(func(_ context.Context, _ int32, answer any) error {
			batch := answer.(*v1.EvaluateBatchResponse)
			batch.Decisions = batch.Decisions[1:]
			return nil
		})
		if t.try(request{Op: "batch", Calls: []call{*pay(500).Call, *pay(1).Call}}).Error == nil {
			t.Fatal("it was accepted")
		}
	},
	"an answer that could not be checked is not returned": func(t *trial) {
		t.serverDown()
		t.fails(codes.Unavailable, t.client.Server, request{Op: "check_output", Text: "Write to ana@example.com."})
	},
	"mutual TLS": func(t *trial) {
		serverCert, serverKey := t.certificate()
		cert, key := t.certificate()
		secure := servertest.Start(t, t.url, func(c *server.Config) { c.TLS = must(pemfile.Server(serverCert, serverKey, cert)) })
		address := "https://" + strings.Replace(secure.GRPCAddr, "127.0.0.1", "localhost", 1)
		t.client = clientConfig{Server: address, ServerCA: serverCert, ClientCert: cert, ClientKey: key}
		t.want("allow", pay(1))
		for _, bad := range []clientConfig{{ClientCert: cert, ClientKey: key}, {ServerCA: cert, ClientCert: cert, ClientKey: key}, {ServerCA: serverCert}} {
			t.client, t.client.Server, t.client.Attempts = bad, address, 1
			if t.try(pay(1)).Error == nil {
				t.Fatalf("%+v was let in", bad)
			}
		}
	},
}
