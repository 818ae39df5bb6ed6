//go:build linux

package faults

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

// An agent's session makes more requests of its model than its budget has calls.
const deployBudget, requestsPerSession = 2, 6

var proxiedPolicy = fmt.Sprintf(`
agent: coder
tools: [{name: deploy}]
budgets: [{tool_calls: %d}]
constraints: [{id: fair, require: args.ticket.startsWith("fair")}]`, deployBudget)

// A modelProxy is `interlock proxy` between an agent and a vendor, whose every reply is a call with a new ticket.
type modelProxy struct {
	*deployment
	vendorURL, serverAddr string

	process *process
	address atomic.Pointer[string]
	// delivered has the session of each ticket that has reached the agent.
	delivered  sync.Map
	deliveries atomic.Int64
}

func (d *deployment) startProxy() *modelProxy {
	var tickets atomic.Uint64
	vendor := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		n := tickets.Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"id": "reply_%[1]d", "object": "chat.completion", "choices": [{"index": 0, "finish_reason": "tool_calls", "message": {"role": "assistant",
			"tool_calls": [{"id": "call_%[1]d", "type": "function", "function": {"name": "deploy", "arguments": "{\"ticket\": \"%[2]s_ticket\"}"}}]}}]}`,
			n, name([]string{"fair", "foul"}[n%2], n))
	}))
	d.t.Cleanup(vendor.Close)
	d.replicas[0].Load().apply(proxiedPolicy)
	p := &modelProxy{deployment: d, vendorURL: vendor.URL, serverAddr: d.balance()}
	p.launch()
	d.load.repeat(p.askModel)
	return p
}

// balance returns an address whose connections go to each replica in turn.
func (d *deployment) balance() string {
	listener := servertest.Listen(d.t)
	d.t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for turn := 0; ; turn++ {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", d.replicas[turn%2].Load().serving.GRPC)
			if err != nil {
				_ = client.Close()
				continue
			}
			go func() { _, _ = io.Copy(server, client); _ = server.Close() }()
			go func() { _, _ = io.Copy(client, server); _ = client.Close() }()
		}
	}()
	return listener.Addr().String()
}

func (p *modelProxy) launch() {
	path, err := interlock()
	check(p.t, err)
	cmd := exec.Command(path, "proxy", "--json", "--agent=coder", "--retries=1", "--listen=127.0.0.1:0", "--upstream", p.vendorURL, "--server", p.serverAddr)
	cmd.Env = secrets
	p.process = spawn(p.t, cmd)
	const serving = "serving the model proxy"
	eventually(p.t, func() error {
		return unless(len(p.process.logged(serving)) > 0, "the proxy never served:\n%s", p.process.log())
	})
	p.address.Store(&p.process.logged(serving)[0].Address)
}

// askModel counts a call as delivered if any reply names it, even one that then fails.
func (p *modelProxy) askModel(ctx context.Context, turn int) {
	time.Sleep(2 * pace)
	session := name("coding", uint64(turn/requestsPerSession))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+*p.address.Load()+"/v1/chat/completions", strings.NewReader(
		`{"model": "m", "messages": [{"role": "user", "content": "Deploy."}], "tools": [{"type": "function", "function": {"name": "deploy"}}]}`))
	if err != nil {
		p.t.Error(err)
		return
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Interlock-Session": {session}}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(reply.Body)
	for _, ticket := range ticketPattern.FindAllString(string(body), -1) {
		p.delivered.Store(ticket, session)
		p.deliveries.Add(1)
	}
}

// advance waits until the agent gets one more call.
func (p *modelProxy) advance() {
	before := p.deliveries.Load()
	eventually(p.t, func() error { return unless(p.deliveries.Load() > before, "the agent got no call") })
}
