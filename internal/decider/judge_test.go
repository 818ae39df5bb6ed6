package decider_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/internal/testenv/judgetest"
)

const cappedInWords = `
agent: a
tools: [{name: credit}, {name: look, effect: read}]
constraints:
  - {id: not-13, tools: [credit], require: args.amount != 13}
  - {id: cap, tools: [credit], judge: Credits must total at most $50.}`

func credit(amount int) *v1.ToolCallProposal {
	return &v1.ToolCallProposal{Tool: "credit", Arguments: fmt.Sprintf(`{"amount":%d}`, amount)}
}

// withinCap is a flawless judge of that constraint.
func withinCap(q question.Question) bool {
	total := 0
	for _, call := range append(q.Allowed, question.Allowed{Arguments: q.Proposal.Arguments}) {
		var amount int
		_, _ = fmt.Sscanf(call.Arguments, `{"amount":%d}`, &amount)
		total += amount
	}
	return total <= 50
}

// together is withinCap, but holds its first n questions until they are all there.
func together(n int32, asked *atomic.Int32) judgetest.Func {
	all := make(chan struct{})
	return func(q question.Question) bool {
		if asked.Add(1) == n {
			close(all)
		}
		<-all
		return withinCap(q)
	}
}

func (r *replica) batch(sessionID string, testMode bool, amounts ...int) (allowed []int) {
	request := &v1.EvaluateBatchRequest{History: who(sessionID), TestMode: testMode}
	for _, amount := range amounts {
		request.Proposals = append(request.Proposals, credit(amount))
	}
	reply, err := r.EvaluateBatch(r.t.Context(), r.caller(), request)
	r.check(err)
	for i, d := range reply.GetDecisions() {
		if d.Verdict == allow {
			allowed = append(allowed, amounts[i])
		}
	}
	return allowed
}

func TestABatchIsPutToTheJudgeAtOnce(t *testing.T) {
	for _, sessionID := range []string{"s", ""} {
		var asked atomic.Int32
		a, _ := twoReplicas(t, cappedInWords, together(10, &asked))
		if allowed := a.batch(sessionID, false, 1, 2, 3, 4, 5, 13, 6, 7, 8, 9, 5); len(allowed) != 10 || asked.Load() != 10 {
			t.Errorf("%v were allowed after %d questions", allowed, asked.Load())
		}
	}
}

func TestABatchGetsWhatItsCallsWouldOneByOne(t *testing.T) {
	a, _ := twoReplicas(t, cappedInWords, judgetest.Func(withinCap))
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 45 {
		var amounts, want []int
		total := 0
		for _, amount := range random.Perm(40)[:2+random.IntN(22)] {
			if amounts = append(amounts, amount); amount != 13 && total+amount <= 50 {
				want, total = append(want, amount), total+amount
			}
		}
		sessionID := []string{fmt.Sprint(round), fmt.Sprint(round), ""}[round%3]
		if got := a.batch(sessionID, round%3 == 1, amounts...); !slices.Equal(got, want) {
			t.Errorf("round %d: of %v, %v were allowed; want %v", round, amounts, got, want)
		}
	}
}

func TestParallelCallsArePutToTheJudgeOnceEach(t *testing.T) {
	var asked atomic.Int32
	a, _ := twoReplicas(t, cappedInWords, together(8, &asked))
	var calls sync.WaitGroup
	for amount := range 8 {
		calls.Go(func() {
			if reply := a.evaluate(&v1.EvaluateRequest{History: who("s"), Proposal: credit(amount)}); reply.GetVerdict() != allow {
				t.Errorf("got %v", reply)
			}
		})
	}
	if calls.Wait(); asked.Load() != 8 {
		t.Errorf("the judge was asked %d times", asked.Load())
	}
}

func TestParallelCallsOnTwoReplicasKeepACapInPlainLanguage(t *testing.T) {
	var asked atomic.Int32
	a, b := twoReplicas(t, cappedInWords, together(2, &asked))
	random := rand.New(rand.NewPCG(2, 2))
	for round := range 20 {
		var mu sync.Mutex
		var calls sync.WaitGroup
		sessionID, amounts, total := fmt.Sprint(round), random.Perm(12), 0
		for i := 0; i < len(amounts); i += 2 {
			calls.Go(func() {
				r := []*replica{a, b}[i/2%2]
				allowed := r.batch(sessionID, false, amounts[i]+14)
				r.evaluate(&v1.EvaluateRequest{History: who(sessionID), Proposal: proposal("look")})
				allowed = append(allowed, r.batch(sessionID, false, amounts[i+1]+14, 1)...)
				mu.Lock()
				defer mu.Unlock()
				for _, amount := range allowed {
					total += amount
				}
			})
		}
		// With less than 26, any of the larger calls would have fitted.
		if calls.Wait(); total > 50 || total < 26 {
			t.Errorf("round %d: $%d were allowed", round, total)
		}
	}
}

func TestAPassIsVoidOnceAnotherJudgedCallIsAllowed(t *testing.T) {
	var a, b *replica
	var asked atomic.Int32
	var other *v1.EvaluateResponse
	a, b = twoReplicas(t, cappedInWords, judgetest.Func(func(q question.Question) bool {
		if asked.Add(1) == 1 {
			other = b.evaluate(&v1.EvaluateRequest{History: who("s"), Proposal: credit(45)})
		}
		return withinCap(q)
	}))
	reply := a.evaluate(&v1.EvaluateRequest{History: who("s"), Proposal: credit(45)})
	stored, err := a.Store.Decision(t.Context(), reply.AuditId)
	if err != nil || other.Verdict != allow || reply.Verdict != deny || len(stored.UnusedJudgements) != 1 || !slices.Equal(stored.AllowedCalls, []string{other.AuditId}) {
		t.Errorf("got %v, %v", stored, err)
	}
}

func TestADenialStandsOnAnotherReplica(t *testing.T) {
	var asked atomic.Int32
	a, b := twoReplicas(t, cappedInWords+"\noutput: {constraints: [{id: kind, judge: Be kind.}]}", judgetest.Func(func(question.Question) bool { return asked.Add(1) > 2 }))
	for _, r := range []*replica{a, b} {
		call := r.evaluate(&v1.EvaluateRequest{History: who("s"), Proposal: credit(1)})
		answer, err := r.CheckOutput(t.Context(), r.caller(), &v1.CheckOutputRequest{History: who("s"), Text: "Go away."})
		if err != nil || call.Verdict != deny || answer.Verdict != deny || asked.Load() != 2 {
			t.Errorf("after %d questions, got %v and %v, %v", asked.Load(), call, answer, err)
		}
	}
}

func TestTheJudgeSeesCallsFromBeforeThePolicyHadWorkForIt(t *testing.T) {
	a, b := twoReplicas(t, "{agent: a, tools: [{name: credit}]}", judgetest.Func(withinCap))
	a.batch("s", false, 20, 25)
	a.apply(cappedInWords)
	if got := b.batch("s", false, 6, 5); !slices.Equal(got, []int{5}) {
		t.Errorf("%v were allowed", got)
	}
}
