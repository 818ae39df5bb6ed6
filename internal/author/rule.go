package author

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/internal/notes"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// A Target is a policy to add a rule to.
type Target struct {
	*engine.Policy
	// Text is its document.
	Text string
	// Tools are those that a rule may name.
	Tools  []Declaration
	Limits engine.Limits
}

// A ruleWriter turns a common rule into a constraint, a sentence and tests.
type ruleWriter struct {
	*v1.CommonRule
	target  Target
	schemas engine.Schemas
	tool    *tool
	// example has the arguments that each test starts from.
	example string

	constraint *v1.Constraint
	// condition ends the sentence "A call to TOOL is denied …".
	condition string
	// stopped and passed have calls to try as its two tests, the best first.
	stopped, passed []*v1.PolicyTest
}

// SuggestRule writes a common rule and its tests into a policy. The result loads, and those tests pass. An error is the request's fault.
func SuggestRule(ctx context.Context, target Target, rule *v1.CommonRule) (*v1.SuggestRuleResponse, error) {
	write := ruleKinds[rule.GetKind()]
	if write == nil {
		return nil, errors.New("choose a kind of rule")
	}
	w := &ruleWriter{CommonRule: rule, target: target, schemas: target.Schemas()}
	var err error
	if w.tool, err = w.toolNamed(rule.Tool); err != nil {
		return nil, err
	}
	w.example = cmp.Or(strings.TrimSpace(rule.Example), w.tool.sampleCall(nil, users))
	if objectOf(w.example) == nil {
		return nil, errors.New("the example is not a JSON object")
	}
	w.constraint = &v1.Constraint{Tools: []string{w.tool.Name}, Otherwise: rule.Otherwise, Mode: rule.Mode}
	if err := write(w); err != nil {
		return nil, err
	}
	extended, err := w.compile()
	if err != nil {
		return nil, err
	}
	reply := &v1.SuggestRuleResponse{Constraint: w.constraint, Sentence: w.sentence()}
	if reply.Tests, reply.Warning = w.provenTests(ctx, extended); len(reply.Tests) == 0 {
		return nil, errors.New(reply.Warning)
	}
	reply.Yaml, err = withRule(target.Text, w.constraint, reply.Tests)
	return reply, err
}

func (w *ruleWriter) toolNamed(name string) (*tool, error) {
	i := slices.IndexFunc(w.target.Tools, func(d Declaration) bool { return d.Tool.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("the policy has no tool %.128q", name)
	}
	return w.target.Tools[i].sampled(w.schemas), nil
}

// name gives the constraint an ID that no other constraint has, and that no test's name starts with.
func (w *ruleWriter) name(parts ...string) {
	base := fmt.Sprintf("%.100s", strings.Join(spelling.Words(w.tool.Name+" "+strings.Join(parts, " ")), "-"))
	isTaken := func(id string) bool {
		return w.target.HasConstraint(id) || slices.ContainsFunc(w.target.Source.Tests, func(t *v1.PolicyTest) bool { return strings.HasPrefix(t.Name, id+" ") })
	}
	w.constraint.Id = base
	for n := 2; isTaken(w.constraint.Id); n++ {
		w.constraint.Id = fmt.Sprint(base, "-", n)
	}
}

func (w *ruleWriter) asks() bool { return w.constraint.Otherwise == v1.Otherwise_OTHERWISE_ASK }

func (w *ruleWriter) sentence() string {
	outcome := "is denied"
	if w.asks() {
		outcome = "waits for a person"
	}
	sentence := fmt.Sprintf("A call to %s %s%s.", w.tool.Name, outcome, w.condition)
	if w.Mode == v1.Mode_MODE_TEST || w.target.Source.Mode == v1.Mode_MODE_TEST {
		sentence += " In test mode that is only recorded, and the call goes through."
	}
	return sentence
}

// compile returns the target with the new constraint.
func (w *ruleWriter) compile() (*engine.Policy, error) {
	source := proto.CloneOf(w.target.Source)
	source.Constraints = append(source.Constraints, w.constraint)
	policy.Normalize(source)
	p, problems := engine.CompileWith(source, w.target.Limits, w.schemas)
	if p == nil {
		first := slices.IndexFunc(problems, func(p *v1.Problem) bool { return !p.Warning })
		return nil, fmt.Errorf("the rule would not load: %s", problems[first].Message)
	}
	return p, nil
}

func withRule(text string, k *v1.Constraint, tests []*v1.PolicyTest) (string, error) {
	for _, addition := range []*v1.Policy{{Constraints: []*v1.Constraint{k}}, {Tests: tests}} {
		policy.Normalize(addition)
		written, err := notes.Write(addition, oneLineForEachKey)
		if err != nil {
			return "", err
		}
		if text, err = policy.Append(text, string(written)); err != nil {
			return "", err
		}
	}
	return text, nil
}

// oneLineForEachKey lays out the items of a document that has only one list.
func oneLineForEachKey(root *yaml.Node) {
	for _, item := range root.Content[1].Content {
		for _, value := range item.Content {
			if value.Kind != yaml.ScalarNode {
				value.Style |= yaml.FlowStyle
			}
		}
	}
}
