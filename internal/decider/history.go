package decider

import (
	"cmp"
	"errors"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// readHistory takes the messages out of a history, checks it and the request's other short text, and finds the agent.
func (d *Decider) readHistory(c Caller, who *v1.SessionHistory, other string) ([]*v1.Message, engine.Agent, error) {
	messages, err := d.takeMessages(who)
	if err == nil {
		err = d.checkContext(who, other)
	}
	if err != nil {
		return nil, engine.Agent{}, err
	}
	agent, err := c.Policies.Agent(who.Agent)
	return messages, agent, err
}

// checkContext takes a history without its messages.
func (d *Decider) checkContext(who *v1.SessionHistory, requestID string) error {
	if who.TokensUsed < 0 {
		return refusal.Invalid("history.tokens_used cannot be negative")
	}
	if err := cmp.Or(engine.CheckAttributes(who.Attributes), engine.CheckAttributes(who.Principal.GetAttributes())); err != nil {
		return refusal.Invalid("history: %v", err)
	}
	if size, limit := proto.Size(who)+len(requestID), d.Limits.ContextBytes; size > limit {
		return refusal.OverLimit("bytes of principal, attributes and IDs", size, limit)
	}
	return nil
}

// takeMessages removes the conversation from a history, in whichever form it came.
func (d *Decider) takeMessages(who *v1.SessionHistory) (messages []*v1.Message, err error) {
	field, limit := "history", d.Limits.Messages
	switch t := who.Transcript; {
	case t == nil:
		messages, err = who.Messages, transcript.Validate(who.Messages)
	case len(who.Messages) > 0:
		return nil, refusal.Invalid("history has both messages and a transcript; send one")
	default:
		field = "history.transcript"
		messages, err = transcript.ConvertUpTo(limit, t.Format, []byte(t.Json))
	}
	if errors.Is(err, transcript.ErrTooLong) {
		return nil, refusal.New(codes.InvalidArgument, "OVER_LIMIT", fmt.Sprintf("there are more messages in the history than the limit of %d", limit))
	} else if err != nil {
		return nil, refusal.Invalid("%s: %v", field, err)
	}
	if len(messages) > limit {
		return nil, refusal.OverLimit("messages in the history", len(messages), limit)
	}
	who.Messages, who.Transcript = nil, nil
	return messages, nil
}
