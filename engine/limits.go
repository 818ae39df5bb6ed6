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
	ArgumentBytes: 1 << 20, ArgumentDepth: 64, PolicyBytes: 8 << 20, Tools: 5000, Constraints: 5000, JudgeTextChars: 5000,
}

// AnyPolicy is for a policy that has been accepted before, perhaps under other limits.
var AnyPolicy = Limits{PolicyBytes: math.MaxInt, Tools: math.MaxInt, Constraints: math.MaxInt, JudgeTextChars: math.MaxInt}

// maxSpan bounds windows and expiries, so that times computed from them cannot overflow.
const maxSpan = 3660 * 24 * time.Hour

// checkSize reports false if the policy is too large to look at further.
func (c *compiler) checkSize(limits Limits) bool {
	switch s := c.Source; {
	case len(s.Tools) > limits.Tools:
		c.errorf("tools", "the policy has %d tools, and the limit is %d", len(s.Tools), limits.Tools)
	case len(s.Constraints) > limits.Constraints:
		c.errorf("constraints", "the policy has %d constraints, and the limit is %d", len(s.Constraints), limits.Constraints)
	case proto.Size(s) > limits.PolicyBytes:
		c.errorf("", "the policy is larger than the limit of %d bytes", limits.PolicyBytes)
	default:
		for i, k := range s.Constraints {
			if utf8.RuneCountInString(k.Judge) > limits.JudgeTextChars {
				c.errorf(fmt.Sprintf("constraints[%d].judge", i), "constraint %q: judge is longer than the limit of %d characters", k.Id, limits.JudgeTextChars)
			}
		}
		return true
	}
	return false
}
