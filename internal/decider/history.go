package decider

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/transcript"
	"github.com/interlock-pdp/interlock/store"
)

// A history is the whole conversation of one request, in whichever form it came.
type history struct {
	*store.History
	// carry is for reading the next part of its transcript.
	carry transcript.Carry
}

// readHistory takes the messages out of a request's history, and checks it and the request's other short text.
func (d *Decider) readHistory(ctx context.Context, c Caller, ss *sessions, who *v1.SessionHistory, other string) (h history, err error) {
	earlier, name, err := takeEarlier(who, &h.carry)
	if err != nil {
		return h, err
	}
	var messages []*v1.Message
	var refused error
	err = c.Share.Compute(ctx, func() { messages, refused = d.takeMessages(who, &h.carry) })
	if err := cmp.Or(err, refused); err != nil {
		return h, err
	}
	if err := d.checkContext(who, other); err != nil {
		return h, err
	}
	if name == nil {
		h.History = store.NewHistory(messages)
	} else if h.History, err = d.continued(ctx, c, ss, name, int(earlier.Drop), messages); err != nil {
		return h, err
	}
	if len(h.Messages) > d.Limits.Messages {
		return h, refusal.OverLimit("messages in the history", len(h.Messages), d.Limits.Messages)
	}
	return h, nil
}

func (d *Decider) continued(ctx context.Context, c Caller, ss *sessions, name []byte, drop int, more []*v1.Message) (*store.History, error) {
	if !ss.hasSession() {
		return nil, refusal.Invalid("history.messages[0].earlier needs a session_id")
	}
	if err := ss.lock(ctx); err != nil {
		return nil, err
	}
	defer ss.unlock()
	h, err := ss.own.Continue(ctx, name, drop, more, func(bytes int) error { return c.admit(min(bytes, d.Limits.HistoryBytes)) })
	switch {
	case errors.Is(err, store.ErrHistoryUnknown):
		return nil, errHistoryUnknown(err)
	case err == nil && h.Bytes > d.Limits.HistoryBytes:
		return nil, refusal.OverLimit("bytes of text in the whole history", h.Bytes, d.Limits.HistoryBytes)
	}
	return h, err
}

func errHistoryUnknown(why error) error {
	return refusal.New(codes.FailedPrecondition, "HISTORY_UNKNOWN", why.Error()+"; send the history whole")
}

// A history's ID is its name in the store, and then its carry if that is not empty.
const mostIDBytes = 512

// id is for a history that a live request has committed.
func (h history) id() string {
	if len(h.Messages) == 0 {
		return ""
	}
	id := h.Name()
	if !h.carry.IsZero() {
		carry, _ := json.Marshal(h.carry) // Its text is valid.
		id = append(id, carry...)
	}
	if len(id) > mostIDBytes {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(id)
}

// takeEarlier removes the message that names an earlier history. The name is nil if there is none.
func takeEarlier(who *v1.SessionHistory, carry *transcript.Carry) (earlier *v1.Earlier, name []byte, err error) {
	if len(who.Messages) == 0 || who.Messages[0].Earlier == nil {
		return nil, nil, nil
	}
	earlier = who.Messages[0].Earlier
	switch {
	case proto.Size(who.Messages[0]) != proto.Size(&v1.Message{Earlier: earlier}):
		return nil, nil, refusal.Invalid("history: messages[0] has earlier, so it can have no other field")
	case earlier.Drop < 0, earlier.Drop > 0 && (who.Transcript != nil || earlier.HistoryId == ""):
		return nil, nil, refusal.Invalid("history: messages[0].earlier.drop needs a history_id and no transcript, and cannot be negative")
	}
	who.Messages = who.Messages[1:]
	if earlier.HistoryId == "" {
		return earlier, nil, nil
	}
	id, err := base64.RawURLEncoding.DecodeString(earlier.HistoryId)
	if err == nil && len(id) > store.NameBytes && who.Transcript != nil {
		err = json.Unmarshal(id[store.NameBytes:], carry)
	}
	if err != nil || len(id) < store.NameBytes || len(id) > mostIDBytes {
		return nil, nil, errHistoryUnknown(store.ErrHistoryUnknown)
	}
	return earlier, id[:store.NameBytes], nil
}

// checkContext takes a history without its messages.
func (d *Decider) checkContext(who *v1.SessionHistory, requestID string) error {
	switch {
	case who.TokensUsed < 0:
		return refusal.Invalid("history.tokens_used cannot be negative")
	case who.SessionId == "" && (who.TaskId != "" || who.Parent != nil):
		return refusal.Invalid("history.task_id and history.parent need a session_id")
	case who.Parent != nil && (who.Parent.Agent == "" || who.Parent.SessionId == ""):
		return refusal.Invalid("history.parent needs an agent and a session_id")
	}
	if err := cmp.Or(engine.CheckAttributes(who.Attributes), engine.CheckAttributes(who.Principal.GetAttributes())); err != nil {
		return refusal.Invalid("history: %v", err)
	}
	if size, limit := proto.Size(who)+len(requestID), d.Limits.ContextBytes; size > limit {
		return refusal.OverLimit("bytes of principal, attributes and IDs", size, limit)
	}
	return nil
}

// takeMessages removes the messages or the transcript from a history.
func (d *Decider) takeMessages(who *v1.SessionHistory, carry *transcript.Carry) (messages []*v1.Message, err error) {
	field, limit := "history", d.Limits.Messages
	switch t := who.Transcript; {
	case t == nil:
		messages, err = who.Messages, transcript.Validate(who.Messages)
	case len(who.Messages) > 0:
		return nil, refusal.Invalid("history has both messages and a transcript; send one")
	default:
		field = "history.transcript"
		messages, err = carry.Convert(limit, t.Format, []byte(t.Json))
	}
	switch {
	case errors.Is(err, transcript.ErrTooLong):
		return nil, refusal.New(codes.InvalidArgument, "OVER_LIMIT", fmt.Sprintf("there are more messages in the history than the limit of %d", limit))
	case errors.Is(err, transcript.ErrChangesEarlier):
		return nil, errHistoryUnknown(err)
	case err != nil:
		return nil, refusal.Invalid("%s: %v", field, err)
	}
	who.Messages, who.Transcript = nil, nil
	return messages, nil
}
