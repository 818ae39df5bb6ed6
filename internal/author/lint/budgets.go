package lint

import (
	"fmt"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// limitsOf returns the keys that a budget sets. b may be nil.
func limitsOf(b *v1.Budget) (keys []string) {
	message := b.ProtoReflect()
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		if field := fields.Get(i); field.Name() != "route" && message.Has(field) {
			keys = append(keys, string(field.Name()))
		}
	}
	return keys
}

// checkBudgets finds what a session escapes by giving a misspelt route, or none.
func (l *linter) checkBudgets() {
	var byDefault *v1.Budget
	if i := slices.IndexFunc(l.Source.Budgets, func(b *v1.Budget) bool { return b.Route == "" }); i >= 0 {
		byDefault = l.Source.Budgets[i]
	}
	covered := limitsOf(byDefault)
	for i, b := range l.Source.Budgets {
		missing := slices.DeleteFunc(limitsOf(b), func(key string) bool { return slices.Contains(covered, key) })
		if len(missing) == 0 {
			continue
		}
		covered = append(covered, missing...)
		l.remark(unlimitedRoute, at{path: fmt.Sprintf("budgets[%d].route", i), subject: b.Route},
			fmt.Sprintf("the route %q has a budget of %s, and a session with an unknown route, or none, is unlimited", b.Route, strings.Join(missing, " and ")),
			"set the same in a default budget, which has no `route`")
	}
}

// checkWindows finds a count for each order or customer that a new session would start again.
func (l *linter) checkWindows() {
	for i, k := range l.Source.Constraints {
		if k.Limit.GetPer() == "" || k.Limit.Window != nil || k.Limit.Per == "tool" {
			continue
		}
		l.remark(perSession, at{path: fmt.Sprintf("constraints[%d].limit.per", i)},
			fmt.Sprintf("constraint %q has no window, so its count for each %.80s starts again in every session", k.Id, k.Limit.Per),
			"add `window: forever`, or a span such as `window: 30d`")
	}
}
