package rules

import (
	"cmp"
	"fmt"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A past call to GROUP.TOOL, which the policy does not know by that name, may be one to its TOOL or to
// another tool. To take it for TOOL would let any server's "verify" pass a rule, and to take it for another
// would let "pay" run twice. So a rule that reads calls runs for each way to take them, and must pass in all.

// A guess is that the calls to a name in the history were to a tool of the policy.
type guess struct {
	called, tool string
	// named means that the rule names the tool, or is about a call to it.
	named bool
}

func (g guess) advice() string {
	return fmt.Sprintf("If %.128q in the history is the tool %.128q, the policy must list it among that tool's aliases", g.called, g.tool)
}

// Advice returns a sentence on the alias for want of which a rule since Begin may have failed, or "".
func (s *Scope) Advice() string {
	if s.advice == "" {
		return ""
	}
	return s.advice + "."
}

// maxGuessedTools bounds the runs of one rule, which double with each tool.
const maxGuessedTools = 5

// underGuesses takes an expression's value with no guess made, and returns its value with any.
func (s *Scope) underGuesses(x *Expr, value, final ref.Val) (ref.Val, error) {
	sets := byTool(s.guesses(x, mentions.readsCalls))
	if len(sets) > maxGuessedTools {
		return nil, fmt.Errorf("too many past calls may be to other tools. %s", sets[0][0].advice())
	}
	for choice := 1; choice < 1<<len(sets); choice++ {
		var made []guess
		for i, set := range sets {
			if choice&(1<<i) != 0 {
				made = append(made, set...)
			}
		}
		guessing := &Scope{env: s.env, facts: s.facts, search: s.search, guessedCalls: s.facts.Past.callListWith(made)}
		other, err := guessing.underPaths(x, final)
		s.search = guessing.search
		switch {
		case err != nil:
			return nil, fmt.Errorf("%w. %s", err, made[0].advice())
		case final != nil && other == final:
			s.advice = made[0].advice()
			return final, nil
		case value.Equal(other) != types.True:
			return nil, fmt.Errorf("it depends on which tool a past call was to. %s", made[0].advice())
		}
	}
	return value, nil
}

// byTool gives a set of guesses for each tool that the rule names, and one for all the others.
func byTool(guesses []guess) (sets [][]guess) {
	places := map[string]int{}
	for _, g := range guesses {
		key := ""
		if g.named {
			key = g.tool
		}
		if _, known := places[key]; !known {
			places[key] = len(sets)
			sets = append(sets, nil)
		}
		sets[places[key]] = append(sets[places[key]], g)
	}
	return sets
}

// adviceOn returns the alias that an expression may have failed for want of, or "".
func (s *Scope) adviceOn(x *Expr) string {
	for _, g := range s.guesses(x, mentions.readsCalls) {
		if g.named {
			return g.advice()
		}
	}
	for _, g := range s.guesses(x, mentions.readsTrustedFields) {
		if tool := s.facts.Past.declaration(g.tool); len(tool.Trusted) > 0 || tool.Returns != v1.Returns_RETURNS_UNSPECIFIED {
			return g.advice()
		}
	}
	return ""
}

// guesses returns those that bear on an expression, if it reads what they would change.
func (s *Scope) guesses(x *Expr, reads func(mentions) bool) (guesses []guess) {
	if !s.readHistory && s.doubted.Sought == "" || len(s.facts.Past.unknownNames()) == 0 {
		return nil
	}
	past := s.facts.Past
	m := s.env.mentionsIn(x)
	if !reads(m) {
		return nil
	}
	isNamed := func(name string) bool {
		tool := past.declaration(name).Name
		return m.texts[tool] || tool == s.facts.Tool
	}
	for _, called := range past.unknownNames() {
		if m.texts[called] { // The rule knows it as a tool of its own.
			continue
		}
		names := transcript.OwnNames(called)
		if i := slices.IndexFunc(names, isNamed); i >= 0 {
			guesses = append(guesses, guess{called, past.declaration(names[i]).Name, true})
		} else if i := slices.IndexFunc(names, past.Declares); i >= 0 {
			guesses = append(guesses, guess{called, past.declaration(names[i]).Name, false})
		}
	}
	return guesses
}

// unknownNames returns each name of the form GROUP.TOOL in the history that the policy does not declare.
func (p *Past) unknownNames() []string {
	for ; p.Declares != nil && p.namesSeen < len(p.history.Calls); p.namesSeen++ {
		name := p.history.Calls[p.namesSeen].Proposal.Tool
		if p.isUnknown[name] || transcript.OwnNames(name) == nil || p.Declares(name) {
			continue
		}
		if p.isUnknown == nil {
			p.isUnknown = map[string]bool{}
		}
		p.isUnknown[name] = true
		p.unknown = append(p.unknown, name)
	}
	return p.unknown
}

// callListWith is callList with some guesses made. It is never nil.
func (p *Past) callListWith(guesses []guess) []any {
	tools := map[string]string{}
	for _, g := range guesses {
		tools[g.called] = g.tool
	}
	calls := []any{}
	for _, call := range p.history.Calls {
		if call.Result >= 0 {
			calls = append(calls, p.pastCall(call, cmp.Or(tools[call.Proposal.Tool], call.Proposal.Tool)))
		}
	}
	return calls
}
