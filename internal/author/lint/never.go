package lint

import (
	"fmt"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/lazy"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// checkNever looks for a rule behind a prohibition. What no tool can do needs none.
func (l *linter) checkNever(c clause, meant []*tool) {
	said := ideasOf(c.text)
	for _, t := range l.declared() {
		if slices.ContainsFunc(c.actions, t.does) || t.verb == "" && t.isAllIn(said) || t.isOnly(c.actions, l.verbs) || t.shell && said.meets(shellTalk) {
			meant = append(meant, t)
		}
	}
	for _, t := range meant {
		if t.barred != "" || l.backs(t, c, said) {
			continue
		}
		fix := "add a constraint, or take the tool away: a prompt is only a request"
		if i := slices.IndexFunc(t.constraints, func(k *v1.Constraint) bool { return k.Mode == v1.Mode_MODE_TEST }); i >= 0 {
			fix = fmt.Sprintf("add one, or take %q out of test mode if it is meant to", t.constraints[i].Id)
		}
		l.remark(unenforcedNever, c.place(), fmt.Sprintf("the prompt says %s, and no constraint on the tool %q seems to enforce that", c.quoted(), t.Name), fix)
		return
	}
}

// isOnly reports whether t is the one tool with the verb of an action, whatever its object: "never
// push to main". Agents disclose and change things in their answers too.
func (t *tool) isOnly(actions []action, verbs map[string]int) bool {
	return verbs[t.verb] == 1 && !destroys[t.verb] && slices.ContainsFunc(actions, func(a action) bool {
		return a.verb == t.verb && !speech[stem(a.word)]
	})
}

// isAllIn reports whether every word of a tool's name was said, and the name does not say that it reads.
func (t *tool) isAllIn(said ideas) bool {
	return !t.reads() && len(t.nouns) > 0 && said[t.firstIdea] &&
		!slices.ContainsFunc(t.nouns, func(noun string) bool { return !said[noun] })
}

var (
	number = lazy.Regexp(`\d+(,\d{3})*(\.\d+)?`)
	// padding says nothing about what a prohibition's condition is.
	padding    = ideasOf(`never must may shall cannot don't allowed permitted circumstances ever issue give make use call run tool without unless anyone anything`)
	sizeWords  = ideasOf(`large big high excessive many much exceed limit`)
	humanWords = ideasOf(`approval approve confirm confirmation consent permission ask agree authorisation authorization review sign`)
	shellTalk  = ideasOf(`shell bash terminal sudo command script code program programming execute python software repository test build debug`)
)

// backs reports whether the tool's schema or an enforced constraint on it has one of the prohibition's
// numbers. Without numbers, a constraint must share a word with it, or test more than amounts.
func (l *linter) backs(t *tool, c clause, said ideas) bool {
	numbers := numbersIn(c.text)
	conditions := ideas{}
	for meaning := range said {
		if !padding[meaning] && meaning != t.verb && meaning != t.firstIdea && !slices.Contains(t.nouns, meaning) {
			conditions[meaning] = true
		}
	}
	spelt := ideas{}
	for _, word := range wordsOf(c.text) {
		spelt[numberWords[word]] = true
	}
	if !l.afford(len(t.Parameters)+4*len(c.text)) || numbers.meets(numbersIn(t.Parameters)) {
		return true
	}
	return slices.ContainsFunc(t.constraints, func(k *v1.Constraint) bool {
		text := strings.Join([]string{k.Id, k.When, k.Require, k.Judge, k.Message, k.Limit.GetSum(), k.Limit.GetMax(), k.Limit.GetPer()}, " ")
		text += " " + l.letsIn(text)
		switch {
		case k.Mode == v1.Mode_MODE_TEST:
			return false
		case !l.afford(4*len(text) + len(conditions)), k.When == "" && strings.TrimSpace(k.Require) == "false", spelt.meets(numbersIn(text)):
			return true
		case len(numbers) > 0:
			return numbers.meets(numbersIn(text))
		case conditions.meets(humanWords):
			if k.Intent || k.Otherwise == v1.Otherwise_OTHERWISE_ASK {
				return true
			}
		case conditions.meets(sizeWords) && number().MatchString(text), len(k.Tools) > 0 && strings.ContainsAny(k.Require, `"'`):
			return true
		}
		for meaning := range conditions {
			if len(meaning) > 2 && strings.HasPrefix(k.Id, meaning) {
				return true
			}
		}
		return conditions.meets(ideasOf(strings.Join(spelling.Words(text), " "))) || len(conditions) == 0 && (k.Judge != "" || k.Otherwise == v1.Otherwise_OTHERWISE_ASK)
	})
}

// letsIn returns the source of the lets that text names.
func (l *linter) letsIn(text string) (sources string) {
	for name := range setOf(celName().FindAllString(text, -1)...) {
		sources += l.Source.Let[name] + " "
	}
	return sources
}

var celName = lazy.Regexp(`[A-Za-z_]\w*`)

func numbersIn(text string) ideas {
	found := ideas{}
	for _, n := range number().FindAllString(text, -1) {
		n = strings.ReplaceAll(n, ",", "")
		if strings.Contains(n, ".") {
			n = strings.TrimRight(strings.TrimRight(n, "0"), ".")
		}
		found[n] = true
	}
	return found
}
