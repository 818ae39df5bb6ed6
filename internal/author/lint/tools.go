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

// A tool is a declared one, or a stand-in for the undeclared tools that a name or glob covers.
type tool struct {
	*v1.Tool
	// path is empty for a stand-in.
	path        string
	constraints []*v1.Constraint
	// barred says why no session can call the tool, if none can.
	barred string
	shell  bool
	// firstWord is that of its name, and firstIdea what that word means.
	firstWord, firstIdea string
	// verb is what the name says that the tool does, and nouns are the name's other ideas.
	verb  string
	nouns []string
	// about holds the ideas of its names and description, and terms those of its schema too.
	about, terms ideas
}

func (l *linter) isOpen() bool {
	return l.Source.Agent == engine.Everyone || l.Source.UndeclaredTools == v1.UndeclaredTools_UNDECLARED_TOOLS_ALLOW
}

func (l *linter) readTools() {
	held := setOf(l.Source.Permissions...)
	l.verbs = map[string]int{}
	for i, source := range l.Source.Tools {
		t := &tool{Tool: source, path: fmt.Sprintf("tools[%d]", i), barred: l.whyBarred(source, held)}
		t.verb, t.nouns = readName(t.Name)
		t.firstWord = append(spelling.Words(t.Name), "")[0]
		t.shell = isShell(t.Name)
		t.firstIdea = idea(t.firstWord)
		l.verbs[t.verb]++
		t.about = ideasOf(strings.Join(spelling.Words(t.Name+" "+strings.Join(t.Aliases, " ")), " ") + " " + t.Description)
		t.terms = ideasOf(strings.Join(spelling.Words(t.Parameters), " ") + " " + t.Server.GetDescription())
		maps.Copy(t.terms, t.about)
		l.tools = append(l.tools, t)
	}
	if l.isOpen() {
		l.addStandIns()
	}
	general := 0
	for _, k := range l.allConstraints() {
		if len(k.Tools) == 0 || slices.ContainsFunc(k.Tools, policy.IsGlob) {
			general += 1 + len(k.Tools) + len(k.Except)
		}
	}
	l.covered = map[*v1.Constraint][]*tool{}
	for _, t := range l.tools {
		if !l.afford(4 * general) {
			return
		}
		t.constraints = l.Covering(t.Name, l.Shared)
		for _, k := range t.constraints {
			l.covered[k] = append(l.covered[k], t)
		}
	}
}

// allConstraints returns the draft's constraints, and then those of the shared policy.
func (l *linter) allConstraints() []*v1.Constraint {
	return slices.Concat(l.Source.Constraints, l.sharedSource().GetConstraints())
}

func (l *linter) sharedSource() *v1.Policy {
	if l.Shared == nil {
		return nil
	}
	return l.Shared.Source
}

// addStandIns takes each name and glob for a tool of that name. A glob matches itself and is matched
// by any wider one, so a stand-in meets the constraints that all of its tools meet.
func (l *linter) addStandIns() {
	names := setOf("*")
	for _, t := range l.tools {
		for _, name := range append([]string{t.Name}, t.Aliases...) {
			names[name] = false
		}
	}
	for _, k := range l.allConstraints() {
		for _, name := range slices.Concat(k.Tools, k.Except) {
			if _, known := names[name]; !known {
				names[name] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if names[name] {
			l.tools = append(l.tools, &tool{Tool: &v1.Tool{Name: name}})
		}
	}
}

func (l *linter) declared() []*tool { return l.tools[:len(l.Source.Tools)] }

// toolsThat returns the declared tools that fit.
func (l *linter) toolsThat(fit func(*tool) bool) (tools []*tool) {
	for _, t := range l.declared() {
		if fit(t) {
			tools = append(tools, t)
		}
	}
	return tools
}

func (l *linter) whyBarred(t *v1.Tool, held map[string]bool) string {
	for _, need := range t.Needs {
		if !held[need] {
			return fmt.Sprintf("needs the permission %q, which the agent does not hold", need)
		}
	}
	for _, role := range l.Source.Roles {
		for _, glob := range role.GetTools() {
			if !l.afford(1) || policy.MatchGlob(glob, t.Name) || slices.ContainsFunc(t.Aliases, func(alias string) bool { return policy.MatchGlob(glob, alias) }) {
				return ""
			}
		}
	}
	if len(l.Source.Roles) > 0 {
		return "is in no role"
	}
	return ""
}

func (l *linter) checkPermissions() {
	needed := map[string]bool{}
	held := setOf(l.Source.Permissions...)
	var lacking []string
	for _, t := range l.tools {
		for _, need := range t.Needs {
			if !needed[need] && !held[need] {
				lacking = append(lacking, need)
			}
			needed[need] = true
		}
	}
	for i, permission := range l.Source.Permissions {
		if needed[permission] {
			continue
		}
		fix := "remove it, or list it under `needs` of the tools that use it"
		if l.afford(len(permission) * len(lacking)) {
			if meant := spelling.Nearest(permission, lacking); meant != "" {
				fix = fmt.Sprintf("write %q, which a tool needs", meant)
			}
		}
		l.remark(unusedPermission, at{path: fmt.Sprintf("permissions[%d]", i), subject: permission}, fmt.Sprintf("no tool needs the permission %q", permission), fix)
	}
}

func setOf(items ...string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
