package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/transcript"
	"github.com/interlock-pdp/interlock/store"
)

type decisionService struct {
	v1.UnimplementedDecisionServiceServer
	*Server
}

func (s decisionService) Evaluate(ctx context.Context, r *v1.EvaluateRequest) (*v1.EvaluateResponse, error) {
	if r.Proposal.GetTool() == "" {
		return nil, invalid("proposal.tool is required")
	}
	decisions, err := s.evaluate(ctx, r, []*v1.ToolCallProposal{r.Proposal})
	if err != nil {
		return nil, err
	}
	return decisions[0], nil
}

func (s decisionService) EvaluateBatch(ctx context.Context, r *v1.EvaluateBatchRequest) (*v1.EvaluateBatchResponse, error) {
	if limit := s.config.Limits.Batch; len(r.Proposals) > limit {
		return nil, overLimit("proposals in the batch", len(r.Proposals), limit)
	}
	for i, p := range r.Proposals {
		if p.GetTool() == "" {
			return nil, invalid("proposals[%d].tool is required", i)
		}
	}
	decisions, err := s.evaluate(ctx, r, r.Proposals)
	return &v1.EvaluateBatchResponse{Decisions: decisions}, err
}

// An evaluation is what the two requests have in common.
type evaluation interface {
	GetHistory() *v1.SessionHistory
	GetTestMode() bool
	GetNow() *timestamppb.Timestamp
	GetRequestId() string
}

func (s *Server) evaluate(ctx context.Context, r evaluation, proposals []*v1.ToolCallProposal) ([]*v1.EvaluateResponse, error) {
	c, who := callerOf(ctx), r.GetHistory()
	if err := c.reach("history.agent", who.GetAgent()); err != nil {
		return nil, err
	}
	if now := r.GetNow(); now != nil && !r.GetTestMode() {
		return nil, invalid("only a request with test_mode may set now")
	} else if now != nil && !now.IsValid() {
		return nil, invalid("now is not a valid time")
	}
	t := &turn{Server: s, share: s.shares.of(c, who.Agent), request: r, keyID: c.Id}
	var messages []*v1.Message
	err := t.share.compute(ctx, func() (err error) {
		if messages, t.agent, err = s.admit(c, who, r.GetRequestId()); err == nil {
			t.history = store.NewHistory(messages)
			t.converse(messages, proposals)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if who.SessionId != "" || len(proposals) > 1 && len(messages) > 0 {
		t.session = s.store.Session(who.Agent, who.SessionId)
		defer t.session.Release()
	}
	decisions := make([]*v1.EvaluateResponse, len(proposals))
	for i, p := range proposals {
		if decisions[i], err = t.decide(ctx, p); err != nil {
			return nil, err
		}
	}
	return decisions, nil
}

// admit takes the messages out of a history, checks it and the request's other short text, and finds the agent.
func (s *Server) admit(c caller, who *v1.SessionHistory, other string) (messages []*v1.Message, agent engine.Agent, err error) {
	if messages, err = s.takeMessages(who); err == nil {
		err = s.checkContext(who, other)
	}
	if err == nil {
		agent, err = s.catalog.agent(c.snapshot, who.Agent)
	}
	return messages, agent, err
}

// checkContext takes a history without its messages.
func (s *Server) checkContext(who *v1.SessionHistory, requestID string) error {
	if who.TokensUsed < 0 {
		return invalid("history.tokens_used cannot be negative")
	}
	if err := cmp.Or(engine.CheckAttributes(who.Attributes), engine.CheckAttributes(who.Principal.GetAttributes())); err != nil {
		return invalid("history: %v", err)
	}
	if size, limit := proto.Size(who)+len(requestID), s.config.Limits.ContextBytes; size > limit {
		return overLimit("bytes of principal, attributes and IDs", size, limit)
	}
	return nil
}

// takeMessages removes the conversation from a history, in whichever form it came.
func (s *Server) takeMessages(who *v1.SessionHistory) (messages []*v1.Message, err error) {
	field, limit := "history", s.config.Limits.Messages
	switch t := who.Transcript; {
	case t == nil:
		messages, err = who.Messages, transcript.Validate(who.Messages)
	case len(who.Messages) > 0:
		return nil, invalid("history has both messages and a transcript; send one")
	default:
		field = "history.transcript"
		messages, err = transcript.ConvertUpTo(limit, t.Format, []byte(t.Json))
	}
	if errors.Is(err, transcript.ErrTooLong) {
		return nil, refuse(codes.InvalidArgument, "OVER_LIMIT", fmt.Sprintf("there are more messages in the history than the limit of %d", limit))
	} else if err != nil {
		return nil, invalid("%s: %v", field, err)
	}
	if len(messages) > limit {
		return nil, overLimit("messages in the history", len(messages), limit)
	}
	who.Messages, who.Transcript = nil, nil
	return messages, nil
}
