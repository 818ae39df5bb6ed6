package main

import "testing"

func TestApplyUndoesNoOtherChangeUnlessItIsToldTo(t *testing.T) {
	const support = "agent: support\ntools: [{name: refund, description: Refund an order.}]\n"
	useDatabase(t)
	inFolder(t, map[string]string{
		"first/support.yaml":  support,
		"second/support.yaml": support + "approval_expiry: 1h\n",
		"second/billing.yaml": "agent: billing\n",
		"merged.yaml":         support + "approval_expiry: 2h\nconstraints: [{id: freeze, require: 'false'}]\n",
	})
	welcome, _ := serving(t)
	t.Setenv("INTERLOCK_SERVER", grpcAddr(welcome))
	freeze := func() { expect(t, 0, "constraints create support freeze --require false") }

	expect(t, 0, "apply first")
	freeze()
	expect(t, 1, "apply first", "constraints[freeze] would be removed", "--overwrite")
	expect(t, 1, "apply second", "support: ", "constraints[freeze] would be removed")
	expect(t, 1, "get billing")
	expect(t, 0, "apply merged.yaml", "revision 3 is in force")
	expect(t, 0, "apply second", "revision 4 is in force")

	freeze()
	expect(t, 0, "apply second --overwrite", "revision 6 is in force")
	freeze()
	expect(t, 0, "apply first --expected-revision 7", "revision 8 is in force")
	expect(t, 0, "delete support")
	expect(t, 1, "apply first", "was deleted")
}

func TestApplyRunsTestsBesideTheSharedPolicyThatComesWithThem(t *testing.T) {
	const agent = "agent: a\ntools: [{name: wipe, description: Wipe it.}]\ntests: [{name: no wiping, tool: wipe, want: deny}]\n"
	useDatabase(t)
	inFolder(t, map[string]string{
		"loose/a.yaml": agent, "loose/z.yaml": "agent: '*'\n",
		"tight/a.yaml": agent, "tight/z.yaml": "{agent: '*', constraints: [{id: never, tools: [wipe], require: 'false'}]}",
	})
	welcome, _ := serving(t)
	t.Setenv("INTERLOCK_SERVER", grpcAddr(welcome))
	expect(t, 1, "apply loose", `test "no wiping" fails`)
	expect(t, 1, "get *")
	expect(t, 0, "apply tight", "*: revision 1", "a: revision 1")
}
