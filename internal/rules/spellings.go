package rules

import (
	"regexp"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"golang.org/x/net/idna"

	"github.com/interlock-pdp/interlock/internal/textform"
)

// spellings are how a policy's literals write the hosts and addresses that can be written in several ways.
// A call's own is given to rules in that way, so that no other spelling gets round a list.
type spellings struct {
	punycode  []string            // labels, or the start of one
	addresses map[string][]string // by their folded form
}

var punycodeLabel = regexp.MustCompile(`xn--[a-z0-9-]*`)

func (s *spellings) learn(tree *ast.AST) {
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(n ast.Expr) {
		value, _ := n.AsLiteral().(types.String)
		literal := string(value)
		s.punycode = append(s.punycode, punycodeLabel.FindAllString(literal, -1)...)
		if _, domain, isAddress := strings.Cut(literal, "@"); isAddress && domain == strings.ToLower(domain) {
			if s.addresses == nil {
				s.addresses = map[string][]string{}
			}
			s.addresses[textform.Fold(literal)] = append(s.addresses[textform.Fold(literal)], literal)
		}
	}))
}

// host takes a canonical host, which is in Unicode.
func (s *spellings) host(host string) string {
	if len(s.punycode) == 0 {
		return host
	}
	encoded, err := idna.Punycode.ToASCII(host)
	if err == nil && slices.ContainsFunc(s.punycode, func(label string) bool { return strings.Contains(encoded, label) }) {
		return encoded
	}
	return host
}

// address leaves one as it is unless the policy has it only in another letter case.
func (s *spellings) address(address string) string {
	if known := s.addresses[textform.Fold(address)]; len(known) > 0 && !slices.Contains(known, address) {
		return known[0]
	}
	return address
}
