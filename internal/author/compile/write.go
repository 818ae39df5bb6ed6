package compile

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/internal/notes"
	"github.com/interlock-pdp/interlock/internal/author/lint"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
)

const introduction = `A draft for the policy of %q, which has not been changed. A model wrote the rules from this text:
%q
They load, but only you can tell whether they mean the same. The tests show what they do at their edges.`

func (p *plan) write(ctx context.Context) (Draft, error) {
	out := &v1.Policy{Constraints: p.constraints()}
	whole, problems := p.load(p.base.Constraints, out.Constraints...)
	if whole == nil {
		return Draft{}, fmt.Errorf("the draft does not load: %s", problems[0])
	}
	var d Draft
	remarks := lint.Draft{Policy: whole}.RuleRemarks()
	probes := map[string]*probe{}
	for i, x := range p.parts {
		for _, remark := range remarks {
			if remark.Subject == x.Id {
				p.parts[i].note += "\nWarning: " + remark.Message + "."
			}
		}
		if x.Judge != "" {
			d.Judged++
			continue
		}
		d.Rules++
		tests, note := p.testsOf(ctx, whole, x.Constraint, probes)
		out.Tests = append(out.Tests, tests...)
		p.parts[i].note += note
	}
	d.Tests = len(out.Tests)
	policy.Normalize(out)
	var err error
	d.YAML, err = notes.Write(out, func(root *yaml.Node) {
		key, constraints := notes.Entry(root, "constraints")
		key.HeadComment = notes.Comment(fmt.Sprintf(introduction, p.base.Agent, strings.Join(strings.Fields(p.Source.Judge), " ")))
		for i, x := range p.parts {
			constraints.Content[i].Style = 0
			constraints.Content[i].HeadComment = notes.Comment(x.note)
		}
	})
	return d, err
}

// testsOf keeps the calls that k decides. One that goes on to a judge has no verdict to expect, and
// is named in the note instead.
func (p *plan) testsOf(ctx context.Context, whole *engine.Policy, k *v1.Constraint, probes map[string]*probe) (tests []*v1.PolicyTest, note string) {
	tool := p.tools[slices.IndexFunc(p.tools, func(t *v1.Tool) bool { return slices.Contains(whole.Covering(t.Name, nil), k) })]
	if _, tried := probes[tool.Name]; !tried {
		probes[tool.Name] = p.newProbe(ctx, whole, tool)
	}
	if probes[tool.Name] == nil {
		return nil, fmt.Sprintf("\nNo tests: no call to %s was found that passes every rule. Add a test of one to the policy, and compile again.", tool.Name)
	}
	var judged []string
	for _, b := range probes[tool.Name].around(ctx, k) {
		b.Want = b.result.Verdict
		b.Because = dryrun.Causes(b.result.Findings)
		switch {
		case b.result.Status == v1.TestStatus_TEST_STATUS_SKIPPED:
			if passesRules(b.result) {
				judged = append(judged, strings.TrimPrefix(b.Name, k.Id+", "))
			}
		case b.Want == v1.Verdict_VERDICT_ALLOW || slices.Contains(b.Because, k.Id):
			tests = append(tests, b.PolicyTest)
		}
	}
	if len(judged) > 0 {
		note = "\nThese pass the rules and go to the judge: " + strings.Join(judged, "; ") + "."
	}
	if !slices.ContainsFunc(tests, func(t *v1.PolicyTest) bool { return t.Want != v1.Verdict_VERDICT_ALLOW }) {
		note += "\nNo test makes this fire, since no edge of it was found among the arguments. Write one."
	}
	return tests, note
}
