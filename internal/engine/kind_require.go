package engine

import (
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
)

func init() { declareKind("require", compileRequirement) }

// A requirement is a rule that must hold of each call.
type requirement struct {
	*constraint
	rule *rules.Expr
}

func compileRequirement(e *expressions, path string, k *constraint) kind {
	return &requirement{constraint: k, rule: e.add(path+".require", k.Require, rules.Use{Want: schema.Bool})}
}

func (*requirement) checkKind() v1.CheckKind { return v1.CheckKind_CHECK_KIND_RULE }

func (r *requirement) check(d *decision) error {
	scope := d.scope(r.policy)
	holds, err := scope.Permits(r.rule)
	if err != nil || holds {
		return err
	}
	f := d.fail(r.constraint, v1.Code_CODE_RULE_VIOLATED, "The call breaks the constraint %q.")
	doubt := scope.Doubt()
	f.Path, f.Trail = doubt.Path, doubt.Trail
	forPeople := join(join(f.told, doubt.ForPeople), scope.Advice())
	f.tell(doubt.Sentence)
	f.tell(scope.Advice())
	f.Message, f.forApprover = forPeople, forPeople
	return nil
}
