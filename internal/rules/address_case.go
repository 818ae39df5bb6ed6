package rules

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/textform"
)

// A mail address matches a rule's literals in any letter case. That takes two steps, and without
// either, a change of case would get round a list:
//
//   - A comparison that the checker can see is made on both sides folded. That covers a piece, as
//     in startsWith("ceo@"), and a policy that writes one address in several ways.
//   - The address itself takes the spelling of the literal that it matches. That covers what the
//     checker cannot follow, such as the keys of a map and the functions on sets.

// addressShape marks a value as a mail address.
var addressShape = &schema.Shape{Kind: schema.String}

// inAnyCase is the wrapping that runs foldOperand.
const inAnyCase = "inAnyCase"

func (f *frame) compareAddressInAnyCase(c comparison) {
	if c.subject.shape != addressShape || c.function == "matches" {
		return
	}
	f.wrapOperand(c, c.side, inAnyCase)
	// A constant list that is left as it is can be searched as a set.
	if !isFoldedConstant(c.operands[1-c.side]) {
		f.wrapOperand(c, 1-c.side, inAnyCase)
	}
}

func foldOperand(args ...ref.Val) ref.Val {
	folded, _ := mapTexts(args[0], textform.Fold)
	return folded
}

func isFoldedConstant(n ast.Expr) bool {
	if n.Kind() == ast.ListKind {
		return !slices.ContainsFunc(n.AsList().Elements(), func(item ast.Expr) bool { return !isFoldedConstant(item) })
	}
	text, ok := n.AsLiteral().(types.String)
	return ok && textform.Fold(string(text)) == string(text)
}

// addressLiterals has the ways in which a policy writes each address, by its folded form.
type addressLiterals map[string][]string

func (a addressLiterals) learn(literal string) {
	if _, domain, isAddress := strings.Cut(literal, "@"); isAddress && domain == strings.ToLower(domain) {
		folded := textform.Fold(literal)
		a[folded] = append(a[folded], literal)
	}
}

// spell leaves an address as it is unless the policy has it only in another letter case.
func (a addressLiterals) spell(address string) string {
	if known := a[textform.Fold(address)]; len(known) > 0 && !slices.Contains(known, address) {
		return known[0]
	}
	return address
}
