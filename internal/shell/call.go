package shell

import (
	"cmp"
	"maps"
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
	if hasFolder && (p == nil || !isSystemFolder(path.Dir(file.text))) {
		a.note(&a.Executes, file, s)
	}
	switch {
	case p == nil && hasFolder:
		return a.runAs("*", words, s, input)
	case p == nil:
		a.unknownProgram(name, words[1:], s)
		return nil
	}
	if len(words) == 2 && words[1].isKnown && (words[1].text == "--version" || words[1].text == "--help") {
		return nil
	}
	c := &call{analysis: a, program: p, name: name, spelt: name, state: s, input: input}
	c.follow(words[1:])
	return cmp.Or(a.printedBy(name, words[1:], s, input), c.printed)
}

func isSystemFolder(dir string) bool {
	return slices.Contains([]string{"/bin", "/usr/bin", "/usr/local/bin", "/sbin", "/usr/sbin", "/opt/homebrew/bin"}, dir)
}

// runAs follows a script of the project. Only its name and its arguments tell what it does.
func (a *analysis) runAs(name string, words []word, s state, input *output) *output {
	c := &call{analysis: a, program: a.programs.find(name), name: name, state: s, input: input}
	c.task(literalWord(path.Base(words[0].text)))
	c.follow(words[1:])
	return nil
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

func (c *call) follow(arguments []word) {
	c.operandRoles, c.repeatedAt, c.kinds = c.operands, c.repeated, append(c.kinds, c.does...)
	c.started = c.state
	operands := c.takeOptions(arguments)
	if slices.Contains(c.kinds, "harmless") {
		return
	}
	for c.byDefault != "" && len(operands) <= max(c.repeatedAt, 0) {
		operands = append(operands, literalWord(c.byDefault))
	}
	for i, w := range operands {
		c.uses = append(c.uses, use{c.roleOf(i, len(operands)), w})
		for _, m := range c.marks {
			if !w.isKnown {
				c.doubt("an argument of " + c.name)
			} else if match.Match(w.text, m.glob) {
				c.kinds = append(c.kinds, m.kind)
			}
		}
	}
	for _, i := range c.always {
		c.uses = append(c.uses, use{i.role, globWord(i.operand)})
	}
	// The folder bears on every path, wherever it is given.
	slices.SortStableFunc(c.uses, func(x, y use) int { return cmp.Compare(rankOf(x.role), rankOf(y.role)) })
	for _, u := range c.uses {
		c.apply(u)
	}
	c.finish(len(operands))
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

// takeOptions returns the operands, up to one that starts another command.
func (c *call) takeOptions(arguments []word) (operands []word) {
	hasEnded := false
	for len(arguments) > 0 {
		w := arguments[0]
		switch next := c.operandRoles[min(len(operands), len(c.operandRoles)):]; {
		case len(next) > 0 && (next[0] == "tar" || next[0] == "find"): // They read their own options.
			c.rest = arguments
			return []word{w}
		case len(next) > 0 && next[0] == "sed" && w == literalWord(""): // It is the value of -i on BSD.
			arguments = arguments[1:]
		case !hasEnded && w.text == "--" && w.isKnown:
			hasEnded, arguments = true, arguments[1:]
		case !hasEnded && isOption(w):
			arguments = c.takeOption(w, arguments[1:])
		case len(next) > 0 && takesRest(next[0]):
			c.rest = arguments
			return append(operands, w)
		default:
			operands, arguments = append(operands, w), arguments[1:]
		}
	}
	return operands
}

// takeOption returns the words that are left.
func (c *call) takeOption(w word, rest []word) []word {
	name, _, hasValue := strings.Cut(w.text, "=")
	if !w.isKnown && !hasValue && !c.takesOnlyText() && c.options[w.text[:2]].value == "" {
		c.doubt("an argument of " + c.name)
		return rest
	}
	isJoinedPath := len(name) > 2 && strings.ContainsAny(name[2:], "/~") // As in -o/bin/app
	if o, isListed := c.longOption(name); isListed || c.hasLongOptions && !isJoinedPath || strings.HasPrefix(name, "--") {
		if !hasValue {
			return c.useOption(o, nil, rest)
		}
		o.value = cmp.Or(o.value, "setting")
		return c.useOption(o, new(w.after(len(name)+1)), rest)
	}
	for i := 1; i < len(w.text); i++ {
		o := c.options["-"+w.text[i:i+1]]
		switch {
		case o.value != "" && (i+1 < len(w.text) || !w.isKnown):
			return c.useOption(o, new(w.after(i+1)), rest)
		case w.text[i] == '/' || w.text[i] == '=': // An option that is not listed has a value.
			return c.useOption(option{value: "setting"}, new(w.after(i+strings.Count(w.text[i:i+1], "="))), rest)
		}
		rest = c.useOption(o, nil, rest)
	}
	return rest
}

// longOption also takes the start of a name, as most programs do, unless that would pass a word over as text.
func (c *call) longOption(name string) (option, bool) {
	if c.hasLongOptions && strings.HasPrefix(name, "--") {
		if o, isListed := c.options[name[1:]]; isListed {
			return o, true
		}
	}
	if o, isListed := c.options[name]; isListed || !strings.HasPrefix(name, "--") {
		return o, isListed && len(name) > 2
	}
	for _, whole := range slices.Sorted(maps.Keys(c.options)) {
		if o := c.options[whole]; strings.HasPrefix(whole, name) && o.value != "text" && o.kind != "harmless" {
			return o, true
		}
	}
	return option{}, false
}

// useOption takes the value that is joined to an option, or nil.
func (c *call) useOption(o option, value *word, rest []word) []word {
	if o.kind != "" {
		c.kinds = append(c.kinds, o.kind)
	}
	if o.replacesFirst && len(c.operandRoles) == len(c.operands) && len(c.operands) > 1 {
		c.operandRoles, c.repeatedAt = c.operandRoles[1:], max(c.repeatedAt-1, -1)
	}
	if o.repeated != "" && c.repeatedAt >= 0 {
		c.operandRoles = append(slices.Clone(c.operandRoles[:c.repeatedAt]), o.repeated)
	}
	if value == nil && o.value != "" && !o.isJoined && len(rest) > 0 {
		value, rest = &rest[0], rest[1:]
	}
	if value == nil {
		return rest
	}
	c.uses = append(c.uses, use{o.value, *value})
	if takesRest(o.value) {
		c.rest = slices.Concat([]word{*value}, rest)
		return nil
	}
	return rest
}

// finish adds what follows from the call as a whole.
func (c *call) finish(operands int) {
	hasCode := slices.ContainsFunc(c.uses, func(u use) bool { return u.role == c.program.input || u.role == "module" })
	if role := c.program.input; role != "words" && role != "" && operands == 0 && !hasCode {
		c.runInput()
	}
	if operands == 0 && slices.Contains(c.operandRoles, "environment") && len(c.uses) == 0 {
		c.kinds = append(c.kinds, "environment")
	}
	if operands == 0 && slices.Contains(c.operandRoles, "subcommand") && cmp.Or(c.programs.find(c.name+" ."), c.programs.find(c.family+" .")) != nil {
		c.rest = []word{literalWord(".")}
		c.subcommand(c.rest[0])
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
			c.fetches = c.fetches || len(c.hosts) > 0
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
