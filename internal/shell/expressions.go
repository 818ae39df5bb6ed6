package shell

import (
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/lazy"
	"github.com/interlock-pdp/interlock/internal/paths"
)

// These programs have a grammar of their own.

// findTests are those of find's that take one value which is no file to read or write.
const findTests = " -type -xtype -maxdepth -mindepth -size -mtime -mmin -atime -amin -ctime -cmin -user -group -uid -gid -perm -links -inum -printf -regextype -fstype " +
	"-regex -iregex -lname -ilname -newer -anewer -cnewer -newermt -newerct -newerat -samefile -name -iname -path -ipath -wholename -iwholename "

// find takes its starting points, and then an expression. Each action is followed for the names that may reach it.
func (c *call) find(word) {
	rest := c.rest
	for len(rest) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "-x", "--"}, rest[0].text) {
		rest = rest[1:]
	}
	var roots []word
	for ; len(rest) > 0 && !isOption(rest[0]) && rest[0].text != "(" && rest[0].text != "!"; rest = rest[1:] {
		roots = append(roots, rest[0])
		c.list(rest[0])
	}
	if roots == nil {
		roots = []word{literalWord(".")}
		c.list(roots[0])
	}
	e := findExpression{call: c, roots: roots}
	for len(rest) > 0 && c.spend(1) {
		rest = e.take(rest[0], rest[1:])
	}
	found := e.found()
	if e.names != nil { // What it looks for
		for _, file := range found {
			c.list(file)
		}
	}
	if !e.printsMore {
		c.printed = &output{names: append(e.shownEarly, found...)}
	}
}

type findExpression struct {
	*call
	roots []word
	// names has the globs of the tests so far. They bound what is found only if each alternative has one.
	names                 []string
	hasName, lacksName    bool
	isNegated, printsMore bool
	// shownEarly has what a -print gives before later tests narrow it, and prunes means that some folders are left out.
	shownEarly []word
	prunes     bool
	// isMuddled means that a group is negated, or that an action stands between alternatives.
	isMuddled bool
}

func (e *findExpression) take(w word, rest []word) []word {
	isNegated := e.isNegated
	e.isNegated = false
	switch name := w.text; {
	case !w.isKnown, name == "-files0-from":
		e.doubt("an argument of find")
	case name == "!" || name == "-not":
		e.isNegated = !isNegated
	case name == "(":
		e.isMuddled = e.isMuddled || isNegated
	case name == "-o" || name == "-or" || name == ",":
		e.lacksName, e.hasName = e.lacksName || !e.hasName, false
	case name == "-delete":
		for _, file := range e.found() {
			e.delete(file)
		}
	case name == "-exec" || name == "-execdir" || name == "-ok" || name == "-okdir":
		return e.execute(rest, strings.HasSuffix(name, "dir"))
	case name == "-prune":
		e.prunes = true
	case len(rest) == 0:
	case name == "-print" || name == "-print0":
		e.shownEarly = append(e.shownEarly, e.found()...)
	case strings.HasPrefix(name, "-fprint") || name == "-fls":
		e.write(rest[0])
		return rest[1:]
	case strings.Contains(findTests, " "+name+" "):
		if rest[0].maySplit {
			e.doubt("an argument of find")
		}
		if isName := strings.HasSuffix(name, "name") && !strings.HasSuffix(name, "lname") || strings.HasSuffix(name, "path"); isName && !isNegated && rest[0].isKnown {
			e.names, e.hasName = append(e.names, strings.TrimPrefix(rest[0].text, "./")), true
		}
		e.printsMore, e.prunes = e.printsMore || name == "-printf", e.prunes || isNegated && strings.HasSuffix(name, "path")
		return rest[1:]
	}
	return rest
}

// found returns the patterns of what the tests so far let through.
func (e *findExpression) found() (files []word) {
	names := e.names
	if !e.hasName || e.lacksName || e.isMuddled {
		names = append(slices.Clone(names), "")
	}
	for _, root := range e.roots {
		for _, name := range names {
			if !e.spend(1) {
				return []word{{}}
			}
			files = append(files, root.joined(globWord(strings.TrimSuffix("/**/"+strings.ReplaceAll(name, "..", "*"), "/"))))
		}
	}
	return files
}

// gitsOwn returns the project's .git, if nothing keeps the search out of it.
func (e *findExpression) gitsOwn() []word {
	project := e.place.ProjectDir()
	holdsProject := func(root word) bool { return slices.Contains(e.resolve(root, e.state), project) }
	if e.names != nil || e.prunes || !slices.ContainsFunc(e.roots, holdsProject) {
		return nil
	}
	return []word{globWord(project + "/.git/*")}
}

func (e *findExpression) execute(words []word, isInItsFolder bool) (rest []word) {
	end := slices.IndexFunc(words, func(w word) bool { return w.text == ";" })
	for i := 1; i < len(words) && (end < 0 || i < end); i++ {
		if words[i].text == "+" && words[i-1].text == "{}" {
			end = i
		}
	}
	if end < 0 {
		end = len(words)
	}
	for _, file := range append(e.found(), e.gitsOwn()...) {
		s := e.state
		if isInItsFolder {
			s = s.in([]string{unknownDir})
			file = globWord(slices.Concat(e.resolve(file, e.state), []string{unknownDir})[0])
		}
		e.run(e.substituted(words[:end], "{}", file), s, noInput)
	}
	e.printsMore = true
	return words[min(end+1, len(words)):]
}

const tarLettersWithValues = "fCTXIbFgHKLNV"

// tar reads its words again, once it knows whether it packs or unpacks.
func (c *call) tar(first word) {
	words := slices.Clone(c.rest)
	if !isOption(first) {
		if strings.ContainsAny(strings.TrimSuffix(first.text, "f"), tarLettersWithValues) { // Its values then come in another order.
			c.doubt("this use of tar")
		}
		words[0] = literalWord("-").joined(first)
	}
	mode, folders := tarMode(words)
	if mode == "" || folders > 1 { // Each folder holds only for the names after it.
		c.doubt("this use of tar")
		return
	}
	(&call{analysis: c.analysis, program: c.programs.find(mode), name: "tar", state: c.state, input: c.input}).follow(words)
}

// tarMode returns the entry for what tar is asked to do, or "", and how often it is told to change its folder.
func tarMode(words []word) (mode string, folders int) {
	for _, w := range words {
		var letters string
		if isOption(w) && w.text[1] != '-' {
			letters = w.text[:min(strings.IndexAny(w.text+"f", tarLettersWithValues)+1, len(w.text))]
		}
		if strings.HasSuffix(letters, "C") || abbreviates(w, "--directory") {
			folders++
		}
		switch {
		case strings.ContainsAny(letters, "cruA"), abbreviates(w, "--create", "--append", "--update", "--delete"):
			mode = "tar create"
		case strings.Contains(letters, "x"), abbreviates(w, "--extract", "--get"):
			mode = "tar extract"
		case mode == "" && (strings.ContainsAny(letters, "td") || abbreviates(w, "--list", "--compare")):
			mode = "tar list"
		}
	}
	return mode, folders
}

// abbreviates reports whether a word is one of some long options, or at least two letters of one.
func abbreviates(w word, options ...string) bool {
	name, _, _ := strings.Cut(w.text, "=")
	return len(name) > len("--c") && slices.ContainsFunc(options, func(whole string) bool { return strings.HasPrefix(whole, name) })
}

// archive is where tar starts, whatever its -C says. It may be on another machine.
func (c *call) archive(w word) {
	switch s := c.started; {
	case isStandardStream(w):
	case isRemote(w):
		c.destination(w)
	case slices.Contains(c.kinds, "writes"):
		c.note(&c.Writes, w, s)
	default:
		c.note(&c.Reads, w, s)
	}
}

func (c *call) dd(w word) {
	switch {
	case strings.HasPrefix(w.text, "if="):
		c.read(w.after(len("if=")))
	case strings.HasPrefix(w.text, "of="):
		c.write(w.after(len("of=")))
	case !w.isKnown:
		c.doubt("an argument of dd")
	}
}

// revision is for a word of git's that names a commit, a file, or a file in a commit.
func (c *call) revision(w word) {
	if !w.isKnown {
		if !strings.Contains(w.tail, ":") {
			return // Git shows only what is in the repository, and its options are checked.
		}
		w = literalWord(w.tail)
	}
	if !paths.IsAbsolute(w.text) {
		w = w.after(strings.LastIndexByte(w.text, ':') + 1)
	}
	c.read(globWord(strings.TrimPrefix(w.text, "(top)")))
}

// checkout is for a branch, or files whose changes are lost. To lose all of a folder's is as to delete it.
func (c *call) checkout(w word) {
	if w.isKnown && strings.HasPrefix(w.text, ":") {
		w = literalWord(c.place.Project + "/")
	}
	if w.text != "-" {
		c.delete(word{text: w.text, pattern: w.text, isKnown: w.isKnown})
	}
}

// harmlessSetting matches the settings of git that run nothing and lead nowhere.
var harmlessSetting = lazy.Regexp(`(?i)^(user\.(name|email)|color\..*|advice\..*|core\.(autocrlf|filemode|quotepath|ignorecase|eol)|(init\.defaultbranch|pull\.(rebase|ff)|` +
	`commit\.gpgsign|diff\.(renames|algorithm|noprefix)|log\.\w+|merge\.conflictstyle))(=|$)|^core\.(pager|editor)=(cat|true)?$`)

func (c *call) gitSetting(w word) {
	if !harmlessSetting().MatchString(w.text) {
		c.doubt("a setting of git")
	}
}

// gitConfig takes the words after the options.
func (c *call) gitConfig(word) {
	rest := c.rest
	isRead := len(rest) == 1 && rest[0].isKnown && rest[0].text != "edit"
	if isRead || rest[0].text == "get" || rest[0].text == "list" {
		return
	}
	if rest[0].text == "set" && len(rest) > 1 {
		rest = rest[1:]
	}
	if !rest[0].isKnown || !harmlessSetting().MatchString(rest[0].text) || slices.ContainsFunc(rest, isOption) {
		c.write(literalWord(".git/config"))
	}
	if slices.Contains(c.kinds, "global") {
		c.write(literalWord("~/.gitconfig"))
	}
}
