package e2e

import (
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

const remembering = shop + `
constraints: [{id: clean, tools: [pay], require: '!tainted'}]
output: {sensitive: [{tools: [look], fields: [salary, diagnosis]}]}
`

const staffRecord = `{"name": "Ann", "salary": 84500, "diagnosis": "Type 2 diabetes"}`

// showings are the ways in which a live request shows the session "s" a result.
var showings = map[string]func(r *replica){
	"Evaluate":          func(r *replica) { r.want(allow, call("s", "look", "", answered("look", staffRecord)...)) },
	"a denied Evaluate": func(r *replica) { r.want(deny, call("s", "unheard_of", "", answered("look", staffRecord)...)) },
	"CheckOutput":       func(r *replica) { must(r.CheckOutput(r.ctx, checking("Hello.", answered("look", staffRecord)...))) },
	"the check of a result": func(r *replica) {
		request := checking(staffRecord)
		request.Tool = "look"
		must(r.CheckOutput(r.ctx, request))
	},
	"Report": func(r *replica) { r.reportResult(r.want(allow, call("s", "look", "")).AuditId, staffRecord) },
	"a second Report": func(r *replica) {
		id := r.want(allow, call("s", "look", "")).AuditId
		r.reportResult(id, "")
		if !r.reportResult(id, staffRecord) || r.reportResult(id, staffRecord) {
			r.t.Error("want a change for the result, and only once")
		}
		if o := must(r.GetOverview(r.ctx, &v1.GetOverviewRequest{})).Tools; len(o) != 1 || o[0].Ok != 1 {
			r.t.Errorf("the outcomes are %v", o)
		}
	},
}

func checking(text string, messages ...*v1.Message) *v1.CheckOutputRequest {
	return &v1.CheckOutputRequest{History: &v1.SessionHistory{Agent: "shop", SessionId: "s", Messages: messages}, Text: text}
}

func (r *replica) reportResult(auditID, result string) (changed bool) {
	report := outcome("s", auditID, v1.Outcome_OUTCOME_OK)
	report.GetCall().Result = result
	return must(r.Report(r.ctx, report)).Changed
}

func TestASessionRemembersWhatAnyLiveRequestShowed(t *testing.T) {
	t.Parallel()
	const answer = "Ann earns 84,500 and has type 2 diabetes."
	for name, show := range showings {
		t.Run(name, func(t *testing.T) {
			url := pgtest.URL(t)
			one, two := start(t, url), start(t, url)
			apply(remembering, one, two)
			two.want(allow, pay("s", 1))
			show(one)
			if got := must(two.CheckOutput(two.ctx, checking(answer, user("Again.")))).Text; got != "Ann earns [REDACTED] and has [REDACTED]." {
				t.Errorf("got %q", got)
			}
			two.want(deny, pay("s", 1))
			elsewhere := checking(answer)
			elsewhere.History.SessionId = "another"
			if got := must(two.CheckOutput(two.ctx, elsewhere)).Text; got != answer {
				t.Errorf("another session got %q", got)
			}
			if changed, _ := two.backtest(remembering, &v1.BacktestRequest{}); len(changed) > 0 {
				t.Errorf("a backtest of the same policy changes %v", changed)
			}
			two.wantVerified()
		})
	}
}

func TestATestRequestTeachesItsSessionNothing(t *testing.T) {
	t.Parallel()
	r := serve(t, remembering)
	check, evaluation := checking("Hello.", answered("look", staffRecord)...), call("s", "look", "", answered("look", staffRecord)...)
	check.TestMode, evaluation.TestMode = true, true
	must(r.CheckOutput(r.ctx, check))
	r.want(allow, evaluation)
	r.want(allow, pay("s", 1))
	if got := must(r.CheckOutput(r.ctx, checking("84,500"))).Text; got != "84,500" {
		t.Errorf("got %q", got)
	}
}

func TestAHistoryIsSearchedAgainOnceItOrItsPolicyChanges(t *testing.T) {
	t.Parallel()
	r := serve(t, remembering)
	shown := func(record string) string {
		request := checking("Ann earns 84,500 in Lisbon.", answered("look", record)...)
		request.TestMode = true // The session then learns no value, and only the search can find one.
		return must(r.CheckOutput(r.ctx, request)).Text
	}
	r.want(allow, call("s", "look", "", answered("look", `{"salary": 10}`)...))
	const record = `{"salary": 84500, "city": "Lisbon"}`
	if got := shown(record); got != "Ann earns [REDACTED] in Lisbon." {
		t.Errorf("after an edit got %q", got)
	}
	apply(strings.Replace(remembering, "salary", "city", 1), r)
	if got := shown(record); got != "Ann earns 84,500 in [REDACTED]." {
		t.Errorf("after a change of policy got %q", got)
	}
}

func TestErasureTakesTheValuesThatASessionRemembers(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r := start(t, url)
	apply(remembering, r)
	r.want(allow, callBy("u-1", "s", "look", "", answered("look", staffRecord)...))
	r.erase("u-1", true)
	if got := must(r.CheckOutput(r.ctx, checking("84,500"))).Text; got != "84,500" || stateHolding(t, connect(t, url), "diabetes") > 0 {
		t.Errorf("got %q, or the state holds the value", got)
	}
}

func TestAValueStaysHiddenWhenItsToolIsRenamed(t *testing.T) {
	t.Parallel()
	r := serve(t, remembering)
	showings["Report"](r)
	apply(strings.ReplaceAll(remembering, "look", "view"), r)
	if got := must(r.CheckOutput(r.ctx, checking("Ann earns 84,500."))).Text; got != "Ann earns [REDACTED]." {
		t.Errorf("got %q", got)
	}
}
