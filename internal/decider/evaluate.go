package decider

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// Evaluate decides one call.
func (d *Decider) Evaluate(ctx context.Context, c Caller, r *v1.EvaluateRequest) (*v1.EvaluateResponse, error) {
	b := &batch{Decider: d, caller: c, who: r.History, testMode: r.TestMode, now: r.Now}
	b.common = engine.Request{RequestID: r.RequestId, HostAsks: r.HostAsks, HostRead: r.HostRead}
	responses, err := b.evaluate(ctx, []*v1.ToolCallProposal{r.Proposal})
	if err != nil {
		return nil, err
	}
	responses[0].HistoryId = b.historyID
	return responses[0], nil
}

// EvaluateBatch decides calls in order, each after the effect of those before it.
func (d *Decider) EvaluateBatch(ctx context.Context, c Caller, r *v1.EvaluateBatchRequest) (*v1.EvaluateBatchResponse, error) {
	b := &batch{Decider: d, caller: c, who: r.History, testMode: r.TestMode, now: r.Now}
	b.common = engine.Request{RequestID: r.RequestId}
	responses, err := b.evaluate(ctx, r.Proposals)
	return &v1.EvaluateBatchResponse{Decisions: responses, HistoryId: b.historyID}, err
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
	sessions     *sessions
	history      history
	// shown is the history without the turn that proposed the calls, or nil if there are no messages.
	shown *transcript.History
	// historyID is set once the session remembers it.
	historyID string
	// pending is the proposal that the history ends with, if any, in turn. notInHistory has those that it does not.
	pending      *v1.ToolCallProposal
	turn         *transcript.Pending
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
	b.sessions = b.open(session.NameOf(b.who))
	defer b.sessions.release()
	var err error
	if b.history, err = b.readHistory(ctx, b.caller, b.sessions, b.who, b.common.RequestID); err != nil {
		return nil, err
	}
	var refused error
	err = b.caller.Share.Compute(ctx, func() { refused = b.converse(proposals) })
	if err := cmp.Or(err, refused); err != nil {
		return nil, err
	}
	// Several calls with no session still get a log, so that their messages are stored once.
	if !b.sessions.hasSession() && len(proposals) > 1 && b.shown != nil {
		b.sessions.setOwn(b.Store.RequestLog())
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
func (b *batch) converse(proposals []*v1.ToolCallProposal) (err error) {
	if b.agent, err = b.caller.Policies.Agent(b.who.Agent); err != nil {
		return err
	}
	isBatch := len(proposals) > 1
	if isBatch {
		b.notInHistory, b.identical = map[*v1.ToolCallProposal]bool{}, map[string]int32{}
	}
	for _, p := range proposals {
		if turn := transcript.FindPending(b.history.Messages, p); turn != nil {
			b.turn, b.pending = turn, p
		} else if isBatch {
			b.notInHistory[p] = true
		}
	}
	past := transcript.NewHistory(b.turn.Remove(b.history.Messages))
	if len(b.history.Messages) > 0 {
		b.shown = past
	}
	b.conversation = b.agent.Converse(b.who, past)
	return nil
}

func (b *batch) showsMore() bool { return b.sessions.own.ShowsMore(b.history.History) }

func (b *batch) propose(proposal *v1.ToolCallProposal) *call {
	b.calls.Add(1)
	r := b.common
	r.Proposal, r.ShowsMore = proposal, b.showsMore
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
