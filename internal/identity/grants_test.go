package identity

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNoMixOfGroupsGivesAScopeForAnAgentThatNoneDoes(t *testing.T) {
	scopes, agents, groups := []string{"approve", "audit", "admin"}, []string{"a", "b", "c"}, []string{"x", "y", "z"}
	some := func(t *rapid.T, of []string, least int) []string {
		return append([]string(nil), rapid.SliceOfN(rapid.SampledFrom(of), least, 2).Draw(t, "some")...)
	}
	rapid.Check(t, func(t *rapid.T) {
		var all Grants
		for range rapid.IntRange(0, 4).Draw(t, "grants") {
			all = append(all, Grant{some(t, groups, 1)[0], some(t, scopes, 1), some(t, agents, 0)})
		}
		own, wanted := some(t, groups, 0), some(t, scopes, 1)[:1]
		held, reach := all.For("kim", own, wanted)
		for _, agent := range agents {
			for _, scope := range scopes {
				isGiven := slices.ContainsFunc(all, func(g Grant) bool {
					return slices.Contains(own, g.Group) && g.has(scope) && (g.Agents == nil || slices.Contains(g.Agents, agent))
				})
				has := Grant{Scopes: held}.has(scope) && (reach == nil || slices.Contains(reach, agent))
				if has && !isGiven || scope == wanted[0] && has != isGiven {
					t.Fatalf("%v in %v gets %v for %v", own, all, held, reach)
				}
			}
		}
	})
}

func TestGrantsAsOperatorsWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"CN=Finance,DC=example=approve,audit@a,b": "{CN=Finance,DC=example [approve audit] [a b]} <nil>",
		"person:ci@example.com=audit":             "{person:ci@example.com [audit] []} <nil>",
		"finance":                                 "is not GROUP=SCOPES",
		"finance=aprove":                          "is not a scope",
		"finance=audit@":                          "name each agent",
	} {
		if got := fmt.Sprint(ParseGrant(text, []string{"approve", "audit"})); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", text, got)
		}
	}
	if held, _ := (Grants{{Group: "person:ci", Scopes: []string{"audit"}}}).For("kim", []string{"person:ci"}, nil); held != nil {
		t.Error("a group's name passed for a person's")
	}
}
