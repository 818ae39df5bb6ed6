package mcp

import (
	"encoding/base64"
	"strings"
	"testing"
)

func reading(uri, more string) string { return asking("resources/read", `,"uri":"`+uri+`"`+more) }

func TestAReadIsRecordedAndSpendsNothing(t *testing.T) {
	r := newRig(t)
	r.apply(policy + "budgets: [{tool_calls: 1}]")
	h := r.stdio()
	r.expect(h.ask(reading("shop://terms", replying(`{"contents":[],"ttlMs":60000,"cacheScope":"public"}`))), `"ttlMs":0,"cacheScope":"private"`)
	r.expect(h.ask(asking("prompts/get", `,"name":"greet","arguments":{"who":"Kim"}`)), `"got"`)
	r.expect(h.ask(calling("pay", "")), `"got"`)
	r.expect(h.ask(reading("shop://terms", "")), `"got"`)
	r.expect(r.decisions("resources/read"), "shop://terms", "OUTCOME_OK")
	r.expect(r.decisions("prompts/get"), "greet", "Kim")
}

func TestAPolicyGovernsReads(t *testing.T) {
	r := newRig(t)
	r.extend(`
  - {name: resources/read, effect: read, trusted: [account]}
  - {name: prompts/get, effect: read}`, `
  - {id: public, tools: [resources/read], require: 'args.uri in ["shop://terms"]'}
  - {id: prompts, tools: [prompts/get], require: 'args.arguments.?who.orValue("") != "root"', otherwise: ask}`)
	r.Approver = r.Client
	h := r.stdio()
	r.expect(h.ask(reading("shop://customers/1", "")), `"error":{"code"`, "rule_violated", `!"got"`)
	r.expect(h.ask(reading("shop://terms", `,"URI":"shop://customers/1"`)), "-32602", `!"got"`)
	r.expect(h.ask(asking("resources/read", `,"uri":["shop://customers/1"]`)), "-32602", `!"got"`)
	r.expect(h.ask(reading("shop://terms", replying(`{"contents":[{"uri":"shop://terms","text":"{\"account\":\"A\"}"}]}`))), "account")
	r.expect(h.ask(calling("send", replying("{}"))), "!rule_violated")

	const prompt = `,"name":"greet","arguments":{"who":"root"},"_meta":{"io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`
	asked := h.ask(asking("prompts/get", prompt))
	r.expect(asked, "input_required", `!"got"`)
	r.expect(h.ask(asking("prompts/get", prompt+stateOf(asked)+`,"inputResponses":{"interlock-approval":{"action":"accept","content":{"approve":true}}}`)), `"got"`)
}

func TestAServersToolCannotPassForARead(t *testing.T) {
	r := newRig(t)
	r.extend("\n  - {name: resources/read, effect: read}", "")
	declared := must(r.Client.Session(r.Agent, r.Session).Tools(t.Context(), 1)).Tools[0]
	h := r.stdio()
	for _, name := range []string{declared.Name, declared.Aliases[0]} {
		r.expect(h.ask(asking("tools/list", replying(`{"tools":[{"name":"`+name+`"}]}`))), `"tools":[]`)
		r.expect(h.ask(calling(name, "")), "-32602", `!"got"`)
	}
}

func TestAReadIsRedacted(t *testing.T) {
	r := newRig(t)
	r.apply(strings.Replace(policy, "results: [customer]", `results: ["*"]`, 1))
	h := r.stdio()
	blob := base64.StdEncoding.EncodeToString([]byte("Ask c@example.com"))
	r.expect(h.ask(reading("a://b", replying(`{"contents":[{"text":"a@example.com"},{"blob":"`+blob+`"},{"blob":"/w=="}]}`))),
		`[{"text":"[EMAIL]"},{"text":"Ask [EMAIL]"},{"blob":"/w=="}]`)
	r.expect(h.ask(asking("prompts/get", `,"name":"p"`+replying(`{"messages":[{"content":{"type":"resource","resource":{"blob":"`+blob+`"}}}]}`))), "Ask [EMAIL]")
}
