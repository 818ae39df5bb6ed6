package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// UnknownTools returns the warnings about tools and labels that the "*" policy names and no agent has.
// policies are all that are known, and may include that one and an earlier revision of the draft.
//
// A draft of the "*" policy is told of each such name. An agent's draft is told of those in
// d.Shared that were probably meant for one of its own.
func (d Draft) UnknownTools(policies []*engine.Policy) []*v1.Problem {
	l := &linter{Draft: d, steps: maxSteps, offsets: map[*v1.Problem]int{}}
	var agents []*v1.Policy
	for _, p := range policies {
		if p.Source.Agent != engine.Everyone && p.Source.Agent != d.Source.Agent {
			agents = append(agents, p.Source)
		}
	}
	switch {
	case d.Source.Agent == engine.Everyone && len(agents) > 0:
		l.checkMentions(mentionsIn(d.Source).tools, toolNamesOf(agents...))
		l.checkLabels(labelsOf(append(agents, d.Source)...))
		l.checkAgents(agents)
	case d.Source.Agent != engine.Everyone && d.Shared != nil:
		l.checkSharedMentions(toolNamesOf(append(agents, d.Source)...))
		l.checkSharedLabels(labelsOf(append(agents, d.Source, d.Shared.Source)...))
	}
	l.checkComplete()
	return l.finish()
}

// checkComparisons covers the rules of a policy that allows undeclared tools. In any other, loading does.
func (l *linter) checkComparisons() {
	if l.Source.UndeclaredTools == v1.UndeclaredTools_UNDECLARED_TOOLS_ALLOW {
		inLists := func(m mention) bool { return !m.inRule }
		l.checkMentions(slices.DeleteFunc(mentionsIn(l.Source).tools, inLists), toolNamesOf(l.Source))
	}
}

func (l *linter) checkMentions(all []mention, known *toolNames) {
	for _, m := range all {
		if l.matchesAny(m, known) {
			continue
		}
		problem, fix, _ := l.diagnose(m, known)
		switch {
		case problem != "":
			l.remark(CheckUnknownTool, m.at, fmt.Sprintf("%q %s", m.pattern, problem), fix)
		case !known.open && l.steps > 0:
			l.remark(CheckUnknownTool, m.at, fmt.Sprintf("%q matches no tool of any agent", m.pattern), "correct it, or silence this if the tool is yet to come")
		}
	}
}

func (l *linter) checkSharedMentions(known *toolNames) {
	own := toolNamesOf(l.Source)
	seen := map[string]bool{}
	for _, m := range mentionsIn(l.Shared.Source).tools {
		if seen[m.pattern] || l.matchesAny(m, known) {
			continue
		}
		seen[m.pattern] = true
		if problem, fix, meant := l.diagnose(m, own); problem != "" {
			i := slices.IndexFunc(l.Source.Tools, func(t *v1.Tool) bool { return t.Name == meant })
			l.remark(CheckUnknownTool, at{path: fmt.Sprintf("tools[%d].name", i)}, fmt.Sprintf(`in the "*" policy, %q at %s %s`, m.pattern, m.path, problem), fix+" there")
		}
	}
}

// toolNames are those of some agents' tools.
type toolNames struct {
	// declared gives the tool's own name for each name and alias, which all lists in order.
	declared map[string]string
	all      []string
	// open means that some agent allows undeclared tools.
	open bool
}

func toolNamesOf(agents ...*v1.Policy) *toolNames {
	n := &toolNames{declared: map[string]string{}}
	for _, p := range agents {
		n.open = n.open || p.UndeclaredTools == v1.UndeclaredTools_UNDECLARED_TOOLS_ALLOW
		for _, t := range p.Tools {
			n.declared[t.Name] = t.Name
			for _, alias := range t.Aliases {
				if n.declared[alias] == "" {
					n.declared[alias] = t.Name
				}
			}
		}
	}
	n.all = slices.Sorted(maps.Keys(n.declared))
	return n
}

// matchesAny is also true once there are no steps left.
func (l *linter) matchesAny(m mention, known *toolNames) bool {
	namesRead := func(read string) bool { return engine.NamesRead(m.pattern, read) }
	if !m.inRule && slices.ContainsFunc(engine.MCPReads, namesRead) {
		return true
	}
	counts := func(name string) bool { return known.declared[name] == name || known.declared[name] != "" && !m.byName }
	if !policy.IsGlob(m.pattern) {
		return counts(m.pattern)
	}
	return m.pattern == "*" || !l.afford(len(known.all)) ||
		slices.ContainsFunc(known.all, func(name string) bool { return policy.MatchGlob(m.pattern, name) && counts(name) })
}

// diagnose says what is wrong with a mention that matches no tool, if there is one that it was probably meant for.
func (l *linter) diagnose(m mention, known *toolNames) (problem, fix, meant string) {
	if !l.afford(50 * len(known.all)) {
		return "", "", ""
	}
	if i := slices.IndexFunc(known.all, func(name string) bool { return policy.MatchGlob(m.pattern, name) }); i >= 0 {
		meant = known.declared[known.all[i]]
		return "matches only an alias, and here a tool goes by its declared name", fmt.Sprintf("write %q", meant), meant
	}
	spellings := map[string]string{}
	for _, name := range known.all {
		for _, spelt := range spellingsOf(name, m.pattern) {
			spellings[spelt] = known.declared[name]
		}
	}
	nearest := spelling.Nearest(m.pattern, slices.Sorted(maps.Keys(spellings)))
	if nearest == "" {
		return "", "", ""
	}
	meant = spellings[nearest]
	if m.byName && !policy.IsGlob(nearest) {
		nearest = meant
	}
	return "matches no declared tool", fmt.Sprintf("write %q if that is meant", nearest), meant
}

// spellingsOf returns a name, and its globs that have a star where pattern has one: at the start, the end or both.
func spellingsOf(name, pattern string) []string {
	starts, ends := []int{0}, []int{len(name)}
	var before, after string
	if strings.HasPrefix(pattern, "*") {
		before = "*"
		starts = wordEdges(name)
	}
	if strings.HasSuffix(pattern, "*") {
		after = "*"
		ends = wordEdges(name)
	}
	var all []string
	for _, start := range starts {
		for _, end := range ends {
			if start < end && end-start <= len(pattern)+2 {
				all = append(all, before+name[start:end]+after)
			}
		}
	}
	return all
}

func wordEdges(name string) []int {
	edges := []int{0, len(name)}
	for i, r := range name {
		if strings.ContainsRune("_-./:", r) {
			edges = append(edges, i, i+1)
		}
	}
	return edges[:min(len(edges), 16)]
}
