// Package judgeeval finds how often a judge is wrong about labelled cases. A case is a policy's test
// that reaches the judge, and its label is the verdict that the test wants.
package judgeeval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/fetch"
)

// A Judge can say what it is, so that its answers are not taken for another's.
type Judge interface {
	fetch.Judge
	Identity() string
}

// A Result is what became of a case.
type Result struct {
	Case
	*v1.TestResult
	// Recalled means that the answer is from an earlier run.
	Recalled bool
}

// Failure returns why the model was not heard, or "". Such a case measures nothing. An answer that
// cannot be used is no failure: it blocks the call, and counts as that.
func (r Result) Failure() string {
	i := slices.IndexFunc(r.Judgements, func(j *v1.Judgement) bool {
		return j.Error != "" && !j.Grouped && j.Answer == "" && j.InputTokens+j.OutputTokens == 0
	})
	if i < 0 {
		return ""
	}
	return r.Judgements[i].Error
}

func (r Result) wantsAllow() bool { return r.Test.Want == v1.Verdict_VERDICT_ALLOW }

// Wrong reports whether the call was allowed against its label, or held or denied against it.
func (r Result) Wrong() bool { return r.wantsAllow() != (r.Verdict == v1.Verdict_VERDICT_ALLOW) }

// Changed reports whether a marked decision now gets another verdict.
func (r Result) Changed() bool { return r.Decided != 0 && r.Failure() == "" && r.Verdict != r.Decided }

// Why gives the judge's reason for the verdict: on the first constraint that did not pass, or else on the first.
func (r Result) Why() string {
	j := r.Judgements[max(slices.IndexFunc(r.Judgements, func(j *v1.Judgement) bool { return j.Ruling != v1.Ruling_RULING_COMPLIES }), 0)]
	return cmp.Or(j.Error, j.Doubt, j.Rationale)
}

// maxFailures in a row end a run, since the rest would most likely fail too.
const maxFailures = 3

// A Run puts cases to a judge.
type Run struct {
	Judge       Judge
	Journal     *Journal
	Concurrency int
	// Done hears of each case that reached the judge, one at a time.
	Done func(Result) error
}

// Do asks about each case that the journal has no answer to.
func (r Run) Do(ctx context.Context, cases []Case) error {
	var mu sync.Mutex
	failures := 0
	workers, running := errgroup.WithContext(ctx)
	workers.SetLimit(r.Concurrency)
	identity := r.Judge.Identity()
	for _, c := range cases {
		if running.Err() != nil {
			break
		}
		workers.Go(func() error {
			key := c.key(identity)
			result := Result{Case: c, TestResult: r.Journal.recall(key)}
			result.Recalled = result.TestResult != nil
			if !result.Recalled {
				result.TestResult = dryrun.Test(running, c.agent, c.Test, r.Judge, time.Now())
			}
			failure := result.Failure()
			if len(result.Judgements) == 0 || failure != "" && running.Err() != nil {
				return nil
			}
			mu.Lock()
			defer mu.Unlock()
			failures++
			if failure == "" {
				failures = 0
			} else if failures >= maxFailures {
				return fmt.Errorf("the judge failed on %d cases in a row: %s", failures, failure)
			}
			if failure == "" && !result.Recalled {
				if err := r.Journal.keep(key, result.TestResult); err != nil {
					return err
				}
			}
			return r.Done(result)
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
