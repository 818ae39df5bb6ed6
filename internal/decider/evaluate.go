package decider

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
	"github.com/interlock-pdp/interlock/store"
)

// Evaluate decides one call.
func (d *Decider) Evaluate(ctx context.Context, c Caller, r *v1.EvaluateRequest) (*v1.EvaluateResponse, error) {
	b := &batch{Decider: d, caller: c, who: r.History, testMode: r.TestMode, now: r.Now}
	b.common = engine.Request{RequestID: r.RequestId, HostAsks: r.HostAsks, HostRead: r.HostRead}
	responses, err := b.evaluate(ctx, []*v1.ToolCallProposal{r.Proposal})
	if err != nil {
		return nil, err
	}
	return responses[0], nil
}

// EvaluateBatch decides calls in order, each after the effect of those before it.
func (d *Decider) EvaluateBatch(ctx context.Context, c Caller, r *v1.EvaluateBatchRequest) (*v1.EvaluateBatchResponse, error) {
	b := &batch{Decider: d, caller: c, who: r.History, testMode: r.TestMode, now: r.Now}
	b.common = engine.Request{RequestID: r.RequestId}
	responses, err := b.evaluate(ctx, r.Proposals)
	return &v1.EvaluateBatchResponse{Decisions: responses}, err
}

// A batch is the calls of one request, which may be one.
type batch struct {
	*Decider
	caller   Caller
	who      *v1.SessionHistory
	testMode bool
	// now is nil unless a request in test mode sets it.
	now *timestamppb.Timestamp
	// common is what the engine is told of every call.
	common engine.Request

	agent        engine.Agent
	conversation *engine.Conversation
	history      *store.History
	sessions     sessions
	// pending is the proposal that the history ends with, if any, and notInHistory has those that it does not.
	pending      *v1.ToolCallProposal
	notInHistory map[*v1.ToolCallProposal]bool
	// identical counts the calls so far by identity, in a batch that may be a retry.
	identical map[string]int32

	// place is nil until the request needs the judge.
	place *place
	// allowed has the calls so far that were allowed, if there is no session to hold them.
	allowed []session.Allowed

	// In test mode each call spends these, which only the batch's later calls see. testState is nil
	// until a call has been recorded.
	testState   *session.State
	testWindows session.Windows
}

func (b *batch) evaluate(ctx context.Context, proposals []*v1.ToolCallProposal) ([]*v1.EvaluateResponse, error) {
	if b.now != nil && !b.testMode {
		return nil, refusal.Invalid("only a request with test_mode may set now")
	}
	if b.now != nil && !b.now.IsValid() {
		return nil, refusal.Invalid("now is not a valid time")
	}
	var messages []*v1.Message
	var refused error
	err := b.caller.Share.Compute(ctx, func() {
		messages, b.agent, refused = b.readHistory(b.caller, b.who, b.common.RequestID)
		if refused == nil {
			b.converse(messages, proposals)
		}
	})
	if err := cmp.Or(err, refused); err != nil {
		return nil, err
	}
	// Several calls with no session still get a log, so that their messages are stored once.
	if b.who.SessionId != "" || len(proposals) > 1 && len(messages) > 0 {
		b.sessions = sessions{b.Store.Session(b.who.Agent, b.who.SessionId)}
		defer b.sessions.release()
	}
	defer func() { b.place.leave() }()
	calls := make([]*call, len(proposals))
	for i, p := range proposals {
		calls[i] = b.propose(p)
		calls[i].later = calls[i+1:]
	}
	responses := make([]*v1.EvaluateResponse, len(calls))
	for i, c := range calls {
		if responses[i], err = c.evaluate(ctx); err != nil {
			return nil, err
		}
	}
	return responses, nil
}

// converse gives all the calls the history as it was before the model proposed them.
func (b *batch) converse(messages []*v1.Message, proposals []*v1.ToolCallProposal) {
	isBatch := len(proposals) > 1
	if isBatch {
		b.notInHistory, b.identical = map[*v1.ToolCallProposal]bool{}, map[string]int32{}
	}
	past := messages
	for _, p := range proposals {
		if before := transcript.WithoutPending(messages, p); !slices.Equal(before, messages) {
			past, b.pending = before, p
		} else if isBatch {
			b.notInHistory[p] = true
		}
	}
	b.history = store.NewHistory(messages)
	b.conversation = b.agent.Converse(b.who, transcript.NewHistory(past))
}

func (b *batch) propose(proposal *v1.ToolCallProposal) *call {
	b.calls.Add(1)
	r := b.common
	r.Proposal = proposal
	proposed := b.conversation.Propose(r)
	if b.identical != nil && r.RequestID != "" {
		identity := string(proposed.Identity())
		proposed.Duplicates = b.identical[identity]
		b.identical[identity]++
	}
	if !b.testMode {
		proposed.Judging, proposed.CheckedAtCommit = engine.JudgeEnforced, true
		proposed.ApprovalID = func() string { return audit.NewID(proposed.Now).String() }
	}
	return &call{batch: b, proposed: proposed}
}
