package catalog

import (
	"context"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/guard"
	"github.com/interlock-pdp/interlock/store"
)

// patternLag is longer than a request can go on under a revision that has been replaced.
const patternLag = 5 * time.Minute

// A patternHistory has what each revision of a policy asked to have redacted, so that a record stays
// redacted when its policy changes, is deleted or does not load. It is read on first use.
type patternHistory struct {
	sync.Mutex
	// revision is the latest that has been read.
	revision int32
	// periods has one for each change of patterns, oldest first.
	periods []patternPeriod
}

type patternPeriod struct {
	start    time.Time
	patterns []engine.Pattern
	finders  []guard.Finder
}

// Redactor has the patterns of an agent's policy and of "*": those in force at a time, and the latest.
func (c *Catalog) Redactor(ctx context.Context, in *Snapshot, agent string, at time.Time) (r guard.Redactor, err error) {
	for _, owner := range []string{agent, engine.Everyone} {
		periods, err := c.patternPeriods(ctx, in, owner)
		if err != nil {
			return nil, err
		}
		for i, period := range periods {
			isLatest := i == len(periods)-1
			if isLatest || period.start.Before(at.Add(patternLag)) && periods[i+1].start.After(at.Add(-patternLag)) {
				r = append(r, period.finders...)
			}
		}
	}
	return r, nil
}

func (c *Catalog) patternPeriods(ctx context.Context, in *Snapshot, agent string) ([]patternPeriod, error) {
	latest := in.revisions[agent]
	if latest == 0 {
		return nil, nil
	}
	found, _ := c.patterns.LoadOrStore(agent, &patternHistory{})
	h := found.(*patternHistory)
	h.Lock()
	defer h.Unlock()
	if h.revision < latest {
		if err := c.store.RevisionsAfter(ctx, agent, h.revision, h.add); err != nil {
			return nil, err
		}
	}
	return h.periods, nil
}

// everything stands for the patterns of a revision that is too damaged to tell them.
var everything = []engine.Pattern{{ID: "withheld", Source: "(?s).+"}}

// add leaves the patterns as they were if the revision deleted the policy.
func (h *patternHistory) add(r store.Revision) {
	h.revision = r.Change.Revision
	period := patternPeriod{start: r.Change.CreateTime.AsTime(), patterns: engine.Patterns(r.Policy)}
	if r.Policy == nil {
		period.patterns = everything
	}
	if r.Change.Deleted || len(h.periods) > 0 && slices.Equal(period.patterns, h.periods[len(h.periods)-1].patterns) {
		return
	}
	for _, pattern := range period.patterns {
		if compiled, err := regexp.Compile(pattern.Source); err == nil {
			period.finders = append(period.finders, guard.Pattern(pattern.ID, compiled))
		}
	}
	h.periods = append(h.periods, period)
}
