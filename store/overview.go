package store

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
)

// Overview sums the folded tallies of these agents, or of all, over steps of a minute, an hour or a
// day. start is the beginning of one. Causes and tools come in no order.
func (s *Store) Overview(ctx context.Context, agents []string, start time.Time, step time.Duration, steps int) (*v1.GetOverviewResponse, error) {
	o := &v1.GetOverviewResponse{Total: &v1.Activity{StartTime: timestamppb.New(start)}}
	for i := range steps {
		o.Points = append(o.Points, &v1.Activity{StartTime: timestamppb.New(start.Add(time.Duration(i) * step))})
	}
	var w postgres.Where
	width := int64(step.Seconds())
	w.Agents(agents)
	w.And("width = ? AND start >= ? AND start < ?", width, start.Unix(), start.Unix()+int64(steps)*width)

	causes := map[[2]string]*v1.Cause{}
	tools := map[[2]string]*v1.ToolOutcomes{}
	latencies := map[int]int64{}
	var t tally
	// One statement reads both groupings, so that they agree.
	err := s.db.Slow.Each(ctx, `SELECT start, '', metric, '', least(sum(n), 1e15)::bigint FROM tallies`+w.String()+`AND (name = '' OR metric = 'tool_error') GROUP BY start, metric
			UNION ALL SELECT -1, agent, metric, name, sum(n)::bigint FROM tallies`+w.String()+`AND (name <> '' OR starts_with(metric, 'tool_')) GROUP BY agent, metric, name`,
		w.Args(), []any{&t.Start, &t.Agent, (*string)(&t.Metric), &t.Name, &t.N}, func() error {
			switch key := [2]string{t.Agent, t.Name}; {
			case t.Start >= 0:
				t.addTo(o.Points[(t.Start-start.Unix())/width])
				t.addTo(o.Total)
			case t.Metric == judgeLatency:
				bound, _ := strconv.Atoi(t.Name)
				latencies[bound] += t.N
			case t.Metric == fired || t.Metric == firedInTest:
				causes[key] = t.addToCause(causes[key])
			default:
				tools[key] = t.addToTool(tools[key])
			}
			return nil
		})
	o.Causes = slices.Collect(maps.Values(causes))
	o.Tools = slices.Collect(maps.Values(tools))
	if bounds := slices.Sorted(maps.Keys(latencies)); len(bounds) > 0 {
		for bound := max(bounds[0], 1); bound <= bounds[len(bounds)-1]; bound *= 2 {
			o.JudgeLatencies = append(o.JudgeLatencies, &v1.LatencyBucket{Bound: durationpb.New(time.Duration(bound) * time.Millisecond), Count: latencies[bound]})
		}
	}
	return o, err
}

func (t *tally) addTo(a *v1.Activity) {
	if t.Metric == judgeMicros {
		a.JudgeTime = durationpb.New(a.JudgeTime.AsDuration() + time.Duration(t.N)*time.Microsecond)
	}
	counts := map[metric]*int64{
		allowed: &a.Allowed, asked: &a.Asked, denied: &a.Denied, testBlocked: &a.TestBlocked, toolError: &a.ToolErrors,
		judgements: &a.Judgements, judgeErrors: &a.JudgeErrors, judgeInput: &a.JudgeInputTokens, judgeCached: &a.JudgeCachedTokens, judgeOutput: &a.JudgeOutputTokens,
	}
	if count := counts[t.Metric]; count != nil {
		*count += t.N
	}
}

func (t *tally) addToCause(c *v1.Cause) *v1.Cause {
	if c == nil {
		c = &v1.Cause{Agent: t.Agent}
		kind, name, _ := strings.Cut(t.Name, ":")
		if code, _ := strconv.ParseInt(name, 10, 32); kind == "code" {
			c.Code = v1.Code(code)
		} else {
			c.ConstraintId = name
		}
	}
	if t.Metric == fired {
		c.Fired += t.N
	} else {
		c.FiredInTest += t.N
	}
	return c
}

func (t *tally) addToTool(o *v1.ToolOutcomes) *v1.ToolOutcomes {
	if o == nil {
		o = &v1.ToolOutcomes{Agent: t.Agent, Tool: t.Name}
	}
	if count := map[metric]*int64{toolOK: &o.Ok, toolError: &o.Errors, toolNotExecuted: &o.NotExecuted}[t.Metric]; count != nil {
		*count += t.N
	}
	return o
}
