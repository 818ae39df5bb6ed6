package rules

import (
	"errors"
	"net/netip"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
)

func init() {
	declare(function{name: "in_cidr", params: []*cel.Type{text, cel.DynType}, result: cel.BoolType, cost: costOfSizes, run: inCIDR, check: checkRanges})
}

// inCIDR is false for a host's name, and an error for text that is neither a name nor an address in its one plain form.
func inCIDR(in input) (any, error) {
	inner, err := parseRange(in.text(0))
	if _, isName := canonicalHost(in.text(0)); err != nil && !isName {
		return nil, errors.New("not an address, a range or a host's name")
	}
	var isInside bool
	for item := range eachOf(in.args[1]) {
		text, _ := item.(types.String)
		outer, err := parseRange(string(text))
		if err != nil {
			return nil, errors.New("a range is not one such as 10.0.0.0/8")
		}
		isInside = isInside || outer.Contains(inner.Addr()) && outer.Bits() <= inner.Bits()
	}
	return isInside, nil
}

// parseRange takes an address for the range of itself, and IPv4 within IPv6 for IPv4.
func parseRange(text string) (netip.Prefix, error) {
	if strings.Contains(text, "/") {
		const mappedBits = 96
		prefix, err := netip.ParsePrefix(text)
		if prefix.Addr().Is4In6() && prefix.Bits() >= mappedBits {
			prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-mappedBits)
		}
		return prefix, err
	}
	address, err := netip.ParseAddr(strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), "."))
	address = address.WithZone("").Unmap()
	return netip.PrefixFrom(address, address.BitLen()), err
}

func checkRanges(f *frame, args []ast.Expr, _ []value) {
	for _, n := range append([]ast.Expr{args[1]}, args[1].AsList().Elements()...) {
		if literal, isLiteral := n.AsLiteral().(types.String); isLiteral {
			if _, err := parseRange(string(literal)); err != nil {
				f.failAt(n, "%q is not a range such as 10.0.0.0/8", literal)
			}
		}
	}
}
