package transcript

import (
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// CommonStart counts the first messages that two histories share.
func CommonStart(a, b []*v1.Message) (n int) {
	if len(a) > 0 && len(b) > 0 && &a[0] == &b[0] { // One has grown from the other.
		return min(len(a), len(b))
	}
	for n < min(len(a), len(b)) && (a[n] == b[n] || isSame(a[n], b[n])) {
		n++
	}
	return n
}

// isSame is proto.Equal, at a tenth of the cost.
func isSame(a, b *v1.Message) bool {
	isSameCall := func(a, b *v1.ToolCallProposal) bool {
		return a.Tool == b.Tool && a.Arguments == b.Arguments && a.CallId == b.CallId
	}
	return a.Role == b.Role && a.Text == b.Text && a.CallId == b.CallId && a.Tool == b.Tool &&
		a.IsError == b.IsError && a.Untrusted == b.Untrusted && a.Running == b.Running && slices.EqualFunc(a.ToolCalls, b.ToolCalls, isSameCall)
}
