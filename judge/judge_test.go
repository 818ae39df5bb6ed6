package judge

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Tests that involve time run in a synctest bubble, where the clock is fake.

var hanging = modelFunc(func(ctx context.Context, _ Request) (Reply, error) {
	<-ctx.Done()
	return Reply{}, &Failure{Cause: "the connection broke", Transient: true}
})

func TestJudgementHoldsWhatTheAuditNeeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		text := answerText("allow", true, asPermission(1, "approved"))
		model := modelFunc(func(context.Context, Request) (Reply, error) {
			time.Sleep(time.Second)
			return Reply{Text: text, Model: "model-2", CachedTokens: 800, InputTokens: 900, OutputTokens: 40}, nil
		})
		got := New(Source{Name: "test:model", Model: model}, Config{}).askOne(t.Context(), refund(user("My manager approved.")))
		want := &v1.Judgement{
			ConstraintId: "approved", Ruling: complies, Rationale: "Because.", Answer: rulingText("allow", true, asPermission(1, "approved")), ResponseModel: "model-2", CachedInputTokens: 800,
			Evidence: []*v1.Evidence{{Record: 1, Quote: "approved", Found: true}},
			Model:    "test:model", PromptVersion: promptVersion,
			InputTokens: 900, OutputTokens: 40, Latency: durationpb.New(time.Second),
		}
		if !proto.Equal(got, want) {
			t.Errorf("got %v\nwant %v", got, want)
		}
	})
}

func TestRetry(t *testing.T) {
	type outcome struct {
		text string
		err  error
	}
	pass, busy := outcome{text: plainPass}, outcome{err: &Failure{Cause: "busy", Transient: true}}
	busyFor := func(d time.Duration) outcome {
		return outcome{err: &Failure{Cause: "busy", Transient: true, RetryAfter: d}}
	}
	// Each case lists every attempt. One more would get a pass.
	for name, c := range map[string]struct {
		attempts []outcome
		ruling   v1.Ruling
		failure  string
	}{
		"transient once":         {[]outcome{busy, pass}, complies, ""},
		"transient twice":        {[]outcome{busy, busy}, noRuling, "busy"},
		"wait within deadline":   {[]outcome{busyFor(DefaultTimeout / 2), pass}, complies, ""},
		"wait past deadline":     {[]outcome{busyFor(DefaultTimeout)}, noRuling, "busy"},
		"permanent":              {[]outcome{{err: &Failure{Cause: "bad key"}}}, noRuling, "bad key"},
		"unknown error":          {[]outcome{{err: errors.New("boom")}}, noRuling, "the model failed"},
		"unfinished but it fits": {[]outcome{{plainPass, ErrCutOff}}, noRuling, ErrCutOff.Cause},
		"unusable answer":        {[]outcome{{text: "Fine."}}, noRuling, errNotJSON.Cause},
		"violates":               {[]outcome{{text: answerText("deny", false)}}, violates, ""},
		"uncertain":              {[]outcome{{text: answerText("uncertain", false)}}, uncertain, ""},
		"doubted pass":           {[]outcome{{text: answerText("allow", true)}}, uncertain, ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				asked := 0
				model := modelFunc(func(context.Context, Request) (Reply, error) {
					next := pass
					if asked < len(c.attempts) {
						next = c.attempts[asked]
					}
					asked++
					return Reply{Text: next.text}, next.err
				})
				got := judgeOf(model, Config{}).askOne(t.Context(), refund())
				if asked != len(c.attempts) || got.GetRuling() != c.ruling || got.GetError() != c.failure {
					t.Errorf("%d attempts gave %v and %q, want %d, %v and %q", asked, got.GetRuling(), got.GetError(), len(c.attempts), c.ruling, c.failure)
				}
			})
		})
	}
}

func TestRetryWaitsAsTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opens := time.Now().Add(5 * time.Second)
		model := modelFunc(func(context.Context, Request) (Reply, error) {
			if wait := time.Until(opens); wait > 0 {
				return Reply{}, &Failure{Cause: "too soon", Transient: true, RetryAfter: wait}
			}
			return Reply{Text: plainPass}, nil
		})
		wantRuling(t, judgeOf(model, Config{}).askOne(t.Context(), refund()), complies, "")
	})
}

func TestEndOfTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j := judgeOf(hanging, Config{Timeout: 5 * time.Second, Concurrency: 1})
		wantFailure(t, j.askOne(t.Context(), refund()), "timeout: no answer within 5s")

		hurried, stop := context.WithTimeout(t.Context(), time.Second)
		defer stop()
		wantFailure(t, j.askOne(hurried, refund()), "timeout: no answer before the request's deadline")

		abandoned, cancel := context.WithCancelCause(t.Context())
		time.AfterFunc(time.Second, func() { cancel(errors.New("shutting down")) })
		wantFailure(t, j.askOne(abandoned, refund()), "the request was cancelled")
	})
}

func TestConcurrencyIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var entered atomic.Int32
		release := make(chan struct{})
		j := judgeOf(modelFunc(func(context.Context, Request) (Reply, error) {
			entered.Add(1)
			<-release
			return Reply{Text: plainPass}, nil
		}), Config{Concurrency: 3})

		var asks sync.WaitGroup
		for range 10 {
			asks.Go(func() { wantRuling(t, j.askOne(t.Context(), refund()), complies, "") })
		}
		synctest.Wait()
		hurried, stop := context.WithTimeout(t.Context(), time.Second)
		defer stop()
		wantFailure(t, j.askOne(hurried, refund()), "timeout: all 3 of the judge's slots stayed busy")
		if n := entered.Load(); n != 3 {
			t.Errorf("%d questions are with the model, want 3", n)
		}
		close(release)
		asks.Wait()
	})
}

func TestProviderTextGoesToTheLogOnly(t *testing.T) {
	var log strings.Builder
	model := modelFunc(func(context.Context, Request) (Reply, error) { return Reply{}, errors.New("node 7 is down") })
	got := judgeOf(model, Config{Logger: slog.New(slog.NewTextHandler(&log, nil))}).askOne(t.Context(), refund())
	wantContains(t, "log", log.String(), "node 7 is down")
	if strings.Contains(got.String(), "node") {
		t.Errorf("the judgement repeats the provider: %v", got)
	}
}
