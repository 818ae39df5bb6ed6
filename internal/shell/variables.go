package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/interlock-pdp/interlock/internal/lazy"
	"github.com/interlock-pdp/interlock/internal/paths"
)

// samePath stands for the value that PATH had.
const samePath = "\x00"

func (a *analysis) variable(name string, s state) word {
	value, isSet := s.variables[name]
	if isSet && value.isKnown {
		return value
	}
	if _, isForgotten := s.variables[allVariables]; isSet || isForgotten {
		a.noteVariable(name) // It may still be the environment's.
		return word{}
	}
	switch {
	case name == "HOME" && paths.IsAbsolute(a.place.Home):
		return literalWord(a.place.Home)
	case name == "HOME":
		return literalWord("~")
	case name == "PWD" && s.folder().isKnown:
		return s.folder()
	case name == "!":
		return ownJob
	case len(name) == 1 && strings.Contains("$?#", name), name == "RANDOM", name == "SECONDS", name == "UID":
		return anyNumber
	}
	a.noteVariable(name)
	return word{}
}

func (a *analysis) noteVariable(name string) {
	if syntax.ValidName(name) {
		a.Variables = append(a.Variables, name)
	}
}

// checkParameter notes what an expansion does beside giving a value.
func (a *analysis) checkParameter(p *syntax.ParamExp, s state) {
	if p.Param != nil {
		a.variable(p.Param.Value, s)
	}
	switch {
	case p.Excl:
		a.doubt("a variable that another names")
	case p.Exp == nil:
	case p.Exp.Op == syntax.AssignUnset, p.Exp.Op == syntax.AssignUnsetOrNull:
		if a.assign(p.Param.Value, word{}, s); s.variables[p.Param.Value] == literalWord("") {
			a.doubt("a variable that an expansion sets")
		}
	case p.Exp.Op == syntax.OtherParamOps && literal(p.Exp.Word) == "P":
		a.doubt("a variable that runs as a prompt")
	}
}

func (a *analysis) parameter(p *syntax.ParamExp, s state) word {
	if p.Param != nil && !p.Excl && !p.Length && !p.Width && p.Index == nil && p.Slice == nil && p.Repl == nil && p.Names == 0 && p.Exp == nil {
		return a.variable(p.Param.Value, s)
	}
	a.within(p, s)
	if p.Length {
		return anyNumber
	}
	if p.Param == nil || p.Excl || p.Index != nil || p.Exp == nil || p.Exp.Op != syntax.RemSmallSuffix {
		return word{}
	}
	// A file's name often loses its ending, as in ${file%.txt}.md.
	value, ending := a.variable(p.Param.Value, s), literal(p.Exp.Word)
	if ending == ".*" {
		ending = path.Ext(value.text)
	}
	if !value.isKnown || strings.ContainsAny(ending, "*?[") || !strings.HasSuffix(value.text, ending) || !strings.HasSuffix(value.pattern, ending) {
		return word{}
	}
	value.text, value.pattern = strings.TrimSuffix(value.text, ending), strings.TrimSuffix(value.pattern, ending)
	return value
}

// steersPrograms matches the variables that make a program run another, trust another host, or read a word in another way.
var steersPrograms = lazy.Regexp(`(?i)^(LD_(PRELOAD|AUDIT)|DYLD_INSERT.*|BASH_ENV|ENV|IFS|CDPATH|GLOBIGNORE|PROMPT_COMMAND|PS4|SHELLOPTS|BASHOPTS|ZDOTDIR|` +
	`XDG_CONFIG_HOME|GIT_(SSH.*|CONFIG.*|DIR|WORK_TREE|EXEC_PATH|EXTERNAL_DIFF|PROXY_COMMAND|TEMPLATE_DIR|INDEX_FILE|TRACE.*)|.*ASKPASS|LESSOPEN|LESSCLOSE|` +
	`(HTTPS?|ALL|FTP)_PROXY|(PIP|UV)_.*(INDEX|LINKS|CONFIG).*|NPM_CONFIG_.*|GOPROXY|CURL_HOME|WGETRC|RIPGREP_CONFIG_PATH|TAR_OPTIONS|PERL5OPT|DOCKER_HOST)$`)

func (a *analysis) assign(name string, value word, s state) state {
	a.checkSubscript(value.text)
	switch {
	case name == "":
		return s
	case name == "PATH":
		a.notePath(value, s)
		return s
	case strings.HasSuffix(name, "PAGER"), strings.HasSuffix(name, "EDITOR"), name == "VISUAL", name == "BROWSER":
		a.childScript(value, s, noInput)
	case name == "HOME":
		a.note(&a.Executes, value, s) // Programs obey the settings there.
	case name == "ENV" && value.isKnown && !strings.ContainsAny(value.text, "/."): // It names a stage, such as test.
	case name == "IFS" && value.isKnown && strings.Trim(value.text, " \t\n") == "":
	case steersPrograms().MatchString(name):
		a.doubt("the effect of " + name)
	}
	return s.with(name, value)
}

// notePath takes a new folder of programs for one whose content runs.
func (a *analysis) notePath(value word, s state) {
	if !value.isKnown {
		a.doubt("the effect of PATH")
		return
	}
	for dir := range strings.SplitSeq(value.text, ":") {
		if dir != samePath {
			a.note(&a.Executes, literalWord(dir), s)
		}
	}
}

func (a *analysis) assignment(n *syntax.Assign, s state) state {
	switch {
	case n.Name == nil:
		a.within(n, s)
		return s
	case n.Naked:
		return s
	case n.Index != nil || n.Array != nil || n.Append:
		a.within(n, s)
		return a.assign(n.Name.Value, word{}, s)
	case n.Name.Value == "PATH":
		return a.assign("PATH", a.expandOne(n.Value, s.with("PATH", literalWord(samePath))), s)
	}
	value := a.expandOne(n.Value, s)
	value.isMatch = value.hasWildcard()
	return a.assign(n.Name.Value, value, s)
}

// declare is for export, local and their like.
func (a *analysis) declare(c *syntax.DeclClause, s state) state {
	var hasName, hasOption bool
	for _, n := range c.Args {
		if n.Name == nil {
			switch option := a.expandOne(n.Value, s); {
			case !option.isKnown, !strings.HasPrefix(option.text, "-"), strings.Contains(option.text, "n"):
				a.doubt("a variable that another names")
			case strings.Contains(option.text, "p"):
				a.Does = append(a.Does, "environment")
			default:
				hasOption = true
			}
			continue
		}
		hasName, s = true, a.assignment(n, s)
		if n.Name.Value != "PATH" && (hasOption || n.Naked && c.Variant.Value != "export") { // An option may change its value.
			s = s.with(n.Name.Value, word{})
		}
	}
	if !hasName {
		a.Does = append(a.Does, "environment")
	}
	return s
}
