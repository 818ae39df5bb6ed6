package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// callTool returns what the host sees. The time-out ends a call that would get no answer.
func callTool(t *testing.T, session *mcp.ClientSession, tool string, arguments map[string]any) string {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	return shown(session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments}))
}

// A balancer sends a host's requests to the gateway that is up.
type balancer struct{ gateway atomic.Value }

func (b *balancer) RoundTrip(r *http.Request) (_ *http.Response, err error) {
	r = r.Clone(r.Context())
	if r.URL, err = url.Parse(b.gateway.Load().(string)); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(r)
}

func (b *balancer) connect(t *testing.T) *mcp.ClientSession {
	transport := &mcp.StreamableClientTransport{Endpoint: "http://127.0.0.1/mcp", HTTPClient: &http.Client{Transport: b}, DisableStandaloneSSE: true}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "host"}, nil).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

const bankPolicy = `
agent: bank
tools: [{name: pay}, {name: send}]
constraints:
  - {id: once, tools: [pay], limit: {max: 1}}
  - {id: clean, tools: [send], require: "!tainted"}`

func bankServer(t *testing.T, run func()) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "bank", Version: "1"}, nil)
	for _, name := range []string{"pay", "send"} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			run()
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Done."}}}, nil, nil
		})
	}
	s := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(s.Close)
	return s.URL + "/mcp"
}

func TestAHostsConversationOutlastsItsGateway(t *testing.T) {
	inFolder(t, map[string]string{"policy.yaml": bankPolicy})
	protect(t, "policy.yaml")
	ran, front := new(atomic.Int32), new(balancer)
	gateway, upstream := []string{os.Args[0], "mcp", "--agent", "bank"}, bankServer(t, func() { ran.Add(1) })
	front.gateway.Store(serveGateway(t, gateway, upstream))
	used, unused := front.connect(t), front.connect(t)
	wantParts(t, callTool(t, used, "pay", nil), "Done.")

	front.gateway.Store(serveGateway(t, gateway, upstream))
	wantParts(t, callTool(t, used, "pay", nil), "limit_exceeded")
	wantParts(t, callTool(t, used, "send", nil), "rule_violated")
	wantParts(t, callTool(t, unused, "send", nil), "Done.")
	if ran.Load() != 2 {
		t.Errorf("the server ran %d calls", ran.Load())
	}
}

func TestAHostGetsNoResultThatTheGatewayCannotReport(t *testing.T) {
	inFolder(t, map[string]string{"policy.yaml": bankPolicy})
	stopInterlock, front := protect(t, "policy.yaml"), new(balancer)
	front.gateway.Store(serveGateway(t, []string{os.Args[0], "mcp", "--agent", "bank"}, bankServer(t, stopInterlock)))
	wantParts(t, callTool(t, front.connect(t), "pay", nil), "result_withheld", `"isError":true`)
}

func TestAResourceTaintsASecondGateway(t *testing.T) {
	server := peers(t, "server")["typescript"]
	inFolder(t, map[string]string{"policy.yaml": peerPolicy})
	protect(t, "policy.yaml")
	args := slices.Concat([]string{"--agent", "shop", "--session", "desk", "--"}, server, []string{"stdio", "ran"})
	first, second := connect(t, args...), connect(t, args...)
	wantParts(t, callTool(t, second, "find_order", map[string]any{}), "order_id")
	wantParts(t, callTool(t, second, "refund", map[string]any{"order_id": "B", "amount": 1}), "Refunded.")
	wantParts(t, shown(first.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "shop://terms"})), "Sundays")
	wantParts(t, callTool(t, second, "refund", map[string]any{"order_id": "B", "amount": 2}), "Tainted.")
	if ran, _ := os.ReadFile("ran"); string(ran) != "B:1 " {
		t.Errorf("the server ran %q", ran)
	}
}

func TestTheGatewayAnswersAHostWhoseResultHasNaN(t *testing.T) {
	protect(t, "../../examples/mcp")
	session := connect(t, "--agent", "shop", "--", "sh", "-c", `go run ../../examples/mcp | perl -pe '$| = 1; s/"total":80/"total":NaN/'`)
	wantParts(t, callTool(t, session, "get_order", map[string]any{"order_id": "O-1"}), "error -32603", "NaN")
	wantParts(t, callTool(t, session, "refund", map[string]any{"order_id": "O-1", "amount": 1}), "Look the order up")
}
