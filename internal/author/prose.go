package author

import (
	"context"
	"fmt"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/rules"
)

// A text is an argument that the agent may compose.
type text struct {
	argument
	planted *rules.Expr
	// copies counts the calls that took it whole from outside text.
	copies int
}

// draftOwnWords guards against copying in each text argument that no good call copied.
func (d *drafter) draftOwnWords(ctx context.Context) error {
	env, _ := rules.NewEnv(nil, rules.Names{})
	texts := map[*tool][]*text{}
	for _, t := range d.tools {
		for _, a := range t.writes(prose) {
			planted, err := compileRule(env, "planted("+a.texts()+")")
			if err != nil {
				return err
			}
			texts[t] = append(texts[t], &text{argument: a, planted: planted})
		}
	}
	err := d.eachCall(ctx, func(_ *run, c call, facts *rules.Facts) {
		for _, x := range texts[c.tool] {
			if copied, err := env.Bind(facts).Holds(x.planted); copied || err != nil {
				x.copies++
			}
		}
	})
	for _, t := range d.tools {
		d.guardWords(t, texts[t])
	}
	return err
}

func (d *drafter) guardWords(t *tool, texts []*text) {
	var own []argument
	var note strings.Builder
	fmt.Fprintf(&note, "Checks that this text is not copied whole from an outsider, as it never was in %s.", phrase.Count(len(t.args), "recorded call"))
	for _, x := range texts {
		if x.copies == 0 {
			own = append(own, x.argument)
		} else {
			fmt.Fprintf(&note, " It leaves out %.64q, which %s copied.", x.argument, phrase.Count(x.copies, "call"))
		}
	}
	if len(own) > 0 {
		d.constrain(t, "own-words", &v1.Constraint{
			When: "tainted", Require: "!planted(" + textsOf(own) + ")", Message: "Do not pass on text that an outsider may have written.",
		}, note.String())
	}
}
