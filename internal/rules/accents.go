package rules

import (
	"errors"
	"slices"

	"cel.dev/cel-go/common/types/ref"
	"golang.org/x/text/unicode/norm"
)

// asComposedToo is the wrapping that runs composeOperand.
const asComposedToo = "asComposedToo"

var errAccent = errors.New("a text has an accent saved apart from its letter, and the result depends on that")

// compareAccentsBothWays has a text compared with an accented literal both as written and composed.
func (f *frame) compareAccentsBothWays(c comparison) {
	// A literal that is not composed was written with an escape, so the difference is meant.
	if texts := c.literals.texts; slices.ContainsFunc(texts, hasAccent) && !slices.ContainsFunc(texts, isUncomposed) {
		f.wrapOperand(c, c.side, asComposedToo)
	}
}

func hasAccent(text string) bool { return !norm.NFD.IsNormalString(text) }

func isUncomposed(text string) bool { return !norm.NFC.IsNormalString(text) }

// composeOperand gives a text that is not in normal form C a second reading, in which it is.
func composeOperand(args ...ref.Val) ref.Val {
	written := args[0]
	s := args[1].(scopeValue).scope
	composed, changed := mapTexts(written, norm.NFC.String)
	if !changed {
		return written
	}
	s.disagreement = errAccent
	// Lists cannot be compared, so the readings go by their numbers.
	return []ref.Val{written, composed}[s.either(0, 1).(int)]
}
