package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/interlock-pdp/interlock/internal/lazy"
	"github.com/interlock-pdp/interlock/internal/paths"
)

// simple follows a command with its assignments, which outlast it only if it has no words.
func (a *analysis) simple(c *syntax.CallExpr, s state, input *output) outcome {
	words, assigned := a.expandAll(c.Args, s), s
	for _, n := range c.Assigns {
		if isRead := len(words) > 0 && words[0].text == "read"; !isRead || n.Name.Value != "IFS" {
			assigned = a.assignment(n, assigned)
		}
	}
	if len(words) == 0 {
		return either(assigned)
	}
	if c.Assigns != nil {
		s = s.or(assigned)
	}
	if body := a.functions[words[0].text]; body != nil && words[0].isKnown {
		// Its definition may have been on another branch.
		if o := a.callFunction(body, words[1:], s, input); a.programs.find(words[0].text) == nil {
			return o
		}
		a.doubt("a function in place of " + words[0].text)
	}
	return a.builtin(words, s, input)
}

// builtin follows the commands that change the shell itself, and hands on any other.
func (a *analysis) builtin(words []word, s state, input *output) outcome {
	name, arguments := words[0].text, words[1:]
	if !words[0].isKnown {
		name = ""
	}
	o := either(s)
	switch name {
	case "cd":
		o = a.changeDir(arguments, s)
	case "pushd", "popd":
		o = a.changeStack(name, arguments, s)
	case "mkdir":
		a.run(words, s, input)
		return either(a.withFolders(arguments, s))
	case "break", "continue", "return":
		a.endedEarly = a.endedEarly.or(s)
	case "trap":
		if at := slices.IndexFunc(arguments, func(w word) bool { return !isOption(w) }); at >= 0 && !isStandardStream(arguments[at]) {
			a.traps, a.trapped = append(a.traps, arguments[at]), a.trapped.or(s)
		}
	case ":":
	case "exit":
		o = outcome{}
	case "set":
		o = either(a.set(arguments, s))
	case "read", "mapfile", "readarray", "getopts", "unset":
		o = either(a.read(name, arguments, s, input))
	case "shift":
		o = either(a.read(name, literalWords("1 2 3 4 5 6 7 8 9"), s, nil))
	case "eval":
		o = a.evaluate(joinWords(arguments), s, input)
	case "command", "builtin":
		if len(arguments) > 0 && !strings.HasPrefix(arguments[0].text, "-") && a.spend(len(words)) {
			return a.builtin(arguments, s, input)
		}
		fallthrough
	default:
		return outcome{ok: s, failed: s, printed: a.run(words, s, input)}
	}
	a.Programs = append(a.Programs, name)
	return o
}

func (a *analysis) evaluate(text word, s state, input *output) outcome {
	if !text.isKnown || text.hasWildcard() {
		a.doubt("a script")
		return either(s)
	}
	return a.script(text.text, s, input)
}

func literalWords(text string) (words []word) {
	for field := range strings.FieldsSeq(text) {
		words = append(words, literalWord(field))
	}
	return words
}

func joinWords(words []word) word {
	var texts, patterns []string
	for _, w := range words {
		if !w.isKnown {
			return word{}
		}
		texts, patterns = append(texts, w.text), append(patterns, w.pattern)
	}
	return word{text: strings.Join(texts, " "), pattern: strings.Join(patterns, " "), isKnown: true}
}

func isOption(w word) bool { return len(w.text) > 1 && w.text[0] == '-' }

func (a *analysis) set(arguments []word, s state) state {
	if len(arguments) == 0 {
		a.Does = append(a.Does, "environment")
	}
	for _, w := range arguments {
		switch {
		case !w.isKnown, w.text == "errexit", strings.HasPrefix(w.text, "+"):
			s.exitsOnError = false
		case isOption(w) && strings.Contains(w.text, "e"):
			s.exitsOnError = true
		}
	}
	return a.read("set", literalWords("1 2 3 4 5 6 7 8 9"), s, nil)
}

// read forgets the variables that a command names, unless one takes each of some files' names.
func (a *analysis) read(command string, arguments []word, s state, input *output) state {
	names := slices.DeleteFunc(slices.Clone(arguments), func(w word) bool { return w.isKnown && (isOption(w) || w.text == "") })
	value := word{}
	if command == "read" && len(names) == 1 && input != nil && len(input.names) == 1 {
		value = input.names[0]
		value.isMatch = true
	}
	hasCallback := slices.ContainsFunc(arguments, func(w word) bool { return w.text == "-C" })
	for _, name := range names {
		switch {
		case !name.isKnown, strings.Contains(name.text, "["), hasCallback, !a.spend(1 + len(s.variables)/8):
			a.doubt("a variable that another names")
			return s
		case command == "unset" && name.text != "HOME":
			s = s.with(name.text, word{})
		case s.variables[name.text].isKnown || syntax.ValidName(name.text):
			s = a.assign(name.text, value, s)
		}
	}
	return s
}

// printedBy returns the output of the programs that lines use to make names. It is nil for any other.
func (a *analysis) printedBy(name string, arguments []word, s state, input *output) *output {
	operands := slices.DeleteFunc(slices.Clone(arguments), isOption)
	all, hasOptions := joinWords(operands), len(operands) < len(arguments)
	names := func(w word) *output { return &output{names: []word{w}} }
	switch isPlain := all.isKnown && !hasOptions; {
	case name == "echo" && isPlain && all.hasWildcard():
		return &output{names: operands}
	case name == "echo" && isPlain && !strings.Contains(all.text, `\`):
		return &output{text: all.text + "\n"}
	case name == "cat" && len(arguments) == 0:
		return input
	case name == "pwd":
		return names(a.variable("PWD", s))
	case name == "mktemp" && len(operands) == 0 && !slices.ContainsFunc(arguments, func(w word) bool { return w.text != "-d" }):
		return names(literalWord("/tmp/tmp.0"))
	case name == "nproc", name == "seq" && isPlain, name == "id" && len(arguments) == 1 && len(arguments[0].text) == 2:
		return names(anyNumber)
	case name == "date" && isPlain && len(operands) == 1 && strings.HasPrefix(all.text, "+") && !strings.ContainsAny(all.text, "/. Dxcn"):
		return names(literalWord(strings.ReplaceAll(all.text[1:], "%", "0")))
	case name == "dirname" && isPlain && len(operands) == 1:
		return names(word{text: path.Dir(all.text), pattern: path.Dir(all.pattern), isKnown: true})
	case name == "basename" && isPlain && len(operands) == 1:
		return names(word{text: path.Base(all.text), pattern: path.Base(all.pattern), isKnown: true})
	case name == "git" && joinWords(arguments).text == "rev-parse --show-toplevel" && a.place.Project != "" && slices.Equal(s.dirs, []string{a.place.Dir()}) &&
		paths.Inside(a.place.Dir(), a.place.ProjectDir()):
		return names(literalWord(a.place.Project))
	case name == "go" && joinWords(arguments).text == "env GOPATH":
		return names(a.variable("HOME", s).joined(literalWord("/go")))
	case name == "git" && all.isKnown && printsRevision().MatchString(joinWords(arguments).text):
		return names(literalWord("HEAD"))
	}
	return nil
}

// printsRevision matches the uses of git that print the name of a commit, which is no option and leads out of no folder.
var printsRevision = lazy.Regexp(`^(merge-base( [\w./~^@-]+)+|rev-parse( --short| --abbrev-ref)? HEAD[~^0-9]*|branch --show-current|describe( --tags| --always| --abbrev=0)*)$`)
