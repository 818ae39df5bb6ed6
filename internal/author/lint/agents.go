package lint

import (
	"fmt"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// checkAgents is for the "*" policy, whose rules meet every agent.
func (l *linter) checkAgents(agents []*v1.Policy) {
	var names []string
	for _, p := range agents {
		names = append(names, p.Agent)
	}
	for _, m := range mentionsIn(l.Source).agents {
		matches := func(name string) bool { return policy.MatchGlob(m.pattern, name) }
		if l.afford(50*len(names)) && !slices.ContainsFunc(names, matches) {
			l.remark(CheckUnknownAgent, m.at, fmt.Sprintf("%q matches no agent%s", m.pattern, spelling.Hint(m.pattern, names)), "correct it, or silence this if the agent is yet to come")
		}
	}
}

// checkOwnName takes only a near miss for a mistake, since a rule that is shared may well name other agents.
func (l *linter) checkOwnName() {
	own := l.Source.Agent
	for _, m := range mentionsIn(l.Source).agents {
		if m.pattern != own && spelling.Nearest(m.pattern, []string{own}) != "" {
			l.remark(CheckUnknownAgent, m.at, fmt.Sprintf("%q is nearly, but not, this agent's name", m.pattern), fmt.Sprintf("write %q, or silence this if it is another agent's", own))
		}
	}
}
