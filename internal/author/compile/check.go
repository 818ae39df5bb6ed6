package compile

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/lint"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// maxItems bounds the work that one answer can cause.
const maxItems = 64

// check keeps each item of an answer that passes every check, and says what is wrong with the rest.
func (c *compiler) check(ctx context.Context, a answer) *plan {
	p := &plan{compiler: c, words: wordsOf(c.Source.Judge), example: a.AllowedArguments}
	var refused []word
	for _, group := range []struct {
		items []item
		draft func(item, []word) (*v1.Constraint, error)
	}{{a.Rules, p.draftRule}, {a.Totals, p.draftTotal}, {a.Undecidable, p.draftJudged}} {
		for _, it := range group.items[:min(len(group.items), maxItems)] {
			words := p.find(it.Clause)
			if words == nil {
				p.faults = append(p.faults, fmt.Sprintf("%.200q is not in the text; copy each clause exactly", it.Clause))
				continue
			}
			k, err := group.draft(it, words)
			if err == nil {
				err = p.admit(ctx, k, it, words)
			}
			if err != nil {
				p.faults = append(p.faults, fmt.Sprintf("%q: %v", p.quote(words), err))
				refused = append(refused, words...)
			}
		}
	}
	// A clause may have been given to two rules, and then the one that passed is only half of it.
	for i, w := range p.words {
		if slices.ContainsFunc(refused, func(r word) bool { return r.start == w.start }) && !w.judged {
			p.words[i].compiled = false
		}
	}
	for _, run := range p.missing() {
		if !slices.ContainsFunc(refused, func(r word) bool { return r.start == run[0].start }) {
			p.faults = append(p.faults, fmt.Sprintf("no clause holds the words %q", p.quote(run)))
		}
	}
	p.checkFigures()
	slices.Sort(p.faults)
	p.faults = slices.Compact(p.faults)
	return p
}

var parameter = regexp.MustCompile(`args\.\??(\w+)`)

func (p *plan) draftRule(it item, words []word) (*v1.Constraint, error) {
	about := "rule"
	if m := parameter.FindStringSubmatch(it.When + " " + it.Require); m != nil {
		about = strings.Join(spelling.Words(m[1]), "-")
	}
	k := p.inherit(about)
	k.Require = strings.TrimSpace(it.Require)
	k.Message = p.sentenceText(words)
	return k, nil
}

func (p *plan) draftTotal(it item, words []word) (*v1.Constraint, error) {
	k := p.inherit("total")
	k.Limit = &v1.Limit{Sum: it.Sum, Max: it.Max, Per: it.Per}
	k.Message = p.sentenceText(words)
	if it.Sum == "1" {
		k.Limit.Sum = ""
	}
	if it.Window != "" {
		window, ok := policy.ParseDuration(it.Window)
		if !ok {
			return nil, fmt.Errorf(`the window %.40q is not a span such as "24h" or "30d"; leave it empty for one conversation`, it.Window)
		}
		k.Limit.Window = durationpb.New(window)
	}
	return k, nil
}

// draftJudged gives the judge the author's sentence, or the model's if that only leaves out what
// was compiled. A guard may use no number but the sentence's.
func (p *plan) draftJudged(it item, words []word) (*v1.Constraint, error) {
	first, last := words[0].sentence, words[len(words)-1].sentence
	k := p.inherit("judged")
	k.Judge = p.sentenceText(words)
	k.Message = p.Source.Message
	if n := strayNumber(it.When, k.Judge); n != "" {
		return nil, fmt.Errorf("when has the number %s, which the sentence does not", n)
	}
	if isAbridged(wordsOf(it.Text), slices.Concat(p.sentences()[first:last+1]...), words) {
		k.Judge = strings.Join(strings.Fields(it.Text), " ")
	}
	return k, nil
}

// pivots are words whose loss turns the rest of a sentence round.
var pivots = regexp.MustCompile(`^(never|not|no|nor|t|cannot|nothing|unless|except|without|if)$`)

// isAbridged reports whether short is whole with some compiled words left out. It must keep the
// clause, and the opening of the sentence, which in most languages says what is asked or forbidden.
func isAbridged(short, whole, clause []word) bool {
	for i, w := range whole {
		switch inClause := clause[0].start <= w.start && w.start <= clause[len(clause)-1].start; {
		case len(short) > 0 && short[0].text == w.text:
			short = short[1:]
		case w.text != "and" && (!w.compiled || inClause || i == 0 || pivots.MatchString(w.text)):
			return false
		}
	}
	return len(short) == 0
}

// admit narrows k as the item says, and adds it if it loads, can both pass and fire, and lets the model's own example through.
func (p *plan) admit(ctx context.Context, k *v1.Constraint, it item, words []word) error {
	if i := slices.IndexFunc(it.Tools, func(name string) bool { return !p.inScope(name) }); i >= 0 {
		return fmt.Errorf("%.100q is not one of the tools", it.Tools[i])
	}
	if tools := slices.Compact(slices.Sorted(slices.Values(it.Tools))); len(tools) > 0 && len(tools) < len(p.tools) {
		k.Tools = tools
		k.Except = nil
	}
	if when := strings.TrimSpace(it.When); when != "" && when != "true" && when != k.When {
		// Loaded alone first, it cannot close a bracket of the guard that it is joined to.
		guard := k.When
		k.When = when
		if guard != "" {
			if _, problems := p.load(nil, k); len(problems) > 0 {
				return errors.New(problems[0])
			}
			k.When = "(" + guard + ") && (" + when + ")"
		}
	}
	alone, problems := p.load(nil, k)
	if len(problems) > 0 {
		return errors.New(strings.Join(problems, "; "))
	}
	if k.Judge == "" {
		if err := p.checkSense(ctx, alone, k); err != nil {
			return err
		}
	}
	for i := range words {
		if k.Judge == "" {
			words[i].compiled = true
		} else {
			words[i].judged = true
		}
	}
	if !slices.ContainsFunc(p.parts, func(x part) bool {
		return k.Judge != "" && x.Judge == k.Judge && x.When == k.When && slices.Equal(x.Tools, k.Tools)
	}) {
		p.add(k, words, "From %q.")
	}
	return nil
}

func (p *plan) checkSense(ctx context.Context, alone *engine.Policy, k *v1.Constraint) error {
	if remarks := (lint.Draft{Policy: alone}).RuleRemarks(); len(remarks) > 0 {
		return errors.New(remarks[0].Message)
	}
	names := celName.FindAllString(k.When+" "+k.Require, -1)
	if k.Require == "" || k.Require == "false" || slices.ContainsFunc(names, p.readsBeyondArguments) {
		return nil
	}
	for _, t := range covered(alone) {
		result := p.run(ctx, alone, &v1.PolicyTest{Tool: t.Name, Args: p.example})
		for _, f := range result.Findings {
			if f.Code == v1.Code_CODE_RULE_VIOLATED {
				return errors.New("require is false of allowed_arguments; it must be true of the calls that are allowed")
			}
		}
	}
	return nil
}

var celName = regexp.MustCompile(`[A-Za-z_]\w*`)

// readsBeyondArguments reports whether a name in a rule may read what an example does not give.
func (p *plan) readsBeyondArguments(name string) bool {
	switch name {
	case "calls", "messages", "principal", "session", "now", "tainted":
		return true
	}
	return rules.TraitsOf(name).ReadsHistory || p.base.Let[name] != ""
}
