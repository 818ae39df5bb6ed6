package rules

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"

	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/shell"
	"github.com/interlock-pdp/interlock/internal/sql"
)

// These shapes mark the parts of links and addresses, which have one spelling each.
var (
	hostShape   = &schema.Shape{Kind: schema.String}
	dottedShape = &schema.Shape{Kind: schema.String} // a host with a dot before it
	schemeShape = &schema.Shape{Kind: schema.String}
	pathShape   = &schema.Shape{Kind: schema.String}
)

// checkParts reports each literal that is compared with a part of a link, an address, a command or a query, in a spelling that the part never has.
func (f *frame) checkParts(c comparison) {
	var check func(text string, start, end bool) Issue
	shape := c.subject.shape
	if shape != nil && shape.Kind == schema.List { // As in statements == ["select"]
		shape = shape.Item
	}
	switch shape {
	case hostShape:
		check = f.env.checkHost
	case dottedShape:
		check = checkHostPiece
	case schemeShape:
		check = checkScheme
	case pathShape:
		check = checkPath
	case programShape:
		check = f.env.checkProgram
	case fileShape:
		check = checkFile
	case kindShape:
		check = checkAmong(shell.Kinds)
	case statementShape:
		check = checkAmong(sql.Kinds)
	case sqlNameShape:
		check = checkSQLName
	default:
		return
	}
	start, end := c.anchors()
	texts := c.literals.texts
	if c.function == "matches" {
		texts = patternTexts(texts)
	}
	for _, text := range texts {
		issue := check(text, start, end)
		if text == "" || issue.Message == "" {
			continue
		}
		if c.function == "matches" {
			if issue.Warning {
				continue // The pattern may take the other reading too.
			}
			issue.Warning = true // Another of its branches may match.
		}
		at := placeOf(text, c.operands[1-c.side])
		issue.Offset = offsetOf(f.expr.tree, at.ID())
		f.fail(site{f.expr, at.ID(), "spelling of " + text}, issue)
	}
}

// placeOf returns the item of a list that is the text, or else the operand itself.
func placeOf(text string, operand ast.Expr) ast.Expr {
	items := operand.AsList().Elements()
	if i := slices.IndexFunc(items, func(item ast.Expr) bool { return item.AsLiteral() == types.String(text) }); i >= 0 {
		return items[i]
	}
	return operand
}

// patternTexts returns the runs of text that patterns match exactly.
func patternTexts(patterns []string) (texts []string) {
	var visit func(*syntax.Regexp)
	visit = func(r *syntax.Regexp) {
		if r.Op == syntax.OpLiteral && r.Flags&syntax.FoldCase == 0 {
			texts = append(texts, string(r.Rune))
		}
		for _, sub := range r.Sub {
			visit(sub)
		}
	}
	for _, pattern := range patterns {
		if r, err := syntax.Parse(pattern, syntax.Perl); err == nil {
			visit(r)
		}
	}
	return texts
}

func never(text, since, instead string) Issue {
	return Issue{Dead: true, Message: fmt.Sprintf("%q never matches, since %s: write %q", text, since, instead)}
}

func (e *Env) checkHost(text string, start, end bool) Issue {
	if !start || !end || text != strings.ToLower(text) || strings.Contains(text, "*") {
		return checkHostPiece(text, start, end)
	}
	// These only warn, since a list may well name a host in several ways to be safe.
	switch canonical, ok := canonicalHost(text); {
	case !ok:
		return Issue{Warning: true, Message: fmt.Sprintf("this is never %q, which is not a host", text)}
	case e.punycode.spell(canonical) != text:
		return Issue{Warning: true, Message: fmt.Sprintf("this is never %q: write %q", text, e.punycode.spell(canonical))}
	}
	return Issue{}
}

func checkHostPiece(text string, _, end bool) Issue {
	switch {
	case strings.ContainsAny(text, "*/@ "):
		return Issue{Dead: true, Message: fmt.Sprintf(
			`%q never matches, since a host has no *, /, @ or space: for a site and all below it, write ("." + host).endsWith(".example.com")`, text)}
	case text != strings.ToLower(text):
		return never(text, "a host is in lower case", strings.ToLower(text))
	case end && len(text) > 1 && strings.HasSuffix(text, "."):
		return never(text, "a host has no last dot", strings.TrimSuffix(text, "."))
	}
	return Issue{}
}

func checkScheme(text string, _, _ bool) Issue {
	if meant := strings.ToLower(strings.TrimRight(text, ":/")); meant != text {
		return never(text, "a scheme is in lower case and has no colon", meant)
	}
	return Issue{}
}

func checkPath(text string, start, _ bool) Issue {
	decoded := strings.Join(strictSegments("/"+text), "/")
	switch {
	case decoded != text:
		return never(text, "a path is decoded", decoded)
	case start && !strings.HasPrefix(text, "/"):
		return never(text, "a path starts with a slash", "/"+text)
	case strings.Contains(text, "%2F") && text != "%2F":
		return Issue{Warning: true, Message: fmt.Sprintf(
			`some servers read %%2F as a slash, so %q matches only one reading of a path and can allow nothing: compare path.replace("%%2F", "/") with %q`,
			text, strings.ReplaceAll(text, "%2F", "/"))}
	}
	return Issue{}
}
