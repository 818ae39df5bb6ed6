package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/interlock-pdp/interlock/internal/lazy"
	"github.com/interlock-pdp/interlock/internal/paths"
)

// A word is one argument, or all that a glob matches. The zero value is for one of which nothing is known.
type word struct {
	// text is as the program gets it, but for a glob. If the word is not known, it is the start that is.
	text    string
	pattern string
	isKnown bool
	// tail is the end that is known of a word that is not.
	tail string
	// maySplit means that what is not known of it may be several words, and so options.
	maySplit bool
	// isMatch is for a variable that holds one of the files that its pattern matches.
	isMatch bool
	// isPipe is for a process substitution, which has printed something.
	isPipe  bool
	printed *output
}

func literalWord(text string) word {
	return word{text: text, pattern: paths.Escape(text), isKnown: true}
}

// globWord is for a pattern that a program matches itself.
func globWord(pattern string) word {
	return word{text: pattern, pattern: pattern, isKnown: true, isMatch: true}
}

// These stand for numbers that only the shell knows. The second is that of its latest job.
var (
	anyNumber = word{text: "0", pattern: "0", isKnown: true}
	ownJob    = word{text: "99999999", pattern: "99999999", isKnown: true}
)

func (w word) hasWildcard() bool {
	_, isName := paths.Name(w.pattern)
	return !isName
}

// after returns the word from a byte of its text on.
func (w word) after(n int) word {
	rest, isSame := strings.CutPrefix(w.pattern, w.text[:n])
	if w.text = w.text[n:]; !isSame {
		rest = paths.Escape(w.text)
	}
	w.pattern = rest
	return w
}

func (w word) joined(more word) word {
	if !w.isKnown {
		return w
	}
	more.text, more.pattern = w.text+more.text, w.pattern+more.pattern
	return more
}

// fields makes the words of one of the shell's.
type fields struct {
	done                []word
	text, pattern, tail []byte
	// hasBegun tells an empty word from none.
	hasBegun, isUnknown, maySplit bool
}

func (f *fields) add(text, pattern string) {
	if f.hasBegun = true; !f.isUnknown {
		f.text, f.pattern = append(f.text, text...), append(f.pattern, pattern...)
	} else {
		f.tail = append(f.tail, text...)
	}
}

func (f *fields) addUnknown(isQuoted bool) {
	f.hasBegun, f.isUnknown, f.maySplit, f.tail = true, true, f.maySplit || !isQuoted, nil
}

func (f *fields) end() {
	if f.hasBegun {
		f.done = append(f.done, word{text: string(f.text), pattern: string(f.pattern), isKnown: !f.isUnknown, tail: string(f.tail), maySplit: f.maySplit})
	}
	*f = fields{done: f.done}
}

// addValue takes that of a variable or a substitution, which outside quotes is split and matched against files.
func (f *fields) addValue(value word, isQuoted bool) {
	switch {
	case !value.isKnown:
		f.addUnknown(isQuoted)
	case isQuoted, value.isMatch && !strings.ContainsAny(value.text, " \t\n"):
		f.add(value.text, value.pattern)
	default:
		for i, field := range strings.Split(strings.NewReplacer("\t", " ", "\n", " ").Replace(value.text), " ") {
			if i > 0 {
				f.end()
			}
			if field != "" {
				f.add(field, field)
			}
		}
	}
}

func (a *analysis) expandAll(words []*syntax.Word, s state) (all []word) {
	for _, w := range words {
		all = append(all, a.expand(w, s)...)
	}
	return all
}

func (a *analysis) expand(w *syntax.Word, s state) []word {
	if pipe, is := w.Parts[0].(*syntax.ProcSubst); is && len(w.Parts) == 1 {
		return []word{{isPipe: true, printed: a.sequence(pipe.Stmts, s, nil).printed}}
	}
	var f fields
	split := *w
	if !syntax.SplitBraces(&split) {
		a.addParts(&f, w.Parts, s, false)
		f.end()
		return f.done
	}
	for alternative, err := range expand.BracesSeq(nil, &split) {
		if err != nil || !a.spend(1) {
			return append(f.done, word{maySplit: true})
		}
		a.addParts(&f, alternative.Parts, s, false)
		f.end()
	}
	return f.done
}

// expandOne is for a word that is neither split nor matched against files, such as a variable's value. w may be nil.
func (a *analysis) expandOne(w *syntax.Word, s state) word {
	f := fields{hasBegun: true}
	if w != nil {
		for i, part := range w.Parts {
			if lit, isLit := part.(*syntax.Lit); isLit {
				text := a.withHome(&f, lit.Value, i == 0, s)
				text = unescaped(text, "")
				f.add(text, paths.Escape(text))
			} else {
				a.addParts(&f, w.Parts[i:i+1], s, true)
			}
		}
	}
	f.end()
	return f.done[0]
}

// escapableInQuotes are the characters before which a backslash counts inside double quotes.
const escapableInQuotes = "$`\"\\"

// unescaped drops each backslash before one of some characters, or with none before any.
func unescaped(text, escapable string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// withHome adds what a ~ at the start of a word stands for, and returns the rest.
func (a *analysis) withHome(f *fields, text string, isStart bool, s state) string {
	first, _, _ := strings.Cut(text, "/")
	switch {
	case !isStart || !strings.HasPrefix(first, "~"):
		return text
	case first == "~":
		f.addValue(a.variable("HOME", s), true)
	default:
		f.addUnknown(true)
	}
	return text[len(first):]
}

func (a *analysis) addParts(f *fields, parts []syntax.WordPart, s state, isQuoted bool) {
	for _, part := range parts {
		before := len(f.text) + len(f.tail)
		switch p := part.(type) {
		case *syntax.Lit:
			if isQuoted {
				f.addValue(literalWord(unescaped(p.Value, escapableInQuotes)), true)
			} else {
				f.addUnquoted(a.withHome(f, p.Value, !f.hasBegun, s))
			}
		case *syntax.SglQuoted:
			text := p.Value
			if p.Dollar {
				text, _ = expand.Literal(nil, &syntax.Word{Parts: []syntax.WordPart{p}}) // Such a word expands without fail.
			}
			f.addValue(literalWord(text), true)
		case *syntax.DblQuoted:
			f.add("", "")
			a.addParts(f, p.Parts, s, true)
		case *syntax.ParamExp:
			f.addValue(a.parameter(p, s), isQuoted && !isList(p))
		case *syntax.CmdSubst:
			f.addOutput(a.condition(p.Stmts, s, nil).printed, isQuoted)
		case *syntax.ArithmExp:
			a.within(p, s)
			f.addValue(anyNumber, true)
		default:
			a.within(p, s)
			f.addUnknown(false)
		}
		if !a.spend(1 + max(0, len(f.text)+len(f.tail)-before)/bytesPerStep) {
			f.addUnknown(false)
		}
	}
}

func isList(p *syntax.ParamExp) bool {
	return p.Index != nil || p.Names != 0 || p.Param != nil && p.Param.Value == "@"
}

func (f *fields) addUnquoted(text string) {
	for text != "" {
		plain, rest, isEscaped := strings.Cut(text, `\`)
		pattern := plain
		if strings.HasSuffix(plain, "**") { // Only with a / after it does it go deeper.
			pattern = strings.TrimRight(plain, "*") + "*"
		}
		f.add(plain, pattern)
		if text = rest; isEscaped && rest != "" {
			f.add(rest[:1], paths.Escape(rest[:1]))
			text = rest[1:]
		}
	}
}

func (f *fields) addOutput(printed *output, isQuoted bool) {
	switch {
	case printed == nil, len(printed.names) > 1 && isQuoted:
		f.addUnknown(isQuoted)
	case printed.names == nil:
		f.addValue(literalWord(strings.TrimRight(printed.text, "\n")), isQuoted)
	default:
		for i, name := range printed.names {
			if i > 0 {
				f.end()
			}
			name.isMatch = true
			f.addValue(name, isQuoted)
		}
	}
}

// heredoc returns nil for one that is not all known.
func (a *analysis) heredoc(r *syntax.Redirect, s state) *output {
	if r.Hdoc == nil {
		return noInput
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) { // It is quoted.
		return &output{text: r.Hdoc.Lit()}
	}
	f := fields{hasBegun: true}
	for i, part := range r.Hdoc.Parts {
		if lit, isLit := part.(*syntax.Lit); isLit {
			f.add(unescaped(lit.Value, "$`\\"), "")
		} else {
			a.addParts(&f, r.Hdoc.Parts[i:i+1], s, true)
		}
	}
	if f.end(); len(f.done) > 1 || !f.done[0].isKnown || f.done[0].hasWildcard() {
		return nil
	}
	return &output{text: f.done[0].text}
}

// within follows the commands and notes the variables inside a node whose value does not matter.
func (a *analysis) within(node syntax.Node, s state) {
	syntax.Walk(node, func(node syntax.Node) bool {
		if !a.spend(1) {
			return false
		}
		switch n := node.(type) {
		case *syntax.Stmt:
			a.statement(n, s, nil)
			return false
		case *syntax.ParamExp:
			a.checkParameter(n, s)
		case *syntax.ExtGlob:
			if strings.ContainsAny(n.Pattern.Value, "$`<>") { // The parser does not look inside.
				a.doubt("an extended glob")
			}
		case *syntax.SglQuoted:
			a.checkSubscript(n.Value)
		}
		return true
	})
}

// checkSubscript is for text that Bash may take for arithmetic or a variable's name, where a subscript runs commands.
func (a *analysis) checkSubscript(text string) {
	if strings.Contains(text, "[") && subscriptWithCommand().MatchString(text) {
		a.doubt("a command in a subscript")
	}
}

var subscriptWithCommand = lazy.Regexp("\\w\\[[^]]*(\\$\\(|`)")
