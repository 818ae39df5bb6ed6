package server

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/store"
)

const maxSteps = 1500

var stepWidths = map[v1.Step]time.Duration{
	v1.Step_STEP_UNSPECIFIED: time.Hour, v1.Step_STEP_MINUTE: time.Minute, v1.Step_STEP_HOUR: time.Hour, v1.Step_STEP_DAY: 24 * time.Hour,
}

func (s auditService) GetOverview(ctx context.Context, r *v1.GetOverviewRequest) (*v1.GetOverviewResponse, error) {
	c, now := callerOf(ctx), time.Now()
	agents, err := c.within(r.Agent)
	if err != nil {
		return nil, err
	}
	start, steps, err := stepsOf(r, now)
	if err == nil {
		err = s.store.FoldTallies(ctx, now)
	}
	if err != nil {
		return nil, err
	}
	o, err := s.store.Overview(ctx, agents, start, stepWidths[r.Step], steps)
	if err != nil {
		return nil, err
	}
	inForce := slices.DeleteFunc(c.governed(), func(agent string) bool { return r.Agent != "" && agent != r.Agent })
	o.Causes = attribute(c.snapshot, o.Causes, append(inForce, engine.Everyone))
	for _, tool := range o.Tools {
		// A model chose the name of an undeclared one.
		if err := s.redact(ctx, tool.Agent, timestamppb.New(start), tool); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(o.Tools, func(a, b *v1.ToolOutcomes) int {
		return cmp.Or(cmp.Compare(b.Errors, a.Errors), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Tool, b.Tool))
	})
	return o, nil
}

func stepsOf(r *v1.GetOverviewRequest, now time.Time) (start time.Time, steps int, err error) {
	width, end := stepWidths[r.Step], now
	if err := checkPeriod(r.StartTime, r.EndTime); err != nil {
		return start, 0, err
	}
	if r.EndTime != nil {
		end = r.EndTime.AsTime()
	}
	start = end.Add(-24 * time.Hour)
	if r.StartTime != nil {
		start = r.StartTime.AsTime()
	}
	switch {
	case width == 0:
		return start, 0, refusal.Invalid("step must be STEP_MINUTE, STEP_HOUR or STEP_DAY")
	case start.Unix() < 0:
		return start, 0, refusal.Invalid("the period cannot start before 1970")
	case width == time.Minute && now.Sub(start) > store.MinutesKept:
		return start, 0, refusal.Invalid("minutes are kept for two days; ask for an earlier period by the hour")
	}
	start = start.Truncate(width)
	steps = int((end.Sub(start)-1)/width) + 1
	if steps > maxSteps {
		return start, 0, refusal.OverLimit("steps in the period", steps, maxSteps)
	}
	return start, max(steps, 1), nil
}

// attribute gives the shared policy its causes, adds the constraints of these agents that never fired, and sorts them.
func attribute(policies *catalog.Snapshot, counted []*v1.Cause, agents []string) []*v1.Cause {
	type key struct {
		agent, id string
		code      v1.Code
	}
	causes := map[key]*v1.Cause{}
	for _, agent := range agents {
		for _, id := range policies.ConstraintIDs(agent) {
			causes[key{agent: agent, id: id}] = &v1.Cause{Agent: agent, ConstraintId: id}
		}
	}
	for _, c := range counted {
		own := key{c.Agent, c.ConstraintId, c.Code}
		if known := cmp.Or(causes[own], causes[key{agent: engine.Everyone, id: c.ConstraintId}]); known != nil {
			known.Fired, known.FiredInTest = known.Fired+c.Fired, known.FiredInTest+c.FiredInTest
		} else {
			causes[own] = c
		}
	}
	return slices.SortedFunc(maps.Values(causes), func(a, b *v1.Cause) int {
		return cmp.Or(cmp.Compare(b.Fired+b.FiredInTest, a.Fired+a.FiredInTest), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.ConstraintId, b.ConstraintId), cmp.Compare(a.Code, b.Code))
	})
}
