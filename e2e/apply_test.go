package e2e

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/store"
)

const (
	tested       = shop + "tests: [{name: too large, tool: pay, args: {amount: 500}, want: deny}]\n"
	passesItself = tested + "constraints: [{id: cap, tools: [pay], require: args.amount <= 100}]\n"
	failsItself  = tested + "constraints: [{id: cap, tools: [pay], require: args.amount <= 1000}]\n"
)

func (r *replica) freeze() {
	must(r.CreateConstraint(r.ctx, &v1.CreateConstraintRequest{Agent: "shop", Constraint: &v1.Constraint{Id: "freeze", Tools: []string{"look"}, Require: "false"}}))
}

func (r *replica) startWithFile(texts ...string) error {
	var files []catalog.File
	for _, text := range texts {
		doc := policy.Parse("shop.yaml", []byte(text))[0]
		p, _ := engine.Load(doc, engine.DefaultLimits)
		files = append(files, catalog.File{Draft: catalog.Draft{Policy: p, Doc: doc}})
	}
	return r.server.Catalog().ApplyFiles(r.t.Context(), files)
}

func TestAPolicyThatFailsItsOwnTestsIsNotApplied(t *testing.T) {
	t.Parallel()
	r := serve(t, passesItself)
	wantError(t, errOf(r.ApplyPolicy(r.ctx, yaml(failsItself))), codes.InvalidArgument, `test "too large" fails: want deny, got allow`)
	r.want(deny, pay("", 500))

	apply(tested+"constraints: [{id: fair, judge: Pay only small sums.}]", r)
	apply("{agent: '*', constraints: [{id: never, tools: [pay], require: 'false'}]}", r)
	apply(failsItself, r)
	reply := must(r.ApplyPolicy(r.ctx, yaml(shop+"tests: [{name: small, tool: pay, args: {amount: 1}, want: allow}]")))
	wantAll(t, fmt.Sprint(reply.Warnings), "small", "beside the")
}

func TestARollbackOrAnEditGoesThroughAndNamesTheTestsThatFail(t *testing.T) {
	t.Parallel()
	r := serve(t, passesItself)
	for i, warnings := range [][]*v1.Problem{
		must(r.UpdateConstraint(r.ctx, &v1.UpdateConstraintRequest{Agent: "shop", Constraint: &v1.Constraint{Id: "cap", Require: "true"}})).Warnings,
		must(r.CreateConstraint(r.ctx, &v1.CreateConstraintRequest{Agent: "shop", Constraint: &v1.Constraint{Id: "k", Require: "true", Mode: v1.Mode_MODE_TEST}})).Warnings,
		must(r.EnforcePolicy(r.ctx, &v1.EnforcePolicyRequest{Agent: "shop", ConstraintId: "k"})).Warnings,
		must(r.DeleteConstraint(r.ctx, &v1.DeleteConstraintRequest{Agent: "shop", Id: "k"})).Warnings,
		must(r.RollbackPolicy(r.ctx, &v1.RollbackPolicyRequest{Agent: "shop", Revision: 3})).Warnings,
	} {
		if len(warnings) != 1 || warnings[0].Subject != "too large" || !warnings[0].Warning {
			t.Errorf("change %d: got %v", i, warnings)
		}
	}
	r.want(allow, pay("", 500))
	if must(r.ApplyPolicy(r.ctx, yaml(must(r.GetPolicy(r.ctx, &v1.GetPolicyRequest{Agent: "shop"})).Yaml))).Changed {
		t.Error("the policy in force is a change")
	}
}

func TestAServerStartsOnTheStoredPolicyIfItRefusesAFile(t *testing.T) {
	t.Parallel()
	const alert = "\ninterlock_refused_policy_files "
	r := serve(t)
	check(r.startWithFile(passesItself))
	r.freeze()
	check(r.startWithFile(passesItself + "# Only a comment."))
	wantAll(t, r.metrics(), alert+"0")
	for _, refused := range []string{failsItself, passesItself + "prompt: Changed."} {
		check(r.startWithFile(refused))
		wantAll(t, r.metrics(), alert+"1")
		r.want(deny, call("", "look", ""))
		r.want(deny, pay("", 500))
	}

	must(r.applyAll(r.ctx, &v1.ApplyPoliciesRequest{Overwrite: true}, passesItself+"prompt: Changed."))
	wantAll(t, r.metrics(), alert+"0")
	check(r.startWithFile(shop))
	r.want(allow, pay("", 500))

	err := r.startWithFile("{agent: '*', tests: [{name: all is denied, tool: t, want: deny}]}")
	if err == nil || !strings.Contains(err.Error(), "all is denied") {
		t.Errorf(`with no "*" to fall back on: got %v`, err)
	}
}

func TestAConstraintThatMovesBetweenFilesIsNeverInNeither(t *testing.T) {
	t.Parallel()
	const shared, never = "agent: '*'\n", "constraints: [{id: never, tools: [pay], require: 'false'}]\n"
	for edited, files := range map[string][2][]string{
		"*":    {{shared, shop + never}, {shared + never, shop}},
		"shop": {{shared + never, shop}, {shared, shop + never}},
	} {
		r := serve(t)
		check(r.startWithFile(files[0]...))
		must(r.CreateConstraint(r.ctx, &v1.CreateConstraintRequest{Agent: edited, Constraint: &v1.Constraint{Id: "incident", Require: "true"}}))
		check(r.startWithFile(files[1]...))
		r.want(deny, pay("", 1))
		wantAll(t, r.metrics(), "\ninterlock_refused_policy_files 2")
	}
}

func TestAStartPassesOverAFileThatHasBeenApplied(t *testing.T) {
	t.Parallel()
	r := serve(t)
	check(r.startWithFile(shop))
	r.applyFiles(passesItself)
	r.freeze()
	check(r.startWithFile(passesItself))
	r.want(deny, call("", "look", ""))
	wantAll(t, r.metrics(), "\ninterlock_refused_policy_files 0")
}

func TestAStartKeepsAConstraintThatAnotherFileAdded(t *testing.T) {
	t.Parallel()
	r := serve(t)
	check(r.startWithFile(shop))
	r.applyFiles(passesItself)
	check(r.startWithFile(shop + "prompt: Changed."))
	r.want(deny, pay("", 500))
	wantAll(t, r.metrics(), "\ninterlock_refused_policy_files 1")
}

func TestAStoredPolicyWithAPastedCharacterCanStillBeEditedAndRestored(t *testing.T) {
	t.Parallel()
	r := serve(t)
	stored := policy.Parse("", []byte(shop+"constraints: [{id: old, require: \"principal.id != 'e\u200bve'\"}]"))[0].Policy
	check(r.store.AddRevisions(t.Context(), []store.Revision{{Change: &v1.Revision{Agent: "shop", Revision: 1}, Policy: stored}}))
	r.freeze()
	must(r.RollbackPolicy(r.ctx, &v1.RollbackPolicyRequest{Agent: "shop", Revision: 1}))
	r.want(allow, call("", "look", ""))
	pasted := &v1.CreateConstraintRequest{Agent: "shop", Constraint: &v1.Constraint{Id: "new", Require: "principal.id != 'bo\u200bb'"}}
	wantError(t, errOf(r.CreateConstraint(r.ctx, pasted)), codes.InvalidArgument, "U+200B")
}

func TestAChangeToTheSharedPolicyNamesAToolThatNoAgentHas(t *testing.T) {
	t.Parallel()
	r := serve(t, shop)
	applied := must(r.ApplyPolicy(r.ctx, yaml("{agent: '*', constraints: [{id: k, tools: [pya], require: 'false'}]}")))
	wantAll(t, fmt.Sprint(applied.Warnings), "pya")
	created := must(r.CreateConstraint(r.ctx, &v1.CreateConstraintRequest{Agent: "*", Constraint: &v1.Constraint{Id: "l", Tools: []string{"loko"}, Require: "false"}}))
	wantAll(t, fmt.Sprint(created.Warnings), "loko")
}
