package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func (r *replica) offer(format v1.ToolFormat, scopes ...string) *v1.ResolveToolsResponse {
	return must(r.ResolveTools(r.ctx, &v1.ResolveToolsRequest{History: &v1.SessionHistory{Agent: "shop", Scopes: scopes}, Format: format}))
}

func TestToolsAreDeclaredAsVendorsTakeThem(t *testing.T) {
	t.Parallel()
	r := serve(t, `
agent: shop
undeclared_tools: allow
tools:
  - {name: files.read, parameters: {oneOf: [{properties: {path: {}}, required: [path]}, {properties: {id: {}}, required: [id]}]}}
  - {name: files/read}
  - {name: files.wipe}
  - {name: 支払い, aliases: [pay]}
  - {name: 2fa}
  - {name: `+strings.Repeat("long", 40)+`}
constraints:
  - {id: dotted, tools: [files.w*], except: ["*_*"], require: "false"}
  - {id: read-first, tools: [pay], require: 'calls.exists(c, c.tool == "files.read")'}
`)
	named := regexp.MustCompile(`"name":"([^"]*)"`)
	var names []string
	for _, c := range []struct {
		format  v1.ToolFormat
		takes   string
		renamed int
	}{
		{v1.ToolFormat_TOOL_FORMAT_MCP, `.`, 0},
		{v1.ToolFormat_TOOL_FORMAT_GEMINI, `^[A-Za-z_][\w.:-]{0,127}$`, 4},
		{v1.ToolFormat_TOOL_FORMAT_ANTHROPIC, `^[\w-]{1,128}$`, 5},
		{v1.ToolFormat_TOOL_FORMAT_OPENAI_RESPONSES, `^[\w-]{1,64}$`, 5},
		{v1.ToolFormat_TOOL_FORMAT_OPENAI_CHAT, `^[\w-]{1,64}$`, 5},
	} {
		offer, renamed := r.offer(c.format), 0
		names = nil
		for i, match := range named.FindAllStringSubmatch(offer.Declarations, -1) {
			name, tool := match[1], offer.Tools[i]
			names, renamed = append(names, name), renamed+len(tool.Aliases)
			if !regexp.MustCompile(c.takes).MatchString(name) || name != append(tool.Aliases, tool.Name)[0] {
				t.Errorf("%v: %v is declared as %q", c.format, tool, name)
			}
			if got := r.decision(must(r.Evaluate(r.ctx, call("", name, ""))).AuditId).Tool; got != tool.Name {
				t.Errorf("%v: a call to %q is taken for %q, want %q", c.format, name, got, tool.Name)
			}
		}
		if renamed != c.renamed || strings.Contains(offer.Declarations, `"oneOf":`) || !json.Valid([]byte(offer.Declarations)) {
			t.Errorf("%v: %d are renamed in %s", c.format, renamed, offer.Declarations)
		}
	}

	read, wipe := names[0], names[2]
	r.want(allow, call("", read, `{"id": 1}`))
	r.want(deny, call("", read, `{"id": 1, "path": "a"}`))
	r.want(deny, call("", wipe, ""))
	r.want(allow, call("", "files_wipe", ""))
	r.want(deny, call("", "pay", ""))
	r.want(allow, call("", "pay", "", &v1.Message{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{{Tool: read, CallId: "c"}}},
		&v1.Message{Role: v1.Role_ROLE_TOOL, CallId: "c", Text: "Done."}))

	if got := r.offer(v1.ToolFormat_TOOL_FORMAT_OPENAI_CHAT, "read_only").Declarations; got != "null" {
		t.Errorf("with no tools, got %s", got)
	}

	apply(fmt.Sprintf("{agent: shop, tools: [{name: files.read}, {name: %s}]}", read), r)
	if tools := r.offer(v1.ToolFormat_TOOL_FORMAT_OPENAI_CHAT).Tools; tools[0].Aliases[0] == read || tools[1].Aliases != nil {
		t.Errorf("two tools share a name: %v", tools)
	}
}

func TestTheServerNamesAMisspeltToolOfTheSharedPolicy(t *testing.T) {
	t.Parallel()
	r := serve(t, "{agent: shop, tools: [{name: send_email}]}")
	const shared = `{agent: "*", constraints: [{id: frozen, tools: [send_emial], require: "false"}]}`
	says := []string{"unknown-tool", "send_emial", "send_email"}
	wantAll(t, must(r.LintPolicy(r.ctx, &v1.LintPolicyRequest{Source: &v1.LintPolicyRequest_Yaml{Yaml: shared}})).String(), says...)
	wantAll(t, must(r.TestPolicy(r.ctx, &v1.TestPolicyRequest{Source: &v1.TestPolicyRequest_Yaml{Yaml: shared}})).String(), says...)
	apply(shared, r)
	wantAll(t, must(r.LintPolicy(r.ctx, &v1.LintPolicyRequest{Source: &v1.LintPolicyRequest_Agent{Agent: "shop"}})).String(), says...)
}
