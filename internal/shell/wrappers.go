package shell

import (
	"path"
	"slices"
	"strings"
)

// These are the roles that run something more.

func (c *call) command(word) {
	if c.program.input != "words" {
		c.printed = c.run(c.rest, c.state, c.input)
		return
	}
	given := []word{{maySplit: true}}
	switch in := c.input; {
	case in == nil || slices.ContainsFunc(c.uses, func(u use) bool { return u.role == "read" }):
	case in.names != nil:
		given = in.names
	case !strings.ContainsAny(in.text, `"'\`) && !slices.Contains(c.kinds, "cuts"):
		given = literalWords(in.text)
	}
	if c.placeholder == "" {
		c.printed = c.run(slices.Concat(c.rest, given), c.state, noInput)
		return
	}
	if c.input != nil && c.input.names == nil { // Each line is one word.
		given = []word{{}}
	}
	for _, w := range given {
		c.run(c.substituted(c.rest, c.placeholder, w), c.state, noInput)
	}
}

// substituted puts a value wherever some words have a placeholder.
func (a *analysis) substituted(words []word, placeholder string, value word) []word {
	words = slices.Clone(words)
	for i, w := range words {
		switch {
		case !strings.Contains(w.text, placeholder):
		case !value.isKnown || !w.isKnown || !a.spend(strings.Count(w.text, placeholder)*len(value.pattern)/bytesPerScan):
			words[i] = word{}
		default:
			words[i].text, words[i].pattern = strings.ReplaceAll(w.text, placeholder, value.text), strings.ReplaceAll(w.pattern, placeholder, value.pattern)
		}
	}
	return words
}

func (c *call) subcommand(w word) {
	name, p := c.programs.findUnder(c.name, c.program, w.text)
	rest := c.rest[1:]
	if p == nil {
		_, p = c.programs.findUnder(c.name, c.program, "*")
		name, rest = c.name+" *", c.rest
	}
	spelt := strings.TrimSpace(c.spelt + " " + w.text[:min(len(w.text), 64)])
	if w.isKnown && w.text != "." {
		c.Programs = append(c.Programs, spelt)
	}
	if p == nil || !w.isKnown {
		c.unknownProgram(spelt, rest, c.state)
		return
	}
	if !strings.HasSuffix(name, " *") && w.text != "." {
		c.Programs = append(c.Programs, name)
	}
	if asksForHelp(c.rest[1:]) {
		return
	}
	inner := &call{analysis: c.analysis, program: p, name: name, spelt: spelt, state: c.state, input: c.input}
	inner.follow(rest)
	c.printed = inner.printed
}

// environment is for assignments and then a command. With no command, all variables are printed.
func (c *call) environment(word) {
	s, rest := c.state, c.rest
	for ; len(rest) > 0 && strings.Contains(rest[0].text, "="); rest = rest[1:] {
		name, _, _ := strings.Cut(rest[0].text, "=")
		s = c.assign(name, rest[0].after(len(name)+1), s)
	}
	if len(rest) == 0 {
		c.mark("environment")
	}
	c.printed = c.run(rest, s, c.input)
}

// module is for a Python module, which is the project's unless it is a known program.
func (c *call) module(w word) {
	if !w.isKnown || c.programs.find(w.text) != nil {
		c.run(c.rest, c.state, c.input)
		return
	}
	c.execute(literalWord("."))
	c.runScript(c.rest, c.state, c.input)
}

// tool is for a program that is installed if need be.
func (c *call) tool(w word) {
	c.installs(w)
	c.run(slices.Concat([]word{{text: packageName(w.text), pattern: packageName(w.text), isKnown: w.isKnown}}, c.rest[1:]), c.state, c.input)
}

// launch is for a program, or a script of the project by its bare name.
func (c *call) launch(w word) {
	if strings.Contains(w.text, ":") || slices.Contains([]string{".py", ".js", ".ts"}, path.Ext(w.text)) {
		c.runFile(w)
	} else {
		c.command(w)
	}
}

func (c *call) runFile(w word) {
	if strings.HasPrefix(w.text, "-") || w.text == "/dev/stdin" || w.isPipe { // After --, php takes all words for the script's own.
		if w.isPipe {
			c.input = w.printed
		}
		if c.program.input == "" {
			c.doubt("a script")
			return
		}
		c.runInput()
	} else {
		c.execute(w)
	}
	c.runScript(c.rest, c.state, c.input)
}

// childScript follows the text that another shell is given.
func (a *analysis) childScript(w word, s state, input *output) {
	if !w.isKnown || w.hasWildcard() {
		a.doubt("a script")
		return
	}
	a.script(w.text, s.forChild(), input)
}
