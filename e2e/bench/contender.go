package main

import (
	"context"
	"net"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
)

// A contender is one server with one set of settings.
type contender struct {
	name string
	// logs is set if it records each decision, and isPeer if Interlock is compared with it.
	logs, isPeer bool
	// echoes is set if it decides nothing.
	echoes bool
	// only, if it is set, is the one workload that it runs.
	only string
	// encode takes a session's calls. It runs before the clock starts, so no client's encoding is measured.
	encode func([]request) [][]byte
	// start runs it in a folder of its own, until the context ends.
	start func(ctx context.Context, dir string) (*process, dialer, error)
}

// runs leaves `session` to Interlock, since the others keep no sessions.
func (c contender) runs(w workload) bool {
	if c.only != "" {
		return w.name == c.only
	}
	return w.name != "session" || !c.isPeer && !c.echoes
}

// eachAlone is the encoding of a caller that remembers nothing from one call to the next.
func eachAlone(encode func(request) []byte) func([]request) [][]byte {
	return func(session []request) (calls [][]byte) {
		for _, r := range session {
			calls = append(calls, encode(r))
		}
		return calls
	}
}

// run has only this server running, so that none pays for another's background work.
func (c contender) run(ctx context.Context, w workload, measure func(*process, *script, dialer) error) error {
	dir, err := os.MkdirTemp("", "bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	_ = os.Chmod(dir, 0o755) //nolint:gosec // Under root, Postgres runs as another user.
	p, dial, err := c.start(ctx, dir)
	if err != nil {
		return err
	}
	defer func() { stop(); <-p.exited }()
	calls := newScript(c, w)
	if err := p.await(func() error { _, err := dial()(calls.encoded[0][0]); return err }); err != nil {
		return err
	}
	return measure(p, calls, dial)
}

// A dialer makes what one caller asks with. ask may keep no part of the request.
type (
	dialer func() ask
	ask    func(encoded []byte) (answer, error)
)

type answer struct {
	allowed bool
	// historyID is Interlock's name for the request's history.
	historyID []byte
}

// overGRPC shares one connection among all callers, as a client library does.
func overGRPC(ctx context.Context, target, method string, decode func(reply []byte) (answer, error)) (dialer, error) {
	const window = 1 << 20
	conn, err := grpc.NewClient(target, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(),
		grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(16*window), grpc.WithDisableRetry(),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.Config{BaseDelay: 50 * time.Millisecond, MaxDelay: 50 * time.Millisecond}, MinConnectTimeout: time.Second}),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(rawCodec{})))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	return func() ask {
		return func(encoded []byte) (answer, error) {
			var reply []byte
			if err := conn.Invoke(context.WithoutCancel(ctx), method, encoded, &reply); err != nil {
				return answer{}, err
			}
			return decode(reply)
		}
	}, nil
}

// rawCodec sends and receives protobuf that is already bytes.
type rawCodec struct{}

var _ encoding.CodecV2 = rawCodec{}

func (rawCodec) Name() string { return "proto" }

func (rawCodec) Marshal(v any) (mem.BufferSlice, error) {
	return mem.BufferSlice{mem.SliceBuffer(v.([]byte))}, nil
}

func (rawCodec) Unmarshal(data mem.BufferSlice, v any) error {
	*v.(*[]byte) = data.Materialize()
	return nil
}

func freeAddress() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return l.Addr().String(), l.Close()
}
