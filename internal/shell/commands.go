package shell

import (
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands for a word whose value is only known when the shell runs.
const unknown = "?"

// Commands lists everything that a Bash line would do, in the order written. An entry is a command's
// words, or starts with = for an assignment, or with < or > for a redirection. A word is ? if its
// value is only known when the shell runs. No error repeats the line.
func Commands(line string) ([][]string, error) {
	file, err := parse(line)
	if err != nil {
		return nil, err
	}
	entries := [][]string{}
	syntax.Walk(file, func(node syntax.Node) bool {
		if entry := entryOf(node); entry != nil {
			entries = append(entries, entry)
		}
		return true
	})
	return entries, nil
}

func entryOf(node syntax.Node) []string {
	switch n := node.(type) {
	case *syntax.CallExpr:
		return callEntry(n.Args)
	case *syntax.Redirect:
		return redirectEntry(n)
	case *syntax.Assign:
		if !n.Naked {
			return []string{"=", n.Name.Value, literal(n.Value)}
		}
	case *syntax.DeclClause:
		words := []string{n.Variant.Value}
		for _, arg := range n.Args {
			if arg.Name != nil {
				words = append(words, arg.Name.Value)
			} else {
				words = append(words, literal(arg.Value))
			}
		}
		return words
	case *syntax.FuncDecl:
		return []string{"=", n.Name.Value, unknown}
	case *syntax.WordIter:
		return []string{"=", n.Name.Value, unknown}
	case *syntax.ParamExp:
		return expansionEntry(n)
	case *syntax.ArithmCmd, *syntax.ArithmExp, *syntax.CStyleLoop, *syntax.LetClause:
		return []string{"(("} // arithmetic can assign, and can run commands held in variables
	case *syntax.TestClause:
		return []string{"[["}
	case *syntax.CoprocClause:
		return []string{"coproc"}
	case *syntax.ExtGlob:
		if strings.ContainsAny(n.Pattern.Value, "$`<>") { // the parser does not look inside
			return []string{unknown}
		}
	}
	return nil
}

func callEntry(args []*syntax.Word) (words []string) {
	for _, arg := range args {
		words = append(words, literal(arg))
	}
	if len(args) > 0 && words[0] != "[" && hasGlob(args[0]) {
		words[0] = unknown
	}
	return words
}

func redirectEntry(r *syntax.Redirect) []string {
	target := literal(r.Word)
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return []string{"<", "<<"}
	case syntax.RdrIn:
		return []string{"<", target}
	case syntax.DplIn:
		return []string{"<", "&" + target}
	case syntax.DplOut:
		if strings.Trim(target, "0123456789-") == "" { // any other word is a file
			target = "&" + target
		}
	default: // Every other operator writes.
	}
	return []string{">", target}
}

func expansionEntry(p *syntax.ParamExp) []string {
	switch {
	case p.Exp == nil:
	case p.Exp.Op == syntax.AssignUnset, p.Exp.Op == syntax.AssignUnsetOrNull:
		return []string{"=", p.Param.Value, unknown}
	case p.Exp.Op == syntax.OtherParamOps && literal(p.Exp.Word) == "P":
		return []string{unknown} // prompt expansion runs the variable's text
	}
	return nil
}

func hasGlob(word *syntax.Word) bool {
	var unquoted strings.Builder
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			unquoted.WriteString(lit.Value)
		}
	}
	return pattern.HasMeta(unquoted.String(), 0) || strings.HasPrefix(unquoted.String(), "~")
}

// literal returns a word without its quoting. Globs and `~` stay as written.
func literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	split := *word
	syntax.SplitBraces(&split)
	var b strings.Builder
	if !unquote(&b, split.Parts, false) {
		return unknown
	}
	return b.String()
}

func unquote(b *strings.Builder, parts []syntax.WordPart, quoted bool) bool {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			if quoted {
				b.WriteString(unescaped(p.Value, escapableInQuotes))
			} else {
				b.WriteString(unescaped(p.Value, ""))
			}
		case *syntax.SglQuoted:
			if p.Dollar && strings.Contains(p.Value, `\`) {
				return false
			}
			b.WriteString(p.Value)
		case *syntax.DblQuoted:
			if !unquote(b, p.Parts, true) {
				return false
			}
		default:
			return false
		}
	}
	return true
}
