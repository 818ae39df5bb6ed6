package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/match"

	"github.com/interlock-pdp/interlock/internal/paths"
)

// A call is one run of a known program.
type call struct {
	*analysis
	*program
	// name is that of its entry, and spelt its own with any sub-commands, as "npm *" is for "yarn lint".
	name, spelt string
	// started is the state before its options have changed its folder.
	state, started state
	input          *output

	// uses has the values of its options and then its operands, each with its role.
	uses  []use
	kinds []string
	// operandRoles and repeatedAt are the program's, as its options have changed them.
	operandRoles []string
	repeatedAt   int
	hasLostFirst bool
	// rest has the words from one that starts another command on.
	rest []word
	// hosts are those that it reaches, and shown the files whose names it may print.
	hosts []string
	shown []word
	// placeholder, if set, is where the words of its input go.
	placeholder string
	printed     *output
}

type use struct {
	role string
	word
}

// run follows a program, and returns what it prints.
func (a *analysis) run(words []word, s state, input *output) *output {
	a.depth++
	defer func() { a.depth-- }()
	if len(words) == 0 || !a.spend(len(words)) {
		return nil
	}
	file := words[0]
	if !file.isKnown || file.hasWildcard() && file.text != "[" {
		a.doubt("a program")
		return nil
	}
	name, hasFolder := plainName(file.text), strings.ContainsAny(file.text, `/\`)
	a.Programs = append(a.Programs, name)
	p := a.programs.find(name)
	dir := path.Dir(strings.ReplaceAll(file.text, `\`, "/"))
	if hasFolder && !isSystemFolder(dir) {
		a.note(&a.Executes, file, s)
		if p == nil || !slices.Contains([]string{"bin", ".bin", "Scripts"}, path.Base(dir)) { // It may only share a known program's name.
			a.runScript(words, s, input)
		}
	} else if p == nil {
		a.unknownProgram(name, words[1:], s)
	}
	if p == nil || asksForHelp(words[1:]) {
		return nil
	}
	c := &call{analysis: a, program: p, name: name, spelt: name, state: s, input: input}
	c.follow(words[1:])
	return cmp.Or(a.printedBy(name, words[1:], s, input), c.printed)
}

func asksForHelp(arguments []word) bool {
	return len(arguments) == 1 && arguments[0].isKnown && (arguments[0].text == "--version" || arguments[0].text == "--help")
}

func isSystemFolder(dir string) bool {
	return slices.Contains([]string{"/bin", "/usr/bin", "/usr/local/bin", "/sbin", "/usr/sbin", "/opt/homebrew/bin"}, dir)
}

// runScript follows a script of the project. Unless the line has written it, only its name and its arguments tell what it does.
func (a *analysis) runScript(words []word, s state, input *output) {
	c := &call{analysis: a, program: a.programs.find("*"), name: "*", state: s, input: input}
	if len(a.scripts) > 0 && words[0].isKnown {
		for _, pattern := range a.resolve(words[0], s) {
			for _, text := range a.scripts[pattern] {
				a.childScript(literalWord(text), s, input)
			}
		}
	}
	c.task(literalWord(path.Base(words[0].text)))
	c.follow(words[1:])
}

func (a *analysis) unknownProgram(name string, arguments []word, s state) {
	a.doubt("the program " + name)
	for _, w := range arguments {
		if _, value, has := strings.Cut(w.text, "="); has && isOption(w) {
			w = w.after(len(w.text) - len(value))
		}
		if w.isKnown {
			a.note(&a.Mentions, w, s)
		}
	}
}

// mark adds a kind.
func (c *call) mark(kind string) {
	if !slices.Contains(c.kinds, kind) {
		c.kinds = append(c.kinds, kind)
	}
}

func (c *call) follow(arguments []word) {
	c.operandRoles, c.repeatedAt, c.kinds = c.operands, c.repeated, slices.Clone(c.does)
	c.started = c.state
	operands := c.takeOptions(arguments)
	isHarmless := slices.Contains(c.kinds, "harmless") && !slices.Contains(c.kinds, "unknown")
	if isHarmless { // Only where it works still counts.
		c.uses = slices.DeleteFunc(c.uses, func(u use) bool { return u.role != "folder" })
	} else {
		operands = c.useOperands(operands)
	}
	for _, i := range c.always {
		c.uses = append(c.uses, use{i.role, globWord(i.operand)})
	}
	// The folder bears on every path, wherever it is given.
	slices.SortStableFunc(c.uses, func(x, y use) int { return cmp.Compare(rankOf(x.role), rankOf(y.role)) })
	for _, u := range c.uses {
		c.apply(u)
	}
	if !isHarmless {
		c.finish(len(operands))
	}
}

// useOperands returns them with any that stand in.
func (c *call) useOperands(operands []operand) []operand {
	for c.byDefault != "" && len(operands) <= max(c.repeatedAt, 0) {
		operands = append(operands, operand{word: literalWord(c.byDefault)})
	}
	count := len(operands)
	// If the last ones are options' values, then one before them is the destination.
	for last := count - 1; last > 0 && operands[last].mayBeValue && c.roleOf(last-1, count) != c.roleOf(count-1, count); last-- {
		if c.repeatedAt >= 0 && last-1 > c.repeatedAt {
			c.uses = append(c.uses, use{c.roleOf(count-1, count), operands[last-1].word})
		}
	}
	for i, w := range operands {
		c.uses = append(c.uses, use{c.roleOf(i, count), w.word})
		for _, m := range c.marks {
			if !w.isKnown {
				c.doubt("an argument of " + c.name)
			} else if match.Match(strings.ToLower(w.text), strings.ToLower(m.glob)) {
				c.mark(m.kind)
			}
		}
	}
	return operands
}

func rankOf(role string) int {
	if role == "folder" || role == "placeholder" {
		return 0
	}
	return 1
}

func (c *call) apply(u use) {
	if u.maySplit && !c.takesOnlyText() {
		c.doubt("an argument of " + c.name)
	}
	roles[u.role](c, u.word)
}

// takesOnlyText holds for a program, such as echo, that no word can make do more.
func (c *call) takesOnlyText() bool {
	return len(c.options) == 0 && !slices.ContainsFunc(c.operands, func(role string) bool { return role != "text" })
}

func (c *call) roleOf(i, count int) string {
	all, at := c.operandRoles, c.repeatedAt
	switch fromEnd := count - i; {
	case len(all) == 0:
		return "text"
	case at >= 0 && i > at && fromEnd < len(all)-at:
		return all[len(all)-fromEnd]
	case at >= 0:
		return all[min(i, at)]
	}
	return all[min(i, len(all)-1)]
}

// finish adds what follows from the call as a whole.
func (c *call) finish(operands int) {
	hasCode := c.hasLostFirst || slices.ContainsFunc(c.uses, func(u use) bool { return u.role == "module" })
	if role := c.program.input; role != "words" && role != "" && operands == 0 && !hasCode {
		c.runInput()
	}
	if operands == 0 && slices.Contains(c.operandRoles, "environment") {
		c.mark("environment")
	}
	if operands == 0 && slices.Contains(c.operandRoles, "subcommand") {
		if _, bare := c.programs.findUnder(c.name, c.program, "."); bare != nil {
			c.rest = []word{literalWord(".")}
			c.subcommand(c.rest[0])
		}
	}
	c.Hosts = append(c.Hosts, c.hosts...)
	isNotKnown := func(u use) bool { return !u.isKnown }
	if slices.Contains(c.kinds, "sends") || slices.ContainsFunc(c.uses, isNotKnown) {
		c.Sends = append(c.Sends, c.hosts...)
	}
	for _, kind := range c.kinds {
		switch {
		case kind == "unknown":
			c.doubt("this use of " + c.name)
		case kind == "saves" && !slices.ContainsFunc(c.uses, func(u use) bool { return u.role == "unpack" || c.name == "wget" && u.role == "write" }):
			c.saveDownloads()
		case kind == "recurses" && c.shown == nil && (c.input == noInput || c.name != "rg"):
			c.read(literalWord("."))
		case kind == "fetches":
			c.fetches = c.fetches || slices.ContainsFunc(c.hosts, func(host string) bool { return !isLoopback(host) })
		case slices.Contains(Kinds, kind):
			c.Does = append(c.Does, kind)
		}
	}
	switch {
	case slices.Contains(c.kinds, "cuts"):
	case c.prints == "names" || slices.Contains(c.kinds, "names"):
		c.printed = c.namesShown()
	case c.prints == "input" && c.shown == nil && c.input != nil && c.input.names != nil:
		c.printed = &output{names: c.input.names}
	}
}

// namesShown returns the files that it was given, or any within them.
func (c *call) namesShown() *output {
	var names []word
	for _, w := range c.shown {
		for _, pattern := range c.resolve(w, c.state) {
			if _, isName := paths.Name(pattern); isName {
				pattern += "/**"
			}
			names = append(names, globWord(pattern))
		}
		// Given a folder, ls prints names without it, which then lead elsewhere.
		if !w.isKnown || c.name == "ls" && !w.hasWildcard() && w.text != "." {
			return nil
		}
	}
	if names == nil {
		return nil
	}
	return &output{names: names}
}

// runInput takes standard input for the program's script.
func (c *call) runInput() {
	switch in := c.input; {
	case in != nil && in.file.isKnown:
		c.note(&c.Executes, in.file, c.state)
	case in == nil || in.names != nil:
		c.doubt("a script")
	default:
		c.input = noInput
		roles[c.program.input](c, literalWord(in.text))
	}
}
