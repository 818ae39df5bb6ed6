// Package provenance tells where the text in a conversation came from: the user, a trusted field of
// a tool's result, the agent, or an outsider. docs/provenance.md has the rules that it follows.
package provenance

import (
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// An Index answers questions about one history. It reads each message when a question first needs it
// and only once, even if the history grows between questions. It is not safe for concurrent use.
type Index struct {
	history     *transcript.History
	declaration func(tool string) *v1.Tool
	key         feedback.Key

	// These are by message.
	results  map[int]any
	failed   map[int]bool
	userText []string // what a user or the system wrote, folded
	sources  []source
	outside  []outsideText

	// tainted is of the first taintSeen messages.
	tainted   bool
	taintSeen int
}

// NewIndex takes a function that gives the declaration of any tool that the history may name,
// and the key that tells Interlock's own feedback.
func NewIndex(history *transcript.History, declaration func(tool string) *v1.Tool, key feedback.Key) *Index {
	return &Index{history: history, declaration: declaration, key: key}
}

// An Answer is that of FromUser, Trusted or Planted.
type Answer struct {
	Yes bool
	// Sought is the value in the form that was looked for, which Doubt takes.
	Sought string
}
