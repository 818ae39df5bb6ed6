// Package provenance tells where the text in a conversation came from: the user, a trusted field of
// a tool's result, the agent, or an outsider. docs/provenance.md has the rules that it follows.
package provenance

import (
	"maps"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// An Index answers questions about one session: the history at hand, what the session has shown before,
// and what the other members of its task have. It reads each text when a question first needs it and
// only once, even as the history grows or changes. It is not safe for concurrent use.
type Index struct {
	history     *transcript.History
	declaration func(tool string) *v1.Tool
	key         feedback.Key
	task        taskView

	pieces
	parsed
}

// parsed is all that rests on the policy's declarations, or can be worked out again.
type parsed struct {
	// These are by message of the history.
	results map[int]any
	failed  map[int]bool
	// The first cleanMessages do not taint. With tainted, the next one does.
	cleanMessages int
	tainted       bool

	// Each corpus is made on first use, since most requests need none.
	corpora [kindsOfCorpus]*corpus
	// layouts are by the number of a piece.
	layouts                  map[int]*layout
	keys                     keyCache
	resultBytes, layoutBytes int
}

// NewIndex takes a function that gives the declaration of any tool that the history may name,
// and the key that tells Interlock's own feedback.
func NewIndex(history *transcript.History, declaration func(tool string) *v1.Tool, key feedback.Key) *Index {
	return &Index{history: history, declaration: declaration, key: key}
}

// History returns the one at hand.
func (x *Index) History() *transcript.History { return x.history }

// Show puts another history at hand, and reports whether it only adds to the last.
func (x *Index) Show(history *transcript.History) (adds bool) {
	was := x.history
	if x.history = history; history == was {
		return true
	}
	same := transcript.CommonStart(was.Messages, history.Messages)
	if same == len(was.Messages) {
		return true
	}
	x.unplaceFrom(same)
	maps.DeleteFunc(x.results, func(message int, _ any) bool {
		if message >= same {
			x.resultBytes -= len(was.Messages[message].Text)
		}
		return message >= same
	})
	maps.DeleteFunc(x.failed, func(message int, _ bool) bool { return message >= same })
	x.cleanMessages, x.tainted = min(x.cleanMessages, same), false
	return false
}

// Reread has all text read again, by another policy.
func (x *Index) Reread(declaration func(tool string) *v1.Tool) {
	x.declaration, x.parsed = declaration, parsed{}
}

// Bytes estimates the index's memory, with the texts that it keeps alive.
func (x *Index) Bytes() int {
	const perParsedByte = 8
	n := x.pieceBytes + perParsedByte*x.resultBytes + x.layoutBytes
	for _, c := range x.corpora {
		if c != nil {
			n += c.bytes()
		}
	}
	return n
}

// An Answer is that of a question about one value.
type Answer struct {
	Yes bool
	// Sought is the value in the form that was looked for.
	Sought string
	// cause is what stands in prose, for Dictated: the value, or what was looked up to find it.
	cause string
}
