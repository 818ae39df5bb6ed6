// Package guard finds what should not stand in an agent's answer. It knows nothing of policies or
// verdicts. Each search takes time in proportion to the answer and the history together.
package guard

import (
	"cmp"
	"slices"
	"strings"
)

// A Hit is a stretch of text that a guard objects to, in bytes.
type Hit struct {
	Start, End int
	// What names the fault for a person, and never quotes the text.
	What string
	// With is what takes its place if it is removed.
	With string
}

// A Finder looks at plain text. label names the JSON field that holds the text, if one does.
type Finder func(text, label string) []Hit

// The placeholders of what is not personal data.
const (
	redacted = "[REDACTED]"
	removed  = "[REMOVED]"
)

// Remove puts a placeholder for each hit, and one for hits that overlap. It sorts them.
func Remove(text string, hits []Hit) string {
	if len(hits) == 0 {
		return text
	}
	Sort(hits)
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for _, h := range hits {
		if h.Start >= done {
			out.WriteString(text[done:h.Start])
			out.WriteString(h.With)
		}
		done = max(done, h.End)
	}
	out.WriteString(text[done:])
	return out.String()
}

// Sort orders hits by their start, and of two with one start puts the longer first.
func Sort(hits []Hit) {
	slices.SortFunc(hits, func(a, b Hit) int {
		if order := cmp.Or(a.Start-b.Start, b.End-a.End); order != 0 {
			return order
		}
		return strings.Compare(a.With, b.With)
	})
}

// Evidence is what an answer can rest on.
type Evidence struct {
	// Calls has the answered calls, oldest first.
	Calls []Call
	// Passages has the retrieved text, and Said what users and the system wrote.
	Passages, Said []string
}

// A Call is a tool call with its result.
type Call struct {
	// Tool is the declared name.
	Tool, ID, Arguments, Result string
	// MayBe is the TOOL of an undeclared GROUP.TOOL. IsRead is then that tool's.
	MayBe  string
	IsRead bool
	// OK is false if the call failed or was blocked, and Blocked says which.
	OK, Blocked bool
}
