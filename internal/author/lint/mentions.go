package lint

import (
	"fmt"
	"maps"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/internal/logic"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
)

// A mention is a place where a policy names tools, labels or agents.
type mention struct {
	at
	// pattern is a name or a glob. tool.startsWith("a") counts as the glob a*.
	pattern string
	// inRule tells a comparison from an entry of a list.
	inRule bool
	// byName means that an alias does not match here.
	byName bool
}

// mentionsIn lists those in the parts of a policy that the "*" policy may have.
func mentionsIn(p *v1.Policy) *mentions {
	m := &mentions{tracer: newTracer(p.Let), added: map[addedLet]bool{}}
	for _, name := range slices.Sorted(maps.Keys(p.Let)) {
		m.addRule("let."+name, p.Let[name])
	}
	for _, name := range slices.Sorted(maps.Keys(p.Labels)) {
		m.addRule("labels."+name, p.Labels[name])
	}
	for _, name := range slices.Sorted(maps.Keys(p.Lookups)) {
		m.addRule("lookups."+name+".key", p.Lookups[name].GetKey())
	}
	for i, k := range p.Constraints {
		place := fmt.Sprintf("constraints[%d].", i)
		m.addList(place+"tools", k.Tools, false)
		m.addList(place+"except", k.Except, true)
		m.addRule(place+"when", k.When)
		m.addRule(place+"require", k.Require)
		m.addRule(place+"limit.sum", k.Limit.GetSum())
		m.addRule(place+"limit.per", k.Limit.GetPer())
	}
	m.addOutput(p.Output)
	return m
}

type mentions struct {
	*tracer
	tools, labels, agents []mention
	added                 map[addedLet]bool
}

// An addedLet is one whose texts are in a list of mentions, with the form that they took.
type addedLet struct {
	name, form string
	list       *[]mention
}

func (m *mentions) addOutput(o *v1.Output) {
	m.addList("output.results", o.GetResults(), false)
	for i, g := range o.GetDetect() {
		m.addRule(fmt.Sprintf("output.detect[%d].unless", i), g.Unless)
	}
	for i, g := range o.GetSensitive() {
		m.addList(fmt.Sprintf("output.sensitive[%d].tools", i), g.Tools, false)
		m.addRule(fmt.Sprintf("output.sensitive[%d].unless", i), g.Unless)
	}
	m.addRule("output.citations.unless", o.GetCitations().GetUnless())
	m.addRule("output.false_success.unless", o.GetFalseSuccess().GetUnless())
	for i, claim := range o.GetFalseSuccess().GetClaims() {
		m.addList(fmt.Sprintf("output.false_success.claims[%d].tools", i), claim.Tools, false)
	}
	for i, g := range o.GetWords() {
		m.addRule(fmt.Sprintf("output.words[%d].unless", i), g.Unless)
	}
	for i, g := range o.GetConstraints() {
		m.addRule(fmt.Sprintf("output.constraints[%d].require", i), g.Require)
		m.addRule(fmt.Sprintf("output.constraints[%d].unless", i), g.Unless)
	}
}

func (m *mentions) addList(place string, patterns []string, byName bool) {
	for i, pattern := range patterns {
		m.tools = append(m.tools, mention{at: at{path: fmt.Sprintf("%s[%d]", place, i)}, pattern: pattern, byName: byName})
	}
}

// globOf gives the glob that each method of a text amounts to.
var globOf = map[string]string{"startsWith": "%s*", "endsWith": "*%s", "contains": "*%s*"}

func (m *mentions) addRule(place, source string) {
	if source == "" {
		return
	}
	tree := logic.Parse(source)
	if tree == nil {
		return
	}
	m.walk(tree.Expr(), nil, func(e ast.Expr, bound locals) {
		function := e.AsCall().FunctionName()
		operands := rules.OperandsOf(e)
		isSymmetric := function == operators.Equals || function == operators.NotEquals || function == operators.In
		if len(operands) == 3 && operands[0].AsIdent() == "sets" {
			operands = operands[1:]
			isSymmetric = true
		}
		if len(operands) != 2 {
			return
		}
		form := globOf[function]
		if isSymmetric {
			form = "%s"
		}
		if list := m.listFor(operands[0], bound); list != nil && form != "" {
			m.addTexts(list, place, tree, operands[1], bound, form)
		} else if list := m.listFor(operands[1], bound); list != nil && isSymmetric {
			m.addTexts(list, place, tree, operands[0], bound, form)
		}
	})
}

// addTexts adds a text, or those of a list. One that a let holds is placed in that let.
func (m *mentions) addTexts(list *[]mention, place string, tree *ast.AST, e ast.Expr, bound locals, form string) {
	if source := m.let(e, bound); source != "" {
		key := addedLet{e.AsIdent(), form, list}
		if m.added[key] {
			return
		}
		m.added[key] = true
		if tree := logic.Parse(source); tree != nil {
			m.addTexts(list, "let."+e.AsIdent(), tree, tree.Expr(), nil, form)
		}
		return
	}
	for _, item := range append([]ast.Expr{e}, e.AsList().Elements()...) {
		if text, ok := textOf(item); ok && text != "" {
			span, _ := tree.SourceInfo().GetOffsetRange(item.ID())
			*list = append(*list, mention{at{path: place, offset: int(span.Start)}, fmt.Sprintf(form, text), true, true})
		}
	}
}

// listFor returns the list for the texts that e is compared with, or nil if e holds no names of tools, labels or agents.
func (m *mentions) listFor(e ast.Expr, bound locals) *[]mention {
	switch p := m.pathOf(e, bound); {
	case slices.Equal(p, path{"tool"}), slices.Equal(p, path{"calls", schema.EachItem, "tool"}):
		return &m.tools
	case p.startsWith(path{"session", "labels"}):
		return &m.labels
	case slices.Equal(p, path{"agent"}):
		return &m.agents
	}
	return nil
}
