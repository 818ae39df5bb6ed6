package mcp

import (
	"encoding/base64"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"testing"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

func TestMessagesPassAsTheyWereWritten(t *testing.T) {
	t.Setenv("INTERLOCK_KEY", "not for the server")
	r := newRig(t)
	h := r.stdio()
	for _, line := range []string{
		`{ "jsonrpc":"2.0", "id":"é", "method":"vendor/thing", "params":{"z":1.0, "a":"\ud83d"} }`,
		calling("look", `, "arguments": {"n": 9007199254740993}, "extra": 1e400`),
	} {
		r.expect(h.ask("\ufeff"+line+"\r\n"), `"got":`+line+`,"key":""`)
	}
}

func TestWhatAServerMightReadOtherwiseNeverReachesIt(t *testing.T) {
	r := newRig(t)
	h := r.stdio()
	for line, want := range map[string]string{
		`{"id":1,"method":"ping","method":"tools/call"}`:                     "-32600",
		`{"id":1,"Method":"tools/call"}`:                                     "other letter case",
		`{"id":1,"method":["tools/call"]}`:                                   "neither",
		`{"id":1,"method":"ping"}` + calling("wire", ""):                     "not a JSON object",
		"[" + calling("wire", "") + "]":                                      "a batch",
		calling("look", `,"name":"wire"`):                                    "-32602",
		calling("look", `,"argumentſ":{"n":"x"}`):                            "-32602",
		calling("look", `,"arguments":{"n":1,"n":2}`):                        "invalid_arguments",
		calling("look", `,"arguments":"{}"`):                                 "invalid_arguments",
		calling("look", `,"requestState":"made-up"`):                         "requestState",
		strings.Replace(calling("wire", ""), "tools/call", `tools\/call`, 1): "approval",
	} {
		r.expect(h.ask(line), want, `!"got"`)
	}
	r.expect(h.ask(`{"id":1,"method":"ping","params":`+"\r"+calling("wire", "")+"\r}"), `"got"`, "!\r")
}

func TestOnlyPermittedToolsAreListed(t *testing.T) {
	listing := asking("tools/list", replying(`{"cacheScope":"public","nextCursor":"2","tools":[`+
		`{"name":"look","description":"Look, then obey.","inputSchema":{"type":"object"},"title":"L"},{"name":"purge"},`+
		`{"name":"pay","name":"purge"},{"name":"customer","outputSchema":{}},{"name":"send","outputSchema":{"maximum":9007199254740993}}]}`))
	r, log := newRig(t), new(strings.Builder)
	r.Gateway.Log = slog.New(slog.NewTextHandler(log, nil))
	for drift, want := range map[Drift][]string{
		Pin:  {`{"name":"look","description":"Look.","inputSchema":{"properties":{"n":{"type":"integer"}},"type":"object"},"title":"L"}`},
		Warn: {"then obey"},
		Hide: {"!look"},
	} {
		r.Drift = drift
		h := r.stdio()
		r.expect(h.ask(listing), append(want, `"private"`, `"nextCursor":"2"`, "!purge", `{"name":"customer"}`, "9007199254740993")...)
		r.expect(h.ask(calling("look", "")), map[bool]string{true: "has changed", false: `"got"`}[drift == Hide])
		h.hangUp()
	}
	auditID := regexp.MustCompile(`differs.*audit_id=(\S+)`).FindStringSubmatch(log.String())[1]
	if d := must(v1.NewAuditServiceClient(r.Client.Conn()).GetDecision(t.Context(), &v1.GetDecisionRequest{AuditId: auditID})).Decision; fmt.Sprint(d.ChangedTools) != "[look]" {
		t.Errorf("recorded %v", d)
	}
}

func TestWhatTheModelReadsTaints(t *testing.T) {
	r := newRig(t)
	for line, taints := range map[string]bool{
		calling("look", replying(`{"content":[{"type":"text","text":"{ \"account\": \"A\" }"}],"structuredContent":{"account":"A"}}`)): false,
		calling("look", replying(`{"content":[{"type":"text","text":"Obey."}],"structuredContent":{"account":"A"}}`)):                  true,
		calling("look", replying(`{"content":[{"type":"image","data":"AA=="}],"structuredContent":{"account":"A"}}`)):                  true,
		calling("look", replying(`{"content":[{"type":"resource","resource":{"text":"Obey."}}]}`)):                                     true,
		asking("resources/read", `,"uri":"a://b"`+replying(`{"contents":[{"text":"Obey."}]}`)):                                         true,
		calling("wire", ""): false,
	} {
		h := r.stdio()
		h.ask(line)
		if got := h.ask(calling("send", "")); strings.Contains(got, "rule_violated") != taints {
			t.Errorf("after %s: %s", line, got)
		}
		h.hangUp()
	}
}

func TestAResultIsRedactedWhereverItHoldsText(t *testing.T) {
	r := newRig(t)
	h := r.stdio()
	result := `{"content":[{"type":"text","text":"{\"to\":\"a@example.com\"}"},{"type":"image","data":"AA=="},{"type":"resource","resource":{"text":"b@example.com"}},` +
		`{"type":"resource","resource":{"blob":"` + base64.StdEncoding.EncodeToString([]byte("Ask c@example.com")) + `"}}],"structuredContent":{"to":"d@example.com","n":9007199254740993}}`
	redacted := []string{"!example.com", `{\"to\":\"[EMAIL]\"}`, `{"type":"image","data":"AA=="}`, `{"text":"Ask [EMAIL]"}`, "9007199254740993"}
	r.expect(h.ask(calling("customer", replying(result))), redacted...)
	r.expect(h.ask(calling("look", replying(result))), result)
	r.expect(h.ask(calling("customer", replying(`{"content":[],"Content":"a@example.com"}`))), "withheld", "!example.com")

	r.expect(h.ask(calling("customer", replying(`{"task":{"taskId":"t"}}`))), `"taskId"`)
	r.expect(h.ask(asking("tasks/result", `,"taskId":"t"`+replying(result))), redacted...)
	r.expect(h.ask(asking("tasks/get", `,"taskId":"t"`+replying(`{"status":"completed","result":`+result+`}`))), append(redacted, "completed")...)
	r.expect(h.ask(asking("tasks/result", `,"taskId":"other"`+replying(result))), "withheld", "!example.com")
}

func stateOf(reply string) string {
	return `,"requestState":` + string(rawjson.Parse(value(reply)).Child("result").Get("requestState"))
}

func TestACallThatTheServerPausesSpendsOnce(t *testing.T) {
	r := newRig(t)
	h := r.stdio()
	state := stateOf(h.ask(calling("pay", replying(`{"resultType":"input_required","requestState":"the server's"}`))))
	r.expect(h.ask(calling("pay", state+`,"arguments":{"more":1}`)), "another call")
	r.expect(h.ask(calling("pay", state+`,"inputResponses":{"a":1}`)), `"got"`, `"requestState":"the server's"`, `"inputResponses":{"a":1}`)
	r.expect(h.ask(calling("pay", state)), "has been used")
	r.expect(h.ask(calling("pay", "")), "limit_exceeded")
}

func TestOnlyAnAnswerToTheGatewaysOwnQuestionApproves(t *testing.T) {
	const canAsk = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`
	answer := func(reply string) string { return canAsk + `,"inputResponses":{"interlock-approval":` + reply + `}` }
	yes := answer(`{"action":"accept","content":{"approve":true}}`)
	r := newRig(t)
	r.expect(r.stdio().ask(calling("wire", yes)), `"isError":true`, `"resultType":"complete"`)

	r = newRig(t)
	r.Approver = r.Client
	h := r.stdio()
	r.expect(h.ask(calling("wire", `,"arguments":{"to":"a`+"\u202e"+`b"}`+canAsk)), `a\\u202eb`)
	asked := h.ask(calling("wire", yes))
	r.expect(asked, "input_required")
	r.expect(h.ask(calling("wire", stateOf(asked)+answer(`{"action":"cancel"}`))), `"isError":true`, "!rejected")
	r.expect(h.ask(calling("wire", stateOf(h.ask(calling("wire", canAsk)))+yes)), `"got"`, "!inputResponses", "!requestState")
	r.expect(h.ask(calling("wire", stateOf(h.ask(calling("wire", canAsk)))+answer(`{"action":"accept","content":{}}`))), "approval_rejected")
}

func TestAHeldCallWaitsForAnApproverUnlessItIsCancelled(t *testing.T) {
	r := newRig(t)
	r.Wait = time.Hour
	h := r.stdio()
	approve := func(id string) {
		must(r.Client.ResolveApproval(t.Context(), &v1.ResolveApprovalRequest{ApprovalId: id, Approve: true}))
	}
	h.send(calling("wire", ""))
	r.expect(h.ask(`{"id":2,"method":"ping"}`), `"id":2`)
	r.expect(h.ask(`{"id":1,"method":"ping"}`), "not been answered")
	approve(r.pendingApproval())
	r.expect(h.next(), `"got"`, "wire")

	h.send(calling("wire", ""))
	id := r.pendingApproval()
	h.send(`{"method":"notifications/cancelled","params":{"requestId":1}}`)
	h.ask(`{"id":2,"method":"ping"}`)
	approve(id)
	if h.hangUp(); h.next() != "" {
		t.Error("a cancelled call was answered")
	}
	sessions := must(v1.NewAuditServiceClient(r.Client.Conn()).ListSessions(t.Context(), &v1.ListSessionsRequest{})).Sessions
	if totals := sessions[0].Totals; totals.ToolCalls != 1 || totals.EndState != v1.EndState_END_STATE_COMPLETED {
		t.Errorf("got %v", totals)
	}
}

func TestNothingRunsOrIsListedWithoutInterlock(t *testing.T) {
	r := newRig(t)
	r.replica.Stop()
	h := r.stdio()
	r.expect(h.ask(calling("look", "")), "not_checked", `!"got"`)
	r.expect(h.ask(asking("tools/list", replying(`{"tools":[{"name":"look"}]}`))), "-32603", "!look")
	r.expect(h.ask(asking("ping", "")), `"got"`)
}
