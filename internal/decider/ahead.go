package decider

import (
	"context"
	"slices"

	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/session"
)

// mostAtOnce bounds the calls of a batch that the judge is asked about together.
const mostAtOnce = 16

func isForJudge(n engine.Need) bool {
	_, is := n.(*engine.JudgeNeed)
	return is
}

func (c *call) needsJudge() bool { return slices.ContainsFunc(c.decision.Needs, isForJudge) }

// joinLine reports whether the request has just joined its session's line, as it does when it first needs the judge.
func (c *call) joinLine() bool {
	if !c.needsJudge() || c.place != nil || c.outOfTime || c.testMode || c.who.SessionId == "" {
		return false
	}
	c.place = c.lines.join(c.sessions.own)
	return true
}

// awaitTurn gives up the request's place if the judge's time runs out. The call is then decided on what has been committed.
func (c *call) awaitTurn(ctx context.Context) {
	if !c.place.await(ctx) {
		c.place.leave()
		c.place, c.outOfTime = nil, true
	}
}

// foresee decides the batch's next calls as if those before each had gone as expected, so that the judge
// and the look-ups can work on them all at once. It returns what they need, and the calls that are expected to be allowed.
func (c *call) foresee() (needs []engine.Need, expected []session.Allowed) {
	if c.decision.Allowed != nil {
		expected = append(expected, *c.decision.Allowed)
	}
	if !slices.ContainsFunc(c.decision.Needs, engine.Need.Slow) && c.place == nil {
		return nil, expected
	}
	// Questions that had to queue would use up this call's time.
	atOnce := c.caller.Share.QuestionsAtOnce(mostAtOnce)
	for _, next := range c.later[:min(len(c.later), atOnce-1)] {
		next.stamp(c.task)
		next.proposed.Ahead = slices.Concat(c.proposed.Ahead, expected)
		foreseen := next.proposed.Decide(c.task)
		needs = append(needs, foreseen.Needs...)
		if foreseen.Allowed != nil {
			expected = append(expected, *foreseen.Allowed)
		}
	}
	if !c.needsJudge() && c.place == nil { // This call waits for a look-up, and may yet be denied.
		needs = slices.DeleteFunc(needs, isForJudge)
	}
	return needs, expected
}
