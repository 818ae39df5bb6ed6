package conformance

import (
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

const leak = "postgres://app:hunter2@db/shop"

var (
	works   = step{Return: "done"}
	crashes = step{Crash: leak}
	busy    = step{Fail: &toolError{Code: "busy", Retryable: true}}
	refused = step{Fail: &toolError{Code: "closed", NotExecuted: true}}
)

func scripted(name string, steps ...step) *tool { return &tool{Name: name, Steps: steps} }

func (t tool) or(fallback *tool) *tool { t.Fallback = fallback; return &t }

func (t tool) hurried() *tool { t.TimeoutSeconds = 1; return &t }

func running(t *tool, amount int) request {
	return request{Op: "run", Tool: t, Call: &call{Arguments: map[string]any{"amount": amount}}}
}

// ran checks which tools were entered, and returns what the model is told.
func (t *trial) ran(r request, ok bool, runs string) string {
	t.Helper()
	answer := t.do(r)
	t.equal("ok and the runs of "+answer.Text, []any{answer.OK, strings.Join(answer.Runs, " ")}, []any{ok, runs})
	if strings.Contains(answer.Text, "hunter2") {
		t.Fatalf("the model is told %s", answer.Text)
	}
	return answer.Text
}

func (t *trial) failedWith(told, code string, retryable bool) {
	t.Helper()
	t.equal(told, []any{object(told)["error"], object(told)["retryable"]}, []any{code, retryable})
}

func (t *trial) reported(want string) {
	t.Helper()
	var got []string
	for _, d := range t.stored().Decisions {
		got = append(got, d.Tool+":"+phrase.Word(d.Report.GetOutcome()))
	}
	t.equal("the reports", strings.Join(got, " "), want)
}

var wrapperTrials = map[string]func(*trial){
	"run: allowed, with the arguments that were evaluated": func(t *trial) {
		t.equal("the result", object(t.ran(running(scripted("pay", step{Echo: true}), 30), true, "pay")), object(`{"amount": 30}`))
		t.equal("the result", t.ran(running(scripted("look", works), 0), true, "look"), "done")
		t.reported("pay:ok look:ok")
	},
	"run: a value becomes JSON, and taints": func(t *trial) {
		value := object(`{"note": "<名>"}`)
		t.equal("the result", object(t.ran(running(scripted("look", step{Return: value}), 0), true, "look")), value)
		t.want("deny", evaluate("send", nil))
	},
	"run: denied, with no fallback": func(t *trial) {
		t.failedWith(t.ran(running(scripted("pay", works).or(scripted("pay_by_post", works)), 500), false, ""), "rule_violated", false)
	},
	"run: asks, and runs after a yes": func(t *trial) {
		t.failedWith(t.ran(running(scripted("pay", works), 60), false, ""), "approval_required", true)
		t.answerLater(true, "")
		t.ran(running(scripted("pay", works), 60).with(patiently), true, "pay")
	},
	"run: the server is down": func(t *trial) {
		t.serverDown()
		t.failedWith(t.ran(running(scripted("look", works).or(scripted("look_elsewhere", works)), 0), false, ""), "not_checked", true)
	},
	"run: the tool's words are withheld until the server has stored that they were read": func(t *trial) {
		t.spoil(loseEvery[*v1.ReportResponse])
		t.client.Attempts = 1
		t.failedWith(t.ran(running(scripted("pay", works), 1), false, "pay"), "result_withheld", false)
		t.failedWith(t.ran(running(scripted("pay", busy), 2), false, "pay"), "result_withheld", false)
		t.failedWith(t.ran(running(scripted("pay", crashes), 3), false, "pay"), "tool_failed", false)
	},
	"run: a result is redacted if the policy asks, or else withheld": func(t *trial) {
		customer := step{Return: object(`{"mail": "ana@example.com"}`)}
		t.equal("the result", object(t.ran(running(scripted("look", customer), 0), true, "look")), customer.Return)
		t.equal("the result", object(t.ran(running(scripted("get_customer", customer), 0), true, "get_customer")), object(`{"mail": "[EMAIL]"}`))
		t.spoil(loseEvery[*v1.CheckOutputResponse])
		t.client.Attempts = 1
		t.failedWith(t.ran(running(scripted("get_customer", customer), 0), false, "get_customer"), "result_withheld", false)
	},
	"run: a read is tried again": func(t *trial) {
		t.ran(running(scripted("look", crashes, busy, works), 0), true, "look look look")
		t.failedWith(t.ran(running(scripted("look", crashes), 0), false, "look look look"), "tool_failed", true)
		once := scripted("look", step{Hang: true}).hurried()
		once.Attempts = 1
		t.failedWith(t.ran(running(once, 0), false, "look"), "timeout", true)
		t.reported("look:ok look:error look:error")
	},
	"run: a read is not tried again in vain": func(t *trial) {
		missing := step{Fail: &toolError{Code: "not_found", Message: "No such order."}}
		t.equal("the result", object(t.ran(running(scripted("look", missing, works), 0), false, "look")),
			object(`{"error": "not_found", "message": "No such order.", "retryable": false}`))
		limited := step{Fail: &toolError{Code: "rate_limited", RetryAfterSeconds: 30}}
		t.equal("the result", object(t.ran(running(scripted("look", limited, works), 0), false, "look")),
			object(`{"error": "rate_limited", "retryable": true, "retry_after_seconds": 30}`))
	},
	"run: a write is never repeated": func(t *trial) {
		post := scripted("pay_by_post", works)
		t.failedWith(t.ran(running(scripted("pay", busy, works).or(post), 1), false, "pay"), "busy", true)
		t.failedWith(t.ran(running(scripted("pay", crashes, works).or(post), 1), false, "pay"), "tool_failed", false)
		t.failedWith(t.ran(running(scripted("pay", step{Hang: true}, works).hurried().or(post), 1), false, "pay"), "timeout", false)
		t.reported("pay:error pay:error pay:error")
	},
	"run: a write that changed nothing is given back, and falls back": func(t *trial) {
		t.ran(running(scripted("pay", refused).or(scripted("pay_by_post", works)), 50), true, "pay pay_by_post")
		t.reported("pay:not_executed pay_by_post:ok")
	},
	"run: a fallback is evaluated too": func(t *trial) {
		t.ran(running(scripted("look", crashes).or(scripted("look_elsewhere", works)), 0), true, "look look look look_elsewhere")
		t.failedWith(t.ran(running(scripted("pay", refused).or(scripted("purge", works)), 1), false, "pay"), "tool_not_allowed", false)
	},
}
