package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	// CEL's keywords, type names and namespaces.
	reservedNames = strings.Fields(`true false null in as break const continue else for function if import let loop
		package namespace return var void while bool bytes double dyn int list map null_type optional_type string type uint
		cel google lists math optional sets strings`)
	// shadowable has the variables that a policy may have a let for, which then takes their place.
	shadowable = []string{"agent", dataVariable, lookupsVariable}
)

func checkLetName(name string) (problem string) {
	if !identifier.MatchString(name) {
		return fmt.Sprintf("%q is not a name that a rule can use: use letters, digits and underscores", name)
	}
	if _, taken := variables[name]; taken && !slices.Contains(shadowable, name) || slices.Contains(reservedNames, name) {
		return fmt.Sprintf("the name %q is built in; choose another", name)
	}
	return ""
}

// checkLets adds what is wrong with each let whatever the tool, so that it is reported at the let
// and not at each of its uses.
func (e *Env) checkLets(names []string, issues map[string][]Issue) {
	c := newChecker(e)
	w := c.newWalk(Tool{})
	w.alone = true
	for _, name := range names {
		w.let(name, origin{})
	}
	for _, site := range c.order {
		if o := c.sites[site]; o.failed && !o.passed {
			e.reported[site] = true
			name := names[slices.IndexFunc(names, func(name string) bool { return e.lets[name] == site.expr })]
			issues[name] = append(issues[name], o.issue)
		}
	}
}
