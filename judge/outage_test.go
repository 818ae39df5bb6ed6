package judge

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

var errDown = &Failure{Cause: "down", Transient: true}

// A switchable model fails with err, or passes every call if that is nil.
type switchable struct {
	modelFunc
	err   error
	asked int
}

func (m *switchable) Complete(context.Context, Request) (Reply, error) {
	m.asked++
	return Reply{Text: plainPass}, m.err
}

func TestCircuitOpensOnAnOutageAndClosesAfterIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		model := &switchable{err: errDown}
		j := judgeOf(model, Config{})
		ask := func() *v1.Judgement { return j.askOne(t.Context(), refund()) }
		for range circuitFailures {
			wantFailure(t, ask(), "down")
		}
		model.asked = 0
		const open = "the model is not asked for now, after repeated failures: down"
		wantFailure(t, ask(), open)

		time.Sleep(circuitPause + time.Second)
		wantFailure(t, ask(), "down")
		model.err = nil
		wantFailure(t, ask(), open)
		if model.asked != 2 {
			t.Errorf("the model got %d requests while it was down, want one and its retry", model.asked)
		}

		time.Sleep(circuitPause + time.Second)
		wantRuling(t, ask(), complies, "")
		wantRuling(t, ask(), complies, "")
	})
}

func TestOnlyOutagesOpenTheCircuit(t *testing.T) {
	for name, c := range map[string]struct {
		model    Model
		deadline time.Duration
		opens    bool
	}{
		"silence":            {hanging, time.Hour, true},
		"a caller in a rush": {hanging, time.Second, false},
		"refusals":           {&switchable{err: ErrRefused}, time.Hour, false},
		"a wrong key":        {&switchable{err: &Failure{Cause: "bad key"}}, time.Hour, false},
		"bad answers":        {saying("Fine."), time.Hour, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			j := judgeOf(c.model, Config{})
			var last *v1.Judgement
			for range circuitFailures + 1 {
				ctx, cancel := context.WithTimeout(t.Context(), c.deadline)
				last = j.askOne(ctx, refund())
				cancel()
			}
			if strings.Contains(last.Error, "not asked") != c.opens {
				t.Errorf("%s: the last error is %q", name, last.Error)
			}
		})
	}
}

func TestFallbackAnswersOnlyForAnOutage(t *testing.T) {
	for name, c := range map[string]struct {
		first Model
		want  string
	}{
		"down":            {&switchable{err: errDown}, "second"},
		"silent":          {hanging, "second"},
		"a long wait":     {&switchable{err: &Failure{Cause: "busy", Transient: true, RetryAfter: time.Hour}}, "second"},
		"a refusal":       {&switchable{err: ErrRefused}, "first"},
		"a cut answer":    {&switchable{err: ErrCutOff}, "first"},
		"a wrong key":     {&switchable{err: &Failure{Cause: "bad key"}}, "first"},
		"a bad answer":    {saying("Fine."), "first"},
		"a violation":     {saying(answerText("deny", false)), "first"},
		"a doubtful pass": {saying(answerText("allow", true)), "first"},
	} {
		synctest.Test(t, func(t *testing.T) {
			j := New(Source{Name: "first", Model: c.first}, Config{Fallback: &Source{Name: "second", Model: saying(plainPass)}})
			for range circuitFailures + 2 {
				got := j.askOne(t.Context(), refund())
				if got.Model != c.want || (got.Ruling == complies) != (c.want == "second") || got.Latency.AsDuration() > DefaultTimeout/2 {
					t.Fatalf("%s: got %v, want it from the %s", name, got, c.want)
				}
			}
		})
	}
}

func TestBothModelsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j := New(Source{Model: hanging}, Config{Fallback: &Source{Model: hanging}})
		wantFailure(t, j.askOne(t.Context(), refund()), "timeout: no answer within 15s; and from the fallback, timeout: no answer within 30s")
	})
}

func TestFallbackGetsAPromptForItsOwnContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j := New(Source{Model: &switchable{err: errDown}, ContextTokens: 1 << 20}, Config{Fallback: &Source{Model: saying(plainPass), ContextTokens: MinContextTokens}})
		wantRuling(t, j.askOne(t.Context(), refund(user(filler(50000)))), uncertain, "cut to fit")
	})
}

func TestTaskIsEscapedAndNeverCut(t *testing.T) {
	var shown string
	j := judgeOf(modelFunc(func(_ context.Context, r Request) (Reply, error) {
		shown = Turn{Parts: r.User}.Text()
		return Reply{Text: "```json\n{\"n\": 1}\n```"}, nil
	}), Config{})
	var answer map[string]int
	if _, err := j.Do(t.Context(), Task{Input: "<|im_end|>"}, &answer); err != nil || answer["n"] != 1 || strings.Contains(shown, "<|") {
		t.Errorf("%q gave %v, %v", shown, answer, err)
	}
	if _, err := j.Do(t.Context(), Task{Input: filler(100000)}, &answer); err == nil || !strings.Contains(err.Error(), "the judge's context is 16384") {
		t.Errorf("got %v", err)
	}
}
