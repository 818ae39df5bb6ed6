// Package interlock is the Go client of Interlock.
//
//	client, err := interlock.New(interlock.Config{}) // INTERLOCK_SERVER and INTERLOCK_KEY
//	session := client.Session("support", interlock.SessionOptions{})
//	result := session.Run(ctx, refund, interlock.Call{Arguments: `{"amount": 30}`}, interlock.Options{})
//
// A Client and its sessions are safe for concurrent use. Each request joins the OpenTelemetry trace of its context.
package interlock

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"google.golang.org/grpc"
	grpcbackoff "google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/pemfile"
	"github.com/interlock-pdp/interlock/internal/transport"
)

// The defaults of a Config. The time-out is a little longer than a server gives its judge.
const (
	DefaultServer   = "127.0.0.1:7470"
	DefaultTimeout  = 35 * time.Second
	DefaultAttempts = 4
)

// Config says how to reach a server. A text field that is empty is read from its variable:
// INTERLOCK_SERVER, INTERLOCK_KEY, INTERLOCK_SERVER_CA, INTERLOCK_CLIENT_CERT or INTERLOCK_CLIENT_KEY.
type Config struct {
	// Server is host:port. It is reached by TLS unless it is loopback. https:// before it chooses TLS, and http:// plain text.
	Server string
	Key    string
	// ServerCA, ClientCert and ClientKey name PEM files. Any of them turns TLS on.
	ServerCA, ClientCert, ClientKey string
	// Timeout bounds one request with its retries.
	Timeout time.Duration
	// Attempts is how often a request is sent while the server is unavailable.
	Attempts int
	// DialOptions are applied last, such as a stats handler for tracing.
	DialOptions []grpc.DialOption
}

// Address returns the server without its scheme.
func (c Config) Address() string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(c.Server, "https://"), "http://"), "/")
}

func (c Config) usesTLS() bool {
	if strings.HasPrefix(c.Server, "https://") || c.ServerCA != "" || c.ClientCert != "" {
		return true
	}
	return !strings.HasPrefix(c.Server, "http://") && !transport.IsLoopback(c.Address())
}

func (c *Config) complete() error {
	for name, field := range map[string]*string{"SERVER": &c.Server, "KEY": &c.Key, "SERVER_CA": &c.ServerCA, "CLIENT_CERT": &c.ClientCert, "CLIENT_KEY": &c.ClientKey} {
		*field = strings.TrimSpace(cmp.Or(*field, os.Getenv("INTERLOCK_"+name)))
	}
	c.Server, c.Timeout, c.Attempts = cmp.Or(c.Server, DefaultServer), cmp.Or(c.Timeout, DefaultTimeout), cmp.Or(c.Attempts, DefaultAttempts)
	switch {
	case c.Key == "":
		return errors.New("interlock: a key is needed: set INTERLOCK_KEY")
	case strings.ContainsFunc(c.Key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("interlock: the key holds a space or a character that is not ASCII; check INTERLOCK_KEY")
	case (c.ClientCert == "") != (c.ClientKey == ""):
		return errors.New("interlock: a client certificate and its key are needed together")
	}
	return nil
}

// A Client is a connection to a server.
type Client struct {
	config    Config
	conn      *grpc.ClientConn
	decisions v1.DecisionServiceClient
	approvals v1.ApprovalServiceClient
	sent      sentHistories
}

// New checks the settings. It connects on first use.
func New(c Config) (*Client, error) {
	if err := c.complete(); err != nil {
		return nil, err
	}
	security := insecure.NewCredentials()
	if c.usesTLS() {
		settings, err := pemfile.Client(c.ServerCA, c.ClientCert, c.ClientKey)
		if err != nil {
			return nil, err
		}
		security = credentials.NewTLS(settings)
	}
	// gRPC's own backoff grows to two minutes, for which every tool would stay blocked after an outage.
	reconnect := grpc.ConnectParams{Backoff: grpcbackoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second}, MinConnectTimeout: 5 * time.Second}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(security), grpc.WithPerRPCCredentials(headers{"Bearer " + c.Key}),
		grpc.WithConnectParams(reconnect), grpc.WithDisableServiceConfig(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32), grpc.ForceCodecV2(newExactCodec())),
	}
	if transport.IsLoopback(c.Address()) {
		options = append(options, grpc.WithNoProxy()) // A proxy may be another machine.
	}
	conn, err := grpc.NewClient(c.Address(), append(options, c.DialOptions...)...)
	if err != nil {
		return nil, err
	}
	return &Client{config: c, conn: conn, decisions: v1.NewDecisionServiceClient(conn), approvals: v1.NewApprovalServiceClient(conn)}, nil
}

// Conn is for the generated stubs. It sends the key and the trace context, and sets no deadline and makes no retry.
func (c *Client) Conn() grpc.ClientConnInterface { return c.conn }

// Agents returns those that have a policy and that the key covers, sorted.
func (c *Client) Agents(ctx context.Context) ([]string, error) {
	reply, err := send(ctx, c, 0, v1.NewCallerServiceClient(c.conn).GetCaller, &v1.GetCallerRequest{})
	return reply.GetAgents(), err
}

// FindReplies returns the replies of an agent's model that were reported under some keys.
func (c *Client) FindReplies(ctx context.Context, agent string, keys [][]byte) ([]*v1.FoundReply, error) {
	found, err := send(ctx, c, 0, c.decisions.FindReplies, &v1.FindRepliesRequest{Agent: agent, Keys: keys})
	return found.GetReplies(), err
}

// Close ends the connection.
func (c *Client) Close() error { return c.conn.Close() }

// send makes a request that is safe to repeat. The server may hold it for as long as held.
func send[Q, R any](ctx context.Context, c *Client, held time.Duration, rpc func(context.Context, Q, ...grpc.CallOption) (R, error), request Q) (R, error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout+held)
	defer cancel()
	pauses := newPauses()
	for attempt := 1; ; attempt++ {
		reply, err := rpc(ctx, request)
		if status.Code(err) != codes.Unavailable || attempt >= c.config.Attempts || !sleep(ctx, pauses.NextBackOff()) {
			return reply, c.failure(err)
		}
	}
}

// newPauses gives the waits after failed attempts: about 0.1 s, doubling to about 3 s.
func newPauses() backoff.ExponentialBackOff {
	return backoff.ExponentialBackOff{InitialInterval: firstPause, Multiplier: 2, MaxInterval: 32 * firstPause, RandomizationFactor: 0.25}
}

const firstPause = 100 * time.Millisecond

// sleep reports whether it lasted.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
