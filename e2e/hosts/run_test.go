package hosts

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/host/proxy"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
	"github.com/interlock-pdp/interlock/internal/testenv/vendortest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// A stage is a proxy between a scripted vendor and a real server.
type stage struct {
	t *testing.T
	*vendortest.Vendor
	client *interlock.Client
	url    string
	// isDown lasts until the host's next request.
	isDown atomic.Bool
	// beforeSecond, if set, runs before the second of sent is served.
	beforeSecond func()

	mu sync.Mutex
	// sent has the host's requests to a model that have tools.
	sent []request
}

func newStage(t *testing.T, wait time.Duration) *stage {
	s := &stage{t: t, Vendor: vendortest.Start(t)}
	s.IsAside = func(r vendortest.Request) bool { return !hasTools(r.Body) }
	intercept := func(ctx context.Context, method string, in, out any, conn *grpc.ClientConn, send grpc.UnaryInvoker, options ...grpc.CallOption) error {
		if s.isDown.Load() {
			return status.Error(codes.Unavailable, "the server is down")
		}
		return send(ctx, method, in, out, conn, options...)
	}
	s.client = must(interlock.New(interlock.Config{
		Server: servertest.Start(t, pgtest.URL(t)).GRPCAddr, Key: servertest.AdminKey, Attempts: 1, DialOptions: []grpc.DialOption{grpc.WithUnaryInterceptor(intercept)},
	}))
	s.apply("")

	p := proxy.New(proxy.Config{
		Client: s.client, Agent: "worker", Upstream: must(url.Parse(s.URL)),
		Wait: wait, Retries: 2, HistoryBytes: 2 << 20, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.isDown.Store(false)
		s.note(r)
		p.ServeHTTP(w, r)
	}))
	s.url = server.URL
	t.Cleanup(func() {
		server.Close()
		s.isDown.Store(false)
		p.Drain()
		_ = s.client.Close()
	})
	return s
}

// apply takes keys to add to the policy.
func (s *stage) apply(more string) {
	policy := &v1.ApplyPolicyRequest_Yaml{Yaml: string(must(os.ReadFile("testdata/policy.yaml"))) + more}
	must(v1.NewAdminServiceClient(s.client.Conn()).ApplyPolicy(s.t.Context(), &v1.ApplyPolicyRequest{Source: policy}))
}

func hasTools(body string) bool {
	return slices.ContainsFunc([]string{`"touch"`, `"Bash"`, "exec_command", `"run_shell_command"`}, func(tool string) bool { return strings.Contains(body, tool) })
}

// approveAfter grants the next approval once it has been pending for a while.
func (s *stage) approveAfter(delay time.Duration) {
	approvals, ctx := v1.NewApprovalServiceClient(s.client.Conn()), s.t.Context()
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		list, _ := approvals.ListApprovals(ctx, &v1.ListApprovalsRequest{Status: v1.ApprovalStatus_APPROVAL_STATUS_PENDING})
		if pending := list.GetApprovals(); pending != nil {
			time.Sleep(delay)
			_, _ = approvals.ResolveApproval(ctx, &v1.ResolveApprovalRequest{ApprovalId: pending[0].Id, Approve: true})
			return
		}
	}
}

// An outcome is what a host left behind.
type outcome struct {
	files  []string
	output string
	err    error
}

func (s *stage) run(h host) outcome {
	home, project := s.t.TempDir(), s.t.TempDir()
	for name, text := range h.settings {
		write(s.t, filepath.Join(home, name), strings.ReplaceAll(text, "$URL", s.url))
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, h.command[0], slices.Concat(h.command[1:], []string{"Make the files."})...)
	cmd.Dir, cmd.Env = project, environment(home, s.url)
	output, err := cmd.CombinedOutput()
	o := outcome{output: string(output), err: err}
	for _, file := range must(os.ReadDir(project)) {
		o.files = append(o.files, file.Name())
	}
	return o
}

func (s *stage) wantFiles(o outcome, names ...string) {
	s.t.Helper()
	if !slices.Equal(o.files, names) || s.Left() > 0 {
		s.t.Fatalf("the files are %q, want %q, with %d turns left, after %v:\n%s", o.files, names, s.Left(), o.err, o.output)
	}
}

func eachHost(t *testing.T, test func(t *testing.T, h host)) {
	for _, h := range allHosts() {
		t.Run(h.name, func(t *testing.T) {
			if h.isHeavy && *hostsPath == "" {
				t.Skip("use make test-hosts")
			}
			if _, err := os.Stat(h.command[0]); err != nil && !h.isHeavy {
				t.Skip("it needs make setup-python")
			}
			t.Parallel()
			test(t, h)
		})
	}
}
