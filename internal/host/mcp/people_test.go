package mcp

import (
	"net/http"
	"testing"

	"github.com/interlock-pdp/interlock/internal/testenv/oidctest"
)

func TestTheCallersTokenNamesThePrincipalAndReachesOnlyTheServerThatItIsFor(t *testing.T) {
	p := oidctest.Start(t)
	for header, isRelayed := range map[string]bool{"Authorization": true, "X-Token": false} {
		r := newRig(t, p.Install())
		gateway, _ := r.front(func(w http.ResponseWriter, in *http.Request) {
			if (in.Header.Get(header) != "") != isRelayed {
				t.Errorf("the server got %v", in.Header)
			}
			r.echo(w, in)
		}, func(o *HTTPOptions) { o.Caller.Token = header })
		as := func(name string) string {
			return post(gateway, calling("pay", ""), header, "Bearer "+p.Token(name, oidctest.Users))
		}
		r.expect(post(gateway, calling("look", "")), "401")
		r.expect(post(gateway, calling("look", ""), header, "Bearer forged"), "401")
		r.expect(as("ann"), "tool_not_allowed")
		r.expect(as("di"), `"got"`)
		r.expect(as("di"), "limit_exceeded") // A new token is the same caller.
	}
}

func TestTheHostsUserIsNotAskedInPlaceOfNamedApprovers(t *testing.T) {
	r := newRig(t)
	r.Approver = r.Client
	r.extend("", "\n  - {id: two, tools: [look], require: 'false', otherwise: ask, approvers: {groups: [finance]}}")
	const canAsk = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`
	r.expect(r.stdio().ask(calling("look", canAsk)), `"isError":true`, "approval", "!input_required")
}
