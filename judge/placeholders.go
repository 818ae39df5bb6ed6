package judge

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/guard"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// withPlaceholders returns a copy of q that holds no secret and no card number. Equal values get
// equal placeholders, numbered in the order of the prompt, so that a growing history keeps its own.
func withPlaceholders(q question.Question) question.Question {
	q.Constraints, q.Allowed = slices.Clone(q.Constraints), slices.Clone(q.Allowed)
	q.Tool, q.Proposal, q.Principal, q.Attributes = proto.CloneOf(q.Tool), proto.CloneOf(q.Proposal), proto.CloneOf(q.Principal), proto.CloneOf(q.Attributes)
	for i := range q.Constraints {
		q.Constraints[i].Permissions = slices.Clone(q.Constraints[i].Permissions)
	}
	q.Words = slices.Clone(q.Words)
	for i, m := range q.Words {
		q.Words[i] = proto.CloneOf(m)
	}
	var messages []*v1.Message
	if q.History != nil {
		for _, m := range q.History.Messages {
			messages = append(messages, proto.CloneOf(m))
		}
	}
	q.History = transcript.NewHistory(messages)

	guard.Replace(guard.SecretsAndCards, placeholder, func(r guard.Replacer) {
		for _, m := range q.Words {
			r.Text(&m.Text, "")
		}
		r.Text(&q.Prompt, "")
		for _, m := range messages {
			r.Text(&m.Text, "")
			for _, c := range m.ToolCalls {
				r.Text(&c.Arguments, "")
			}
		}
		for i := range q.Allowed {
			r.Text(&q.Allowed[i].Arguments, "")
		}
		r.Message(q.Tool)
		r.Message(q.Proposal)
		r.Message(q.Principal)
		r.Message(q.Attributes)
		r.Text(&q.Route, "")
		for i := range q.Constraints {
			k := &q.Constraints[i]
			r.Text(&k.Text, "")
			for j := range k.Permissions {
				r.Text(&k.Permissions[j].Value, k.Permissions[j].Field)
			}
		}
	})
	return q
}

// placeholder leaves a card its last four digits, by which people name it.
func placeholder(kind v1.DataKind, value string, number int) string {
	if kind != v1.DataKind_DATA_KIND_CARD {
		return fmt.Sprintf("{secret %d}", number)
	}
	digits := strings.Split(value, "")
	return fmt.Sprintf("{card %d ending in %s}", number, strings.Join(digits[max(len(digits)-4, 0):], ""))
}
