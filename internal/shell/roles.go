package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/paths"
)

// roles has what each role does with its word. programs.txt says what they mean.
var roles map[string]func(*call, word)

func init() {
	roles = map[string]func(*call, word){
		"text": func(c *call, w word) { c.checkSubscriptIn(w) },
		"read": (*call).read, "write": (*call).write, "edit": (*call).edit, "delete": (*call).delete, "move": (*call).move, "list": (*call).list,
		"into": (*call).into, "unpack": (*call).unpack, "glob": (*call).glob, "execute": (*call).execute, "folder": (*call).folder,
		"argument": (*call).argument, "setting": (*call).setting, "task": (*call).task, "variable": (*call).printVariable, "process": (*call).process,

		"command": (*call).command, "subcommand": (*call).subcommand, "environment": (*call).environment, "module": (*call).module,
		"tool": (*call).tool, "launch": (*call).launch, "run": (*call).runFile, "placeholder": func(c *call, w word) { c.placeholder = w.text },
		"script": func(c *call, w word) { c.childScript(w, c.state, c.input) }, "code": (*call).code,

		"host": (*call).host, "remote": (*call).remote, "destination": (*call).destination, "repository": (*call).repository,
		"data": (*call).data, "header": (*call).header, "method": (*call).method, "package": (*call).installs, "registry": (*call).registry, "address": (*call).address,

		"sed": (*call).sed, "awk": (*call).awk, "find": (*call).find, "tar": (*call).tar, "archive": (*call).archive, "dd": (*call).dd, "revision": (*call).revision,
		"gitconfig": (*call).gitConfig, "gitsetting": (*call).gitSetting, "checkout": (*call).checkout, "patch": (*call).patchText, "link": (*call).link, "sqlite": (*call).sqlite,
		"diff": (*call).diff, "yq": (*call).yq,
	}
}

// takesRest holds for the roles that read all the words from their own on.
func takesRest(role string) bool {
	return slices.Contains([]string{"command", "subcommand", "environment", "module", "tool", "launch", "run", "find", "tar", "gitconfig"}, role)
}

func (c *call) checkSubscriptIn(w word) {
	if c.name == "printf" || c.name == "test" || c.name == "[" {
		c.checkSubscript(w.text)
	}
}

func isStandardStream(w word) bool { return w.isKnown && w.text == "-" }

func (c *call) read(w word) {
	if !isStandardStream(w) {
		c.note(&c.Reads, w, c.state)
		c.shown = append(c.shown, w)
	}
}

func (c *call) write(w word) {
	if !isStandardStream(w) {
		c.note(&c.Writes, w, c.state)
	}
}

func (c *call) edit(w word) {
	c.read(w)
	c.write(w)
}

func (c *call) delete(w word) { c.note(&c.Deletes, w, c.state) }

func (c *call) move(w word) {
	c.read(w)
	c.delete(w)
}

func (c *call) list(w word) {
	c.note(&c.Lists, w, c.state)
	c.shown = append(c.shown, w)
}

// into is for a file, or a folder that gets the call's other files.
func (c *call) into(w word) {
	if c.write(w); !c.spend(len(c.uses)) {
		return
	}
	isFolder := strings.HasSuffix(w.text, "/") || !strings.Contains(strings.Trim(path.Base(w.text), "."), ".") || strings.HasPrefix(path.Base(w.text), ".")
	for _, u := range c.uses {
		if u.isKnown && u.word != w && isFolder && slices.Contains([]string{"read", "move", "edit", "remote", "link"}, u.role) {
			c.write(w.joined(globWord("/" + path.Base(u.pattern))))
		}
	}
}

// link is for what a link will lead to. A symbolic one is read from its own folder, which is the last operand or lies just above it.
func (c *call) link(w word) {
	last := c.uses[len(c.uses)-1]
	if slices.Contains(c.kinds, "symbolic") && last.role == "into" && last.isKnown && !paths.IsAbsolute(w.text) {
		w = globWord(path.Dir(last.pattern) + "/").joined(w)
	}
	c.edit(w)
}

// unpack is for a folder that gets files of any names.
func (c *call) unpack(w word) { c.write(w.joined(globWord("/**"))) }

// glob is for one by which a search picks the files that it reads.
func (c *call) glob(w word) {
	patterns, ok := paths.Alternatives(w.text)
	if !w.isKnown || !ok {
		c.doubt("a path")
		return
	}
	for _, pattern := range patterns {
		c.note(&c.Reads, globWord("**/"+pattern), c.state)
	}
}

func (c *call) execute(w word) {
	if hasScheme(w.text) || isStandardStream(w) {
		c.doubt("a script")
		return
	}
	c.note(&c.Executes, w, c.state)
}

func (c *call) folder(w word) { c.state = c.state.in(c.resolve(w, c.state)) }

// argument is for a word of a script or a build tool, which may name a file, a test or a link.
func (c *call) argument(w word) {
	_, value, hasValue := strings.Cut(w.text, "=")
	switch {
	case !w.isKnown && !w.isPipe:
		c.doubt("an argument of " + c.name)
	case isOption(w) && !hasValue, strings.ContainsAny(w.text, " \n"), len(w.text) > mostPathBytes:
	case hasValue:
		c.setting(w.after(len(w.text) - len(value)))
	case hasScheme(w.text):
		c.host(w)
		c.mark("sends")
	default:
		file, _, _ := strings.Cut(w.pattern, "::") // A test within it
		c.read(word{text: file, pattern: file, isKnown: w.isKnown, isPipe: w.isPipe})
	}
}

// setting is for the value of an option that is not listed. If it looks like a path, it may be read or written.
func (c *call) setting(w word) {
	switch {
	case c.takesOnlyText():
	case !w.isKnown:
		c.doubt("an argument of " + c.name)
	case hasScheme(w.text):
		c.argument(w)
	case strings.ContainsAny(w.text, " \n"), len(w.text) > mostPathBytes:
	case paths.IsAbsolute(w.text) || strings.HasPrefix(w.text, "~") || strings.HasPrefix(w.text, ".") || strings.Contains(w.text, "../"):
		c.edit(w)
	case strings.Contains(w.text, "/"):
		c.read(w)
	}
}

func (c *call) printVariable(w word) {
	if !w.isKnown || w.text == "*" {
		c.mark("environment")
	}
	c.noteVariable(w.text)
}

// process passes over the shell's own jobs.
func (c *call) process(w word) {
	if !w.isKnown || w.pattern != ownJob.pattern && !strings.HasPrefix(w.text, "%") {
		c.mark("processes")
	}
}
