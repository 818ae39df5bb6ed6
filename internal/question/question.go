// Package question holds what the engine asks the judge, so that neither imports the other.
package question

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A Question asks whether one call meets some constraints. The judge changes none of it.
type Question struct {
	Agent       string
	Constraints []Constraint
	// Prompt is the policy's.
	Prompt string
	// Tool is the declaration of the called tool. It may have only a name.
	Tool     *v1.Tool
	Proposal *v1.ToolCallProposal
	// History is the conversation without the proposed call. Nil is an empty one.
	History *transcript.History
	// Delegated means that an agent may have written the history's user and system messages.
	Delegated bool
	// Words has what the user and the system wrote in the task's other sessions.
	Words []*v1.Message
	// Aliases has the declared name of each tool that the history calls by another.
	Aliases map[string]string
	// Results says what is known of the history's results, by message.
	Results map[int]Result
	// Allowed has the task's allowed calls that the history lacks, oldest first.
	Allowed []Allowed

	// Principal and Attributes may be nil.
	Principal  *v1.Principal
	Attributes *structpb.Struct
	Route      string
	Labels     []string
	Now        time.Time

	// Unanswerable, if set, says what is missing that a judge would have to see.
	Unanswerable string
	// Budget, if set, pays for each request to a model.
	Budget Budget
}

// DeclaredName returns the name by which constraints know a tool of the history.
func (q *Question) DeclaredName(tool string) string { return cmp.Or(q.Aliases[tool], tool) }

// A Constraint has Text, or Intent set.
type Constraint struct {
	ID, Text string
	Intent   bool
	// Permissions has what results hold in the fields that can show a permission for it.
	Permissions []Permission
}

// A Permission is the value of one such field.
type Permission struct {
	// Message is the index of the result.
	Message int
	// Field is its own key, without those that lead to it.
	Field, Value string
}

// A Result is what the policy and the server know of a tool's result.
type Result struct {
	// Trusted has the fields that no outsider writes.
	Trusted []string
	// Blocked means that it is Interlock's feedback on a call that did not run.
	Blocked bool
}

// An Allowed is a call that the server let run.
type Allowed struct {
	Tool, Arguments string
	// Unread means that its arguments are not known.
	Unread bool
}

// A Budget bounds the tokens that questions use.
type Budget interface {
	// Reserve sets aside the most that a request may use, or says in one clause why it must not be
	// made. settle gives back what was not used.
	Reserve(ctx context.Context, tokens int64) (settle func(used int64), err error)
}
