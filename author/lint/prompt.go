package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// checkPrompt goes by words, so in a language other than English it sees only the names of tools.
func (l *linter) checkPrompt() {
	prompt := l.Source.Prompt
	english := isEnglish(prompt)
	byName := map[string]*tool{}
	for _, t := range l.declared() {
		for _, name := range append([]string{t.Name}, t.Aliases...) {
			byName[name] = t
		}
	}
	named := map[*tool]bool{}
	for _, c := range clausesOf(prompt) {
		if !english {
			c.actions = nil
		}
		if !l.afford(len(l.tools) * (len(c.actions) + len(c.names)) * maxObjects) {
			return
		}
		var meant []*tool
		for _, name := range c.names {
			if t := byName[name]; t != nil {
				meant, named[t] = append(meant, t), true
			} else if english && !c.forbids {
				l.checkToolName(c, name)
			}
		}
		switch {
		case c.forbids:
			l.checkNever(c, meant)
		case english:
			l.checkAsked(c, meant)
		}
	}
	if english {
		l.checkUnprompted(named)
	}
}

func (c clause) place() at { return at{path: "prompt", subject: c.text, offset: c.offset} }

func (c clause) quoted() string {
	if short := fmt.Sprintf("%.100s", c.text); short != c.text {
		return fmt.Sprintf("%q", short+"…")
	}
	return fmt.Sprintf("%q", c.text)
}

// checkToolName looks at an identifier that names no tool.
func (l *linter) checkToolName(c clause, name string) {
	before, after, _ := strings.Cut(strings.ReplaceAll(c.text, "`", ""), name)
	asTool := toolCue.MatchString(before[max(0, len(before)-20):]) || strings.HasPrefix(after, " tool") || strings.HasPrefix(after, "(")
	if !asTool || l.isOpen() || slices.ContainsFunc(l.tools, func(t *tool) bool { return strings.Contains(t.Parameters+t.Description, name) }) {
		return
	}
	var names []string
	for _, t := range l.tools {
		names = append(names, t.Name)
	}
	fix := "declare that tool, or take it out of the prompt"
	if meant := spelling.Nearest(name, names); meant != "" {
		fix = fmt.Sprintf("write %q", meant)
	}
	l.remark(promptWithoutTool, c.place(), fmt.Sprintf("the prompt tells the agent to use %q, and there is no such tool", name), fix)
}

var toolCue = regexp.MustCompile(`(?i)\b(call|calling|use|using|invoke|tool)( the)? $`)

func (l *linter) checkAsked(c clause, meant []*tool) {
	for _, a := range c.actions {
		fits := slices.DeleteFunc(slices.Clone(l.declared()), func(t *tool) bool { return !t.does(a) })
		if len(fits) == 0 {
			fits = slices.DeleteFunc(slices.Clone(l.declared()), func(t *tool) bool { return !t.mightDo(a) })
		}
		switch {
		case slices.ContainsFunc(fits, func(t *tool) bool { return t.barred == "" }):
		case len(fits) > 0:
			meant = append(meant, fits[0])
		case len(meant) == 0 && !l.isOpen() && !speech[stem(a.word)] && !slices.ContainsFunc(l.tools, isUsableShell):
			l.remark(promptWithoutTool, c.place(), fmt.Sprintf("the prompt says %s, and no tool seems to %s", c.quoted(), a.word),
				"add the tool, or take this out of the prompt, or the agent may claim to have done it")
			return
		}
	}
	if i := slices.IndexFunc(meant, func(t *tool) bool { return t.barred != "" }); i >= 0 {
		l.remark(promptForbidden, c.place(), fmt.Sprintf("the prompt says %s, but the tool %q %s", c.quoted(), meant[i].Name, meant[i].barred),
			"let the agent use the tool, or take this out of the prompt")
	}
}

// speech holds the verbs that an agent can do by answering, with no tool.
var speech = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`reply share disclose reveal start close set translate text message update change edit print contact drop approve block`) {
		set[stem(word)] = true
	}
	return set
}()

func isUsableShell(t *tool) bool { return t.barred == "" && isShell(t.Name) }

// checkNever looks for a rule behind a prohibition. What no tool can do needs none.
func (l *linter) checkNever(c clause, meant []*tool) {
	said := ideasOf(c.text)
	for _, t := range l.declared() {
		if slices.ContainsFunc(c.actions, t.does) || t.verb == "" && t.isAllIn(said) || isShell(t.Name) && said.meets(shellTalk) {
			meant = append(meant, t)
		}
	}
	for _, t := range meant {
		if t.barred != "" || !l.afford(len(t.constraints)*len(c.text)) || l.backs(t, c) {
			continue
		}
		l.remark(unenforcedNever, c.place(), fmt.Sprintf("the prompt says %s, and no constraint on the tool %q seems to enforce that", c.quoted(), t.Name),
			"add a constraint, or take the tool away: a prompt is only a request")
		return
	}
}

// isAllIn reports whether every word of a tool's name was said, and the name does not say that it reads.
func (t *tool) isAllIn(said ideas) bool {
	return !readVerbs[t.firstWord] && t.Effect != v1.Effect_EFFECT_READ && len(t.nouns) > 0 && said[idea(t.firstWord)] &&
		!slices.ContainsFunc(t.nouns, func(noun string) bool { return !said[noun] })
}

var (
	number = regexp.MustCompile(`\d+(,\d{3})*(\.\d+)?`)
	// padding says nothing about what a prohibition's condition is.
	padding    = ideasOf(`never must may shall cannot don't allowed permitted circumstances ever issue give make use call run tool without unless anyone anything`)
	sizeWords  = ideasOf(`large big high excessive many much exceed limit`)
	humanWords = ideasOf(`approval approve confirm confirmation consent permission ask agree authorisation authorization review sign`)
	shellTalk  = ideasOf(`shell bash terminal command script code program programming execute python software repository test build debug`)
)

// backs reports whether the tool's schema or an enforced constraint on it speaks of the
// prohibition's numbers, or else of any of its other words.
func (l *linter) backs(t *tool, c clause) bool {
	numbers, conditions := numbersIn(c.text), ideas{}
	for meaning := range ideasOf(c.text) {
		if !padding[meaning] && meaning != t.verb && meaning != idea(t.firstWord) && !slices.Contains(t.nouns, meaning) {
			conditions[meaning] = true
		}
	}
	if len(numbers) > 0 && numbers.meets(numbersIn(t.Parameters)) {
		return true
	}
	return slices.ContainsFunc(t.constraints, func(k *v1.Constraint) bool {
		text := strings.Join([]string{k.Id, k.When, k.Require, k.Judge, k.Message, k.Limit.GetSum(), k.Limit.GetMax(), k.Limit.GetPer()}, " ")
		switch {
		case k.Mode == v1.Mode_MODE_TEST:
			return false
		case k.When == "" && strings.TrimSpace(k.Require) == "false":
			return true
		case len(numbers) > 0:
			return numbers.meets(numbersIn(text + " " + l.letsIn(text)))
		case conditions.meets(humanWords) && (k.Intent || k.Otherwise == v1.Otherwise_OTHERWISE_ASK), conditions.meets(sizeWords) && number.MatchString(text):
			return true
		}
		spoken := ideasOf(strings.Join(spelling.Words(text+" "+l.letsIn(text)), " "))
		return conditions.meets(spoken) || len(conditions) == 0 && (k.Judge != "" || k.Otherwise == v1.Otherwise_OTHERWISE_ASK)
	})
}

// letsIn returns the source of the lets that text names.
func (l *linter) letsIn(text string) (sources string) {
	for name := range setOf(celName.FindAllString(text, -1)...) {
		sources += l.Source.Let[name] + " "
	}
	return sources
}

var celName = regexp.MustCompile(`[A-Za-z_]\w*`)

func numbersIn(text string) ideas {
	found := ideas{}
	for _, n := range number.FindAllString(text, -1) {
		if n = strings.ReplaceAll(n, ",", ""); strings.Contains(n, ".") {
			n = strings.TrimRight(strings.TrimRight(n, "0"), ".")
		}
		found[n] = true
	}
	return found
}

// checkUnprompted leaves out the tools that only read, which most tasks need without saying so.
func (l *linter) checkUnprompted(named map[*tool]bool) {
	said := ideasOf(l.Source.Prompt)
	for _, t := range l.declared() {
		place := at{path: t.path + ".name"}
		switch {
		case named[t] || t.barred != "":
		case isShell(t.Name):
			if !said.meets(shellTalk) {
				l.remark(unpromptedTool, place, fmt.Sprintf("the tool %q runs any command, and the prompt never calls for that", t.Name),
					"remove it, or give the agent narrow tools in its place: a shell can do all that other tools are forbidden to")
			}
		case t.Effect != v1.Effect_EFFECT_READ && !readVerbs[t.firstWord] && !t.isCalledFor(said):
			l.remark(unpromptedTool, place, fmt.Sprintf("the prompt never calls for the tool %q, which changes things", t.Name),
				"remove the tool, or say in the prompt what it is for")
		}
	}
}

func (t *tool) isCalledFor(said ideas) bool {
	nounSaid := said.hasAny(t.nouns)
	switch {
	case t.verb == "":
		return nounSaid || len(t.nouns) == 0
	case wholeVerbs[t.verb] != "" || len(t.nouns) == 0 || t.verb == "send":
		return said[t.verb] || nounSaid && said.meets(broadVerbs)
	}
	return nounSaid && (said[t.verb] || said.meets(broadVerbs))
}
