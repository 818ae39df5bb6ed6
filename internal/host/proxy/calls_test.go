package proxy

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"
)

func thinking(turn says) says {
	turn.Thought, turn.Text = "What would help? "+fmt.Sprint(len(turn.Calls)), "One moment."
	return turn
}

func TestAnAllowedCallRunsAndItsResultIsReported(t *testing.T) {
	eachWay(t, policy, func(t *testing.T, r *rig, a *agent) {
		r.Plan(thinking(calls(smallPayment, "look")), says{Text: "It is paid, 完了."})
		if said := a.tell("Pay."); said != "It is paid, 完了." {
			t.Errorf("the model said %q", said)
		}
		a.wantRan(smallPayment, "look")
		if s := r.sessionOf(a).Totals; s.InputTokens+s.OutputTokens != 2*tokensOfReply || s.ToolCalls != 2 {
			t.Errorf("the session is %v", s)
		}
		wantIn(t, r.eventsOf(a), "OUTCOME_OK")
	})
}

func TestAfterADenialTheModelIsToldWhyAndTriesAgain(t *testing.T) {
	eachWay(t, policy, func(t *testing.T, r *rig, a *agent) {
		r.Plan(thinking(calls(largePayment)), thinking(calls(smallPayment)))
		a.items = append(a.items, a.user("Pay."))
		if err := a.step(); err != nil {
			t.Fatal(err)
		}
		wantIn(t, r.Last().Body, "98765", "A payment can be at most $100.")
		if a.last.tokens != 2*tokensOfReply {
			t.Errorf("the usage is %d tokens", a.last.tokens)
		}
		for range 2 { // The vendor gets its own turns back, whichever proxy is asked.
			r.restart()
			if err := a.loop(); err != nil {
				t.Fatal(err)
			}
			if a.name != "stored" {
				wantIn(t, r.Last().Body, "98765", "A payment can be at most $100.")
			}
			a.items = append(a.items, a.user("Thanks."))
		}
		a.wantRan(smallPayment)
		wantNotIn(t, a.received.String(), "98765")
		if s := r.sessionOf(a).Totals; s.InputTokens+s.OutputTokens != 4*tokensOfReply {
			t.Errorf("the session is %v", s)
		}
	})
}

func TestAModelThatKeepsBeingDeniedIsGivenUpOn(t *testing.T) {
	eachWay(t, policy, func(t *testing.T, r *rig, a *agent) {
		r.Plan(calls(largePayment), thinking(calls(largePayment)), calls(largePayment, "unknown"))
		wantIn(t, a.tell("Pay."), `Interlock blocked the call to "pay". A payment can be at most $100.`)
		if a.last.tokens != 3*tokensOfReply {
			t.Errorf("the usage is %d tokens", a.last.tokens)
		}
		r.Plan(calls(smallPayment))
		a.tell("Pay less.")
		a.wantRan(smallPayment)
		wantNotIn(t, a.received.String(), "98765")
	})
}

func TestTheSiblingsOfADeniedCallRun(t *testing.T) {
	eachWay(t, policy, func(t *testing.T, r *rig, a *agent) {
		r.Plan(thinking(calls(largePayment, "look", "once", "once", smallPayment)))
		a.tell("Do it all.")
		wantIn(t, r.Last().Body, "A payment can be at most $100.")
		r.restart()
		a.tell("Thanks.")
		a.wantRan("look", "once", smallPayment)
		wantNotIn(t, a.received.String(), "98765")
	})
}

func TestAReplyMayHaveMoreCallsThanABatch(t *testing.T) {
	r := newRig(t)
	a := r.newAgent(t, chatStream)
	var many []string
	for i := range 3 * mostInBatch {
		many = append(many, fmt.Sprintf(`pay {"amount":%d}`, i))
	}
	r.Plan(calls(append(many, largePayment)...))
	a.tell("Pay everyone.")
	a.wantRan(many...)
}

func TestACallIsHeldUntilAPersonApproves(t *testing.T) {
	eachWay(t, policy, func(_ *testing.T, r *rig, a *agent) {
		r.Wait = time.Minute
		r.restart()
		var approver sync.WaitGroup
		defer approver.Wait()
		for _, approve := range []bool{true, false} {
			r.Plan(calls(fmt.Sprintf(`wire {"approved":%t}`, approve)))
			approver.Go(func() { r.answer(approve) })
			a.tell("Wire it.")
		}
		a.wantRan(`wire {"approved":true}`)
	})
}

func TestAHeldStreamIsKeptAlive(t *testing.T) {
	t.Parallel()
	for _, way := range []way{chatStream, anthropicStream} {
		r := newRig(t)
		r.Wait = time.Minute
		r.restart()
		a, signs := r.newAgent(t, way), 0
		a.onLine = func(line string) {
			if line == ": waiting" || line == "event: ping" {
				if signs++; signs == 2 {
					wantNotIn(t, a.received.String(), "wire")
					r.answer(true)
				}
			}
		}
		r.Plan(calls("wire"))
		a.tell("Wire it.")
		a.wantRan("wire")
	}
}

func TestACallThatOutlastsTheWaitPassesOnceItIsGranted(t *testing.T) {
	eachWay(t, policy, func(t *testing.T, r *rig, a *agent) {
		r.Plan(thinking(calls(`wire {"to":"far"}`)))
		wantIn(t, a.tell("Wire it."), `The call to "wire" awaits approval`)
		a.wantRan()
		r.answer(true)
		r.Plan(calls(`wire {"to":"far"}`), calls("look", `wire {"to":"far"}`))
		a.tell("It is granted.")
		a.wantRan(`wire {"to":"far"}`, "look")
		r.answer(false)
	})
}

func TestNothingPassesWhileInterlockIsDown(t *testing.T) {
	eachWay(t, policy, func(t *testing.T, r *rig, a *agent) {
		defer r.failing.Store(nil)
		r.failing.Store(new(""))
		f, _ := errors.AsType[*failure](a.try("Pay."))
		if f == nil || f.StatusCode != http.StatusServiceUnavailable || len(r.Requests()) > 0 {
			t.Fatalf("the answer is %v, after %d requests to the model", f, len(r.Requests()))
		}
		r.failing.Store(new("Evaluate"))
		r.Plan(thinking(calls(smallPayment)))
		wantIn(t, fmt.Sprint(a.loop()), "interlock_not_checked")
		wantNotIn(t, a.received.String(), "amount", `"pay"`)

		r.failing.Store(nil)
		r.Plan(calls(smallPayment))
		if err := a.loop(); err != nil {
			t.Fatal(err)
		}
		a.wantRan(smallPayment)
	})
}

func TestTextStreamsBeforeTheReplyIsOver(t *testing.T) {
	eachWay(t, policy, func(t *testing.T, r *rig, a *agent) {
		if !a.isStream {
			return
		}
		arrived := make(chan struct{})
		once := sync.OnceFunc(func() { close(arrived) })
		a.onLine = func(line string) {
			if strings.Contains(line, "One mom") {
				once()
			}
		}
		turn := thinking(calls(smallPayment))
		turn.Pause = func(event string) {
			if strings.Contains(event, "One mom") {
				select {
				case <-arrived:
				case <-time.After(time.Minute):
					t.Error("the text was held")
				}
			}
		}
		r.Plan(turn)
		a.tell("Pay.")
	})
}

func TestInTestModeEveryCallPasses(t *testing.T) {
	eachWay(t, policy+"mode: test\nbudgets: [{tokens: 1}]\n", func(t *testing.T, r *rig, a *agent) {
		a.tools = []string{"pay", "unknown"}
		r.Plan(calls(largePayment, "unknown"))
		a.tell("Pay.")
		a.wantRan(largePayment, "unknown")
		wantIn(t, r.Requests()[0].Body, "unknown")
	})
}
