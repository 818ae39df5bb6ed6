package store

import (
	"context"
	"math/bits"
	"strconv"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
)

// MinutesKept is how long tallies are kept by the minute. Hours and days are kept for good.
const MinutesKept = 48 * time.Hour

// A metric is something that the overview counts. These names are stored.
type metric string

const (
	allowed, asked, denied, testBlocked metric = "allowed", "asked", "denied", "test_blocked"

	judgements, judgeErrors, judgeMicros metric = "judgements", "judge_errors", "judge_micros"
	judgeInput, judgeCached, judgeOutput metric = "judge_input", "judge_cached", "judge_output"
	// judgeLatency is named by its bucket's bound in milliseconds.
	judgeLatency metric = "judge_latency"

	// These are named by a finding's tag.
	fired, firedInTest metric = "fired", "fired_in_test"
	// These are named by a tool.
	toolOK, toolError, toolNotExecuted metric = "tool_ok", "tool_error", "tool_not_executed"
)

var (
	verdictMetrics = map[v1.Verdict]metric{v1.Verdict_VERDICT_ALLOW: allowed, v1.Verdict_VERDICT_ASK: asked, v1.Verdict_VERDICT_DENY: denied}
	outcomeMetrics = map[v1.Outcome]metric{v1.Outcome_OUTCOME_OK: toolOK, v1.Outcome_OUTCOME_ERROR: toolError, v1.Outcome_OUTCOME_NOT_EXECUTED: toolNotExecuted}
)

// A tally adds N to one count.
type tally struct {
	tallyKey
	N int64 `json:"n"`
}

type tallyKey struct {
	Start  int64  `json:"start"`
	Agent  string `json:"agent"`
	Metric metric `json:"metric"`
	Name   string `json:"name"`
}

// tallies returns what a write adds to the overview. A test adds nothing.
func (w *Write) tallies() (list []tally) {
	if w.Decision.GetTestMode() {
		return nil
	}
	start := audit.TimeOf(w.ID).Truncate(time.Minute).Unix()
	agent := postgres.Column(w.Agent)
	add := func(m metric, name string, n int64) {
		if m != "" && n > 0 {
			list = append(list, tally{tallyKey{start, agent, m, name}, n})
		}
	}
	add(verdictMetrics[w.Decision.GetResponse().GetVerdict()], "", 1)
	findings, blocked := w.findings()
	if blocked {
		add(testBlocked, "", 1)
	}
	seen := map[tallyKey]bool{}
	for _, f := range findings {
		key := tallyKey{Metric: fired, Name: codeTag(f.Code)}
		if f.ConstraintId != "" {
			key.Name = constraintTag(f.ConstraintId)
		}
		if f.Test {
			key.Metric = firedInTest
		}
		if !seen[key] {
			seen[key] = true
			add(key.Metric, key.Name, 1)
		}
	}
	for _, answers := range [][]*v1.Judgement{w.Decision.GetJudgements(), w.Decision.GetUnusedJudgements(), w.Late.GetJudgements()} {
		for _, j := range answers {
			tallyJudgement(j, add)
		}
	}
	if report := w.outcomeReport(); report != nil {
		call, _ := w.Session.State().Call(report.AuditId)
		add(outcomeMetrics[report.Outcome], postgres.Column(call.Tool), 1)
	}
	return list
}

func tallyJudgement(j *v1.Judgement, add func(metric, string, int64)) {
	if j.Latency == nil || j.Grouped { // No request was made for it.
		return
	}
	add(judgements, "", 1)
	if j.Error != "" {
		add(judgeErrors, "", 1)
	}
	const mostTokens = 1 << 40 // A provider's figure must not overflow a batch's sum.
	add(judgeInput, "", min(j.InputTokens, mostTokens))
	add(judgeCached, "", min(j.CachedInputTokens, mostTokens))
	add(judgeOutput, "", min(j.OutputTokens, mostTokens))
	took := j.Latency.AsDuration()
	add(judgeMicros, "", took.Microseconds())
	add(judgeLatency, strconv.Itoa(1<<bits.Len64(uint64(max(took-1, 0)/time.Millisecond))), 1)
}

// summed joins the tallies of one count.
func summed(list []tally) (sums []tally) {
	places := map[tallyKey]int{}
	for _, t := range list {
		if i, ok := places[t.tallyKey]; ok {
			sums[i].N += t.N
		} else {
			places[t.tallyKey] = len(sums)
			sums = append(sums, t)
		}
	}
	return sums
}

// FoldTallies adds what has been committed since it last ran, on any replica, to the overview.
func (s *Store) FoldTallies(ctx context.Context, now time.Time) error {
	return s.db.Slow.One(ctx, `SELECT fold_tallies($1::bigint)`, []any{now.Add(-MinutesKept).Truncate(time.Minute).Unix()}, new(bool))
}
