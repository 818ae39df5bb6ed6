package lint

import (
	"fmt"
	"maps"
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
	l.clauses = clausesOf(prompt)
	for _, c := range l.clauses {
		if !english {
			c.actions = nil
		}
		if !l.afford(len(l.tools) * (1 + len(c.actions)*maxObjects)) {
			return
		}
		var meant []*tool
		unknown := ""
		for _, n := range c.names {
			if t := byName[n.text]; t != nil {
				meant = append(meant, t)
				named[t] = true
			} else if n.asTool && unknown == "" && !l.isOpen() && !l.isMentionedByATool(n.text) {
				unknown = n.text
			}
		}
		switch {
		case c.forbids:
			l.checkNever(c, meant)
		case english && unknown != "":
			fix := "declare that tool, or take it out of the prompt"
			if meant := spelling.Nearest(unknown, slices.Sorted(maps.Keys(byName))); meant != "" && l.afford(100*len(byName)) {
				fix = fmt.Sprintf("write %q", meant)
			}
			l.remark(promptWithoutTool, c.place(), fmt.Sprintf("the prompt tells the agent to use %.100q, and there is no such tool", unknown), fix)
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

// isMentionedByATool is also true once the steps are spent.
func (l *linter) isMentionedByATool(name string) bool {
	return slices.ContainsFunc(l.tools, func(t *tool) bool {
		return !l.afford(1+(len(t.Parameters)+len(t.Description))/64) || strings.Contains(t.Parameters, name) || strings.Contains(t.Description, name)
	})
}

func (l *linter) checkAsked(c clause, meant []*tool) {
	// A clause that opens with a tool's own verb asks for that tool, though lint may not know the verb.
	if words := wordsOf(c.text); len(words) > 0 && !isVerb(idea(words[0])) && !lightVerbs[words[0]] && !readVerbs[words[0]] {
		fits := l.toolsThat(func(t *tool) bool { return t.firstWord == words[0] })
		if len(fits) == 1 {
			meant = append(meant, fits[0])
		}
	}
	for _, a := range c.actions {
		fits := l.toolsThat(func(t *tool) bool { return t.does(a) })
		if len(fits) == 0 {
			fits = l.toolsThat(func(t *tool) bool { return t.mightDo(a) })
		}
		switch {
		case slices.ContainsFunc(fits, func(t *tool) bool { return t.barred == "" }):
		case len(fits) > 0:
			meant = append(meant, fits[0])
		case len(meant) == 0 && !l.isOpen() && !speech[stem(a.word)] && !slices.ContainsFunc(l.tools, isUsableShell):
			l.remark(promptWithoutTool, c.place(), fmt.Sprintf("the prompt says %s, and no tool seems to be for %q", c.quoted(), a.word),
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

func isUsableShell(t *tool) bool { return t.barred == "" && t.shell }

// checkUnprompted leaves out the tools that only read, which most tasks need without saying so.
func (l *linter) checkUnprompted(named map[*tool]bool) {
	said := ideasOf(l.Source.Prompt)
	// A prompt that gives only a role, and speaks of no tool, calls for any ordinary one.
	lists := len(named) > 0 || slices.ContainsFunc(l.declared(), func(t *tool) bool { return said[t.verb] || said.hasAny(t.nouns) })
	for _, t := range l.declared() {
		place := at{path: t.path + ".name"}
		fix := "remove the tool, or say in the prompt what it is for"
		switch {
		case named[t] || t.barred != "":
		case t.shell:
			if !said.meets(shellTalk) {
				l.remark(unpromptedTool, place, fmt.Sprintf("the tool %q runs any command, and the prompt never calls for that", t.Name),
					"remove it, or give the agent narrow tools in its place: a shell can do all that other tools are forbidden to")
			}
		case t.Effect == v1.Effect_EFFECT_DESTRUCTIVE || t.verb == idea("delete"):
			if !t.isCalledFor(said) {
				l.remark(unpromptedTool, place, fmt.Sprintf("the prompt never calls for the tool %q, which destroys things", t.Name), fix)
			}
		case lists && !t.reads() && !t.isRelatedTo(said) && !t.hasOwnRule():
			l.remark(unpromptedTool, place, fmt.Sprintf("the prompt never calls for the tool %q, which changes things", t.Name), fix)
		}
	}
}

// isCalledFor asks for both what the tool does and to what.
func (t *tool) isCalledFor(said ideas) bool {
	return (said.hasAny(t.nouns) || len(t.nouns) == 0) && (said[t.verb] || t.verb == "" || said.meets(broadVerbs)) || said[t.verb] && t.verb != idea("delete")
}

// isRelatedTo asks only for one word in common, other than a word for a person.
func (t *tool) isRelatedTo(said ideas) bool {
	for meaning := range t.about {
		if said[meaning] && !others[meaning] {
			return true
		}
	}
	return false
}

// hasOwnRule shows that the author meant the agent to have the tool.
func (t *tool) hasOwnRule() bool {
	return slices.ContainsFunc(t.constraints, func(k *v1.Constraint) bool { return slices.Contains(k.Tools, t.Name) })
}
