package rules

import (
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
)

// A comparison is a call that holds some value against a policy's literals, which may reach it through lists, lets and macros.
type comparison struct {
	call     ast.Expr
	function string
	operands []ast.Expr
	// subject is the value, and side its place among the operands. literals is the other operand.
	subject, literals value
	side              int
}

func comparisonOf(call ast.Expr, operands []ast.Expr, values []value) (c comparison, ok bool) {
	if len(operands) != 2 {
		return c, false
	}
	c = comparison{call: call, function: call.AsCall().FunctionName(), operands: operands}
	switch c.function {
	case operators.Equals, operators.NotEquals, operators.In:
		if len(values[1].texts) == 0 {
			c.side = 1
		}
	case "startsWith", "endsWith", "contains", "matches":
	default:
		return c, false
	}
	c.subject = values[c.side]
	c.literals = values[1-c.side]
	if c.function == operators.In && c.side == 1 {
		c.subject = itemOf(c.subject)
	}
	return c, len(c.literals.texts) > 0
}

// anchors reports whether each literal has to stand at the start of the subject, and at its end.
func (c comparison) anchors() (start, end bool) {
	switch {
	case c.literals.joined, c.function == "contains", c.function == "matches":
		return false, false
	case c.function == "startsWith":
		return true, false
	case c.function == "endsWith":
		return false, true
	}
	return true, true
}
