package engine

import (
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
)

// Limits bound what the engine accepts.
type Limits struct {
	ArgumentBytes, ArgumentDepth                    int
	PolicyBytes, Tools, Constraints, JudgeTextChars int
}

// DefaultLimits apply unless the operator sets others.
var DefaultLimits = Limits{
	ArgumentBytes: 2 << 20, ArgumentDepth: 64, PolicyBytes: 8 << 20, Tools: 5000, Constraints: 5000, JudgeTextChars: 50000,
}

// AnyPolicy is for a policy that has been accepted before, perhaps under other limits.
var AnyPolicy = Limits{PolicyBytes: math.MaxInt, Tools: math.MaxInt, Constraints: math.MaxInt, JudgeTextChars: math.MaxInt}

// maxSpan bounds windows and expiries, so that times computed from them cannot overflow.
const maxSpan = 3660 * 24 * time.Hour

// maxGuards bounds how often one answer is read.
const maxGuards = 200

// checkSize reports false if the policy is too large to look at further.
func (c *compiler) checkSize(limits Limits) bool {
	switch s, o := c.Source, c.Source.Output; {
	case len(s.Tools) > limits.Tools:
		c.errorf("tools", "the policy has %d tools, and the limit is %d", len(s.Tools), limits.Tools)
	case len(s.Constraints) > limits.Constraints:
		c.errorf("constraints", "the policy has %d constraints, and the limit is %d", len(s.Constraints), limits.Constraints)
	case len(o.GetDetect())+len(o.GetSensitive())+len(o.GetWords())+len(o.GetConstraints())+len(o.GetFalseSuccess().GetClaims()) > maxGuards:
		c.errorf("output", "the policy has more output guards and claims than the limit of %d", maxGuards)
	case proto.Size(s) > limits.PolicyBytes:
		c.errorf("", "the policy is larger than the limit of %d bytes", limits.PolicyBytes)
	default:
		checkText := func(list string, i int, id, text string) {
			if utf8.RuneCountInString(text) > limits.JudgeTextChars {
				c.errorf(fmt.Sprintf("%s[%d].judge", list, i), "constraint %q: judge is longer than the limit of %d characters", id, limits.JudgeTextChars)
			}
		}
		for i, k := range s.Constraints {
			checkText("constraints", i, k.Id, k.Judge)
		}
		for i, k := range o.GetConstraints() {
			checkText("output.constraints", i, k.Id, k.Judge)
		}
		return true
	}
	return false
}
