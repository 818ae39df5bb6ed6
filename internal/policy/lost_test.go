package policy

import (
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func TestLostNamesWhatAFileWouldUndo(t *testing.T) {
	const (
		head   = "agent: a\nconstraints:\n"
		limit  = "- {id: cap, limit: {max: 50}}\n"
		lower  = "- {id: cap, limit: {max: 5}}\n"
		inTest = "- {id: cap, limit: {max: 50}, mode: test}\n"
		freeze = "- {id: freeze, require: 'false'}\n"
	)
	parse := func(text string) *v1.Policy {
		if text == "" {
			return nil
		}
		return Parse("", []byte(text))[0].Policy
	}
	for _, c := range []struct{ base, current, next, want string }{
		{head + limit, head + limit, head + freeze, ""},
		{head + limit, head + limit + freeze, head + freeze + lower, ""},
		{head + limit, head + lower, head + "- {id: cap, limit: {max: 5}, message: No.}", ""},
		{"", head + limit, head + limit + freeze, ""},
		{"", "", head + limit, ""},
		{head + limit, head + limit + "permissions: [p]", head + limit + "permissions: [q, p]", ""},
		{head + limit, head + limit + freeze, head + lower, `constraints[freeze] would be removed: {"id":"freeze","require":"false"}`},
		{head + limit + freeze, head + limit, head + limit + freeze, `constraints[freeze] was removed, and would come back: {"id":"freeze","require":"false"}`},
		{head + limit, head + lower, head + limit, `constraints[cap].limit.max would change from "5" to "50"`},
		{head + limit, head + lower, head + freeze, `constraints[cap] would be removed: {"id":"cap","limit":{"max":"5"}}`},
		{head + limit, head + limit + freeze, head + limit + "- {id: freeze, require: 'false', mode: test}", "constraints[freeze].mode would be added: MODE_TEST"},
		{head + limit, head + limit + freeze, head + limit + "- {id: freeze, require: 'false', tools: [t]}", `constraints[freeze].tools[t] would be added: "t"`},
		{head + limit, head + lower, head + "- {id: cap, limit: {max: 5, per: tool}}", `constraints[cap].limit.per would be added: "tool"`},
		{head + inTest, head + limit, head + "- {id: new, limit: {max: 50}, mode: test}", `constraints[cap] would be removed: {"id":"cap","limit":{"max":"50"}}`},
		{head + limit, head + "- {id: cap, limit: {max: 50}, message: No.}", head + "- {id: cap, limit: {max: 5}, message: No.}", ""},
		{head + limit + "mode: test", head + limit, head + limit + "mode: test", "mode was removed, and would come back: MODE_TEST"},
		{head + limit + "roles: {r: [a, b]}", head + limit + "roles: {r: [a]}", head + lower + "roles: {r: [a, b]}", `roles[r].tools[b] was removed, and would come back: "b"`},
		{head + limit, "", head + limit, "the policy was deleted, and would come back"},
	} {
		if got := strings.Join(Lost(parse(c.base), parse(c.current), parse(c.next)), "\n"); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
