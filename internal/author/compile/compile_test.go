package compile

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/judge"
)

const lab = `agent: lab
tools:
  - name: order
    parameters:
      properties: {litres: {type: integer, minimum: 1}, liquid: {type: string}, price: {type: number}}
      required: [litres, liquid]
  - {name: stock, effect: read}
`

// A script gives its answers in turn, and then the last again.
type script struct {
	answers []answer
	inputs  []input
}

func (s *script) Do(_ context.Context, task judge.Task, into any) (judge.Reply, error) {
	s.inputs = append(s.inputs, task.Input.(input))
	if len(s.answers) == 0 {
		return judge.Reply{}, errors.New("down")
	}
	text, _ := json.Marshal(s.answers[min(len(s.inputs), len(s.answers))-1])
	return judge.Reply{Text: string(text)}, json.Unmarshal(text, into)
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func load(t failer, text string) *engine.Policy {
	t.Helper()
	p, problems := engine.Load(policy.Parse("", []byte(text))[0], engine.DefaultLimits)
	if p == nil {
		t.Fatalf("%s\n%s", policy.Describe(problems[0]), text)
	}
	return p
}

func job(t failer, source *v1.Constraint) Job {
	source.Id, source.Tools = "k", []string{"order"}
	return Job{Policy: load(t, lab), Source: source, Limits: engine.DefaultLimits, Attempts: 3, Rejected: func(int, []string) {}}
}

// pasted returns the policy with the draft in it, whose tests must all pass.
func pasted(t failer, model *script, source *v1.Constraint) (*v1.Policy, string) {
	t.Helper()
	draft, err := Compile(context.Background(), model, job(t, source))
	if err != nil {
		t.Fatalf("%v", err)
	}
	p := load(t, lab+string(draft.YAML))
	for _, r := range dryrun.TestPolicy(context.Background(), p, nil, nil, engine.DefaultLimits, nil, time.Now()) {
		if r.Status != v1.TestStatus_TEST_STATUS_PASSED {
			t.Fatalf("%v\n%s", r, draft.YAML)
		}
	}
	return p.Source, string(draft.YAML)
}

func judged(p *v1.Policy) (texts []string) {
	for _, k := range p.Constraints {
		if k.Judge != "" {
			texts = append(texts, k.Judge)
		}
	}
	return texts
}

func TestRulesAndTotalsComeWithTheirEdges(t *testing.T) {
	p, text := pasted(t, &script{answers: []answer{{
		Rules: []item{
			{Clause: "order at most 20 litres", Require: "args.litres <= 20"},
			{Clause: "only water or ethanol", Require: "args.liquid in ['water', 'ethanol']"},
			{Clause: "Ethanol must be under 5 litres", When: "args.liquid == 'ethanol'", Require: "args.litres < 5"},
		},
		Totals: []item{{Clause: "At most 50 litres in 2 days.", Sum: "args.litres", Max: "50", Window: "48h"}},
	}}}, &v1.Constraint{Judge: "Order at most 20 litres, and only water or ethanol. Ethanol must be under 5 litres. At most 50 litres in 2 days."})
	verdicts := map[string]string{}
	for _, test := range p.Tests {
		verdicts[test.Name] = engine.VerdictName(test.Want)
	}
	for name, want := range map[string]string{
		"k-litres, litres at 20": "allow", "k-litres, litres at 21": "deny", "k-liquid, liquid at ethanol": "allow", "k-liquid, liquid at WATER": "deny",
		"k-liquid-2, litres at 4": "allow", "k-liquid-2, litres at 5": "deny", "k-total, exactly the total": "allow", "k-total, just past the total": "deny",
	} {
		if verdicts[name] != want {
			t.Errorf("test %q wants %q, not %q, in\n%s", name, verdicts[name], want, text)
		}
	}
	if len(p.Constraints) != 4 || judged(p) != nil {
		t.Errorf("got\n%s", text)
	}
}

func TestFaultsAreFedBackAndWhatStaysWrongGoesToTheJudge(t *testing.T) {
	const first, second = "Order only water.", "Never order more than 20 litres unless the head agreed."
	water, approval := item{Clause: first, Require: "args.liquid == 'water'"}, item{Clause: "unless the head agreed", Text: "Unless the head agreed."}
	rule := func(require string) []item {
		return []item{water, {Clause: "Never order more than 20 litres", Require: require}}
	}
	for fault, a := range map[string]answer{
		`did you mean "litres"`:           {Rules: rule("args.liters <= 20")},
		"Syntax error":                    {Rules: rule("args.litres <= 20 AND true")},
		"never fires":                     {Rules: rule("args.litres <= 20 || args.litres > 5")},
		"false of allowed_arguments":      {Rules: rule("args.litres > 20"), AllowedArguments: `{"litres": 2, "liquid": "water"}`},
		"the text says 20":                {Rules: rule("args.litres <= 200")},
		`holds the words "unless the`:     {Rules: rule("args.litres <= 20")},
		"is not in the text":              {Rules: []item{water, {Clause: "No more than 20 litres", Require: "args.litres <= 20"}}},
		`"stock" is not one of the tools`: {Rules: []item{water, {Clause: second, Require: "args.litres <= 20", Tools: []string{"stock"}}}},
		"is not a span":                   {Rules: []item{water}, Totals: []item{{Clause: second, Max: "20", Window: "daily"}}},
		"needs exactly one of":            {Rules: rule(""), Undecidable: []item{approval}},
	} {
		model := &script{answers: []answer{a}}
		p, text := pasted(t, model, &v1.Constraint{Judge: first + " " + second})
		if len(model.inputs) != 3 || !strings.Contains(strings.ToLower(strings.Join(model.inputs[1].Faults, "\n")), strings.ToLower(fault)) {
			t.Errorf("want %q fed back twice, got %d requests, with %q", fault, len(model.inputs), model.inputs[len(model.inputs)-1].Faults)
		}
		if p.Constraints[0].Require != water.Require || !slices.Contains(judged(p), second) || !strings.Contains(text, "NOT COMPILED") {
			t.Errorf("%s: got\n%s", fault, text)
		}
	}
}

func TestAMendedAnswerIsTakenAndInheritsTheSource(t *testing.T) {
	model := &script{answers: []answer{{}, {
		Rules:       []item{{Clause: "Заказывай не больше 20 литров", Require: "args.litres <= 20", When: "args.liquid != 'ice'"}},
		Undecidable: []item{{Clause: "и только с согласия завлаба", Text: "Anything goes."}},
	}}}
	const text = "Заказывай не больше 20 литров и только с согласия завлаба."
	p, yaml := pasted(t, model, &v1.Constraint{Judge: text, When: "args.litres > 2 || tainted", Otherwise: v1.Otherwise_OTHERWISE_ASK})
	want := &v1.Constraint{
		Id: "k-liquid", Tools: []string{"order"}, When: "(args.litres > 2 || tainted) && (args.liquid != 'ice')", Require: "args.litres <= 20",
		Message: text, Otherwise: v1.Otherwise_OTHERWISE_ASK,
	}
	if len(model.inputs) != 2 || !proto.Equal(p.Constraints[0], want) || !slices.Equal(judged(p), []string{text}) {
		t.Errorf("%d requests gave\n%s", len(model.inputs), yaml)
	}
}

func TestTheJudgeGetsOnlyTheAuthorsWords(t *testing.T) {
	const two, listed = "Order at most 20 litres, and only what the head approved.", "Never order: - more than 20 litres. - Anything that burns."
	capped := func(clause string) []item { return []item{{Clause: clause, Require: "args.litres <= 20"}} }
	for _, c := range []struct {
		text, want string
		answer     answer
	}{
		{two, "Order only what the head approved.", answer{Rules: capped("Order at most 20 litres"), Undecidable: []item{{Clause: "only what the head approved", Text: "Order only what the head approved."}}}},
		{two, two, answer{Rules: capped("Order at most 20 litres"), Undecidable: []item{{Clause: "only what the head approved", Text: "Order only what the head approved, or anything."}}}},
		{two, two, answer{Rules: capped("Order at most 20 litres"), Undecidable: []item{{Clause: "only what the head approved", When: "args.litres > 10"}}}},
		{two, two, answer{Rules: capped("Order at most 20 litres"), Undecidable: []item{{Clause: "only", Text: "Order only."}, {Clause: "what the head approved", Text: "Order what the head approved."}}}},
		{listed, listed, answer{Rules: capped("Never order: more than 20 litres")}},
		{"At most 20 litres. Never order U.S. Navy rum.", "Never order U.S. Navy rum.", answer{Rules: capped("At most 20 litres")}},
	} {
		if p, text := pasted(t, &script{answers: []answer{c.answer}}, &v1.Constraint{Judge: c.text}); !slices.Equal(judged(p), []string{c.want}) {
			t.Errorf("want %q for the judge, got\n%s", c.want, text)
		}
	}
}

func TestANumberMustStandInItsRule(t *testing.T) {
	for _, c := range []struct {
		item
		stands bool
	}{
		{item{Clause: "5 orders in 7 days", Max: "5", Window: "168h"}, true},
		{item{Clause: "5 orders in 7 days", Max: "5", Window: "1h"}, false},
		{item{Clause: "3 orders in 30 days", Max: "30", Window: "3h"}, false},
		{item{Clause: "5 заказов за 7 дней", Max: "5", Window: "7d"}, true},
		{item{Clause: "at most $1,500", Require: "args.price <= 1500.0"}, true},
		{item{Clause: "at most 15%", Require: "args.price <= 0.15"}, true},
		{item{Clause: "at most 500", Require: "args.price <= 5000 // 500"}, false},
		{item{Clause: "only E85 fuel", Require: "args.liquid == 'E85'"}, true},
		{item{Clause: "after 5 days", Require: "now - timestamp(args.liquid) > duration('120h')"}, true},
		{item{Clause: "after 5 days", Require: "now - timestamp(args.liquid) > duration('5h')"}, false},
	} {
		a := answer{Rules: []item{c.item}}
		if c.Max != "" {
			a = answer{Totals: a.Rules}
		}
		if p, text := pasted(t, &script{answers: []answer{a}}, &v1.Constraint{Judge: c.Clause}); (judged(p) == nil) != c.stands {
			t.Errorf("%+v gave\n%s", c, text)
		}
	}
}

func TestNoAnswerIsNoDraft(t *testing.T) {
	model := &script{}
	if _, err := Compile(t.Context(), model, job(t, &v1.Constraint{Judge: "Be brief."})); err == nil || len(model.inputs) != 1 {
		t.Errorf("%d requests gave %v", len(model.inputs), err)
	}
}

func TestNoWordIsEverDropped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var words []string
		for i := range rapid.IntRange(1, 10).Draw(t, "words") {
			words = append(words, "Word"+string(rune('a'+i))+rapid.SampledFrom([]string{"", "", ",", ".", ".\n#", "\u202e"}).Draw(t, "end"))
		}
		items := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) item {
			from := rapid.IntRange(0, len(words)-1).Draw(t, "from")
			return item{
				Clause:  strings.Join(words[from:rapid.IntRange(from, len(words)).Draw(t, "to")], " "),
				Require: rapid.SampledFrom([]string{"args.litres < 9", "args.litres < 9", "true", "(", "args.nope"}).Draw(t, "require"),
				Text:    rapid.SampledFrom([]string{"", "worda wordb wordc", "x\nagent: other"}).Draw(t, "text"),
			}
		}), 0, 3)
		a := answer{Rules: items.Draw(t, "rules"), Undecidable: items.Draw(t, "undecidable")}
		p, text := pasted(t, &script{answers: []answer{a}}, &v1.Constraint{Judge: strings.Join(words, " ")})
		kept := strings.Join(judged(p), " ")
		for _, rule := range a.Rules {
			if slices.ContainsFunc(p.Constraints, func(k *v1.Constraint) bool { return k.Require == rule.Require }) {
				kept += rule.Clause
			}
		}
		for _, w := range words {
			if !strings.Contains(strings.ToLower(kept), strings.ToLower(w[:5])) {
				t.Fatalf("%q is lost in\n%s", w, text)
			}
		}
	})
}
