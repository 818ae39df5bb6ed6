package decider_test

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
)

const payOnce = `
agent: a
tools: [{name: pay}, {name: pay_fairly}, {name: look, effect: read}]
constraints:
  - {id: once, tools: [pay*], limit: {max: 1}}
  - {id: fair, tools: [pay_fairly], judge: Be fair.}`

func TestAStaleCommitIsDecidedAgain(t *testing.T) {
	a, b := twoReplicas(t, payOnce, nil)
	b.want("look", allow)
	a.want("pay", allow)
	denied := b.want("pay", deny)
	if stored, err := a.Store.Decision(t.Context(), denied.AuditId); err != nil || stored.Response.Verdict != deny {
		t.Errorf("the record is %v, %v", stored, err)
	}
}

func TestParallelCallsOnTwoReplicasKeepALimit(t *testing.T) {
	for name, c := range map[string]struct {
		limit    string
		sessions int
	}{"within a session": {"{max: 5}", 1}, "across sessions": {"{max: 5, window: 1h}", 4}} {
		t.Run(name, func(t *testing.T) {
			a, b := twoReplicas(t, "{agent: a, tools: [{name: pay}], constraints: [{id: cap, limit: "+c.limit+"}]}", nil)
			var allowed atomic.Int32
			var calls sync.WaitGroup
			for i := range 24 {
				calls.Go(func() {
					request := &v1.EvaluateRequest{History: who(strconv.Itoa(i / 2 % c.sessions)), Proposal: proposal("pay")}
					if []*replica{a, b}[i%2].evaluate(request).GetVerdict() == allow {
						allowed.Add(1)
					}
				})
			}
			calls.Wait()
			if allowed.Load() != 5 {
				t.Errorf("%d calls were allowed", allowed.Load())
			}
		})
	}
}

func TestAReportIsRefusedOnlyOnALoadedSession(t *testing.T) {
	a, b := twoReplicas(t, payOnce, nil)
	paid := a.want("pay", allow)
	for _, changes := range []bool{true, false} {
		if reply, err := b.report(paid.AuditId, v1.Outcome_OUTCOME_NOT_EXECUTED, ""); err != nil || reply.Changed != changes {
			t.Errorf("want changed to be %v, got %v, %v", changes, reply, err)
		}
	}
	if _, err := b.report("made-up", v1.Outcome_OUTCOME_OK, ""); !errors.Is(err, session.ErrUnknownCall) {
		t.Errorf("got %v", err)
	}
	a.want("pay", allow)
}

func TestARetryIsReplayedOnlyOnALoadedSession(t *testing.T) {
	a, b := twoReplicas(t, payOnce, nil)
	send := func(r *replica) *v1.EvaluateResponse {
		return r.evaluate(&v1.EvaluateRequest{History: who("s"), Proposal: proposal("pay"), RequestId: "r"})
	}
	first := send(a)
	if again := send(b); !again.Replayed || again.AuditId != first.AuditId {
		t.Errorf("the retry got %v", again)
	}
	_, err := b.report(first.AuditId, v1.Outcome_OUTCOME_OK, "")
	b.check(err)
	if afterItRan := send(a); afterItRan.Verdict != deny {
		t.Errorf("a call that has run was replayed: %v", afterItRan)
	}
}

func TestTheJudgeIsNotAskedOnAStaleSession(t *testing.T) {
	j := &slowJudge{}
	a, b := twoReplicas(t, payOnce, j)
	a.want("pay", allow)
	b.want("pay_fairly", deny)
	if j.asked.Load() != 0 {
		t.Error("the judge was asked about a call that the limit denies")
	}
}

func TestTheSessionGoesOnWhileTheJudgeThinks(t *testing.T) {
	for tool, verdict := range map[string]v1.Verdict{"look": allow, "pay": deny} {
		j := &slowJudge{}
		a, b := twoReplicas(t, payOnce, j)
		j.meanwhile = func() {
			a.want("look", allow)
			b.want(tool, allow)
		}
		a.want("pay_fairly", verdict)
		if j.asked.Load() != 1 {
			t.Errorf("the judge was asked %d times", j.asked.Load())
		}
	}
}

func TestABatchInTestModeSpendsOnlyForItself(t *testing.T) {
	a, b := twoReplicas(t, payOnce, nil)
	try := func() (verdicts []v1.Verdict) {
		reply, err := a.EvaluateBatch(t.Context(), a.caller(), &v1.EvaluateBatchRequest{
			History: who("s"), TestMode: true, Proposals: []*v1.ToolCallProposal{proposal("pay"), proposal("pay")},
		})
		a.check(err)
		for _, d := range reply.Decisions {
			verdicts = append(verdicts, d.Verdict)
		}
		return verdicts
	}
	if got := try(); !slices.Equal(got, []v1.Verdict{allow, deny}) {
		t.Errorf("got %v", got)
	}
	b.want("pay", allow)
	if got := try(); !slices.Equal(got, []v1.Verdict{deny, deny}) {
		t.Errorf("after a live call, got %v", got)
	}
}

func TestAnAnswerLosesWhatAnotherReplicaWasShown(t *testing.T) {
	const hidesSalaries = `
agent: a
tools: [{name: look, effect: read}]
output:
  sensitive: [{fields: [salary]}]
  constraints: [{id: kind, judge: Be kind.}]`
	for _, whileJudged := range []bool{false, true} {
		j := &slowJudge{}
		a, b := twoReplicas(t, hidesSalaries, j)
		looked := a.want("look", allow)
		show := func() {
			_, err := b.report(looked.AuditId, v1.Outcome_OUTCOME_OK, `{"salary": 84500}`)
			b.check(err)
		}
		if whileJudged {
			j.meanwhile = show
		} else {
			show()
		}
		reply, err := a.CheckOutput(t.Context(), a.caller(), &v1.CheckOutputRequest{History: who("s"), Text: "Kim earns 84500."})
		if err != nil || reply.Verdict != allow || strings.Contains(reply.Text, "84500") {
			t.Errorf("shown while the judge thought: %v; got %v, %v", whileJudged, reply, err)
		}
	}
}
