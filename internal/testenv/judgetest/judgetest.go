// Package judgetest has scripted judges and models for tests.
package judgetest

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/judge"
)

// Each returns what rule says of each of q's constraints.
func Each(q question.Question, rule func(question.Constraint) *v1.Judgement) (answers []*v1.Judgement) {
	for _, k := range q.Constraints {
		answer := rule(k)
		answer.ConstraintId = k.ID
		answers = append(answers, answer)
	}
	return answers
}

// A Func is a judge that passes every constraint or none.
type Func func(question.Question) (passes bool)

// Ask gives "Scripted." as its rationale.
func (f Func) Ask(_ context.Context, q question.Question) []*v1.Judgement {
	ruling := v1.Ruling_RULING_VIOLATES
	if f(q) {
		ruling = v1.Ruling_RULING_COMPLIES
	}
	return Each(q, func(question.Constraint) *v1.Judgement { return &v1.Judgement{Ruling: ruling, Rationale: "Scripted."} })
}

// A Model gives every constraint of a request one verdict, with no quotes. It counts four bytes as a token.
type Model func(r judge.Request) (verdict string)

// Complete implements judge.Model.
func (m Model) Complete(_ context.Context, r judge.Request) (judge.Reply, error) {
	var schema struct{ Required []string }
	if err := json.Unmarshal(r.Schema, &schema); err != nil {
		return judge.Reply{}, err
	}
	verdict := m(r)
	var rulings []string
	for _, name := range schema.Required {
		rulings = append(rulings, fmt.Sprintf(`%q:{"needs_permission":false,"permission":[],"proof":[],"rationale":"Scripted.","verdict":%q}`, name, verdict))
	}
	text := "{" + strings.Join(rulings, ",") + "}"
	return judge.Reply{Text: text, InputTokens: int64(len(Prompt(r)) / 4), OutputTokens: int64(len(text) / 4)}, nil
}

// Probe finds nothing wrong.
func (Model) Probe(context.Context) error { return nil }

// Prompt returns all that a provider is sent, in the order in which its cache reads it.
func Prompt(r judge.Request) string {
	text := string(r.Schema) + r.System
	for _, turn := range r.Turns() {
		text += turn.Text()
	}
	return text
}
