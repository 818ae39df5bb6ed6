package proxy

import (
	"cmp"
	"slices"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/host/history"
	"github.com/interlock-pdp/interlock/internal/host/proxy/wire"
	"github.com/interlock-pdp/interlock/internal/rawjson"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A note is what a later request needs to know of a reply. Interlock stores it as JSON, so the names of its members must not change.
type note struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	// Calls has those that the client was given.
	Calls []allowedCall `json:"calls,omitzero"`

	// Turns is what the vendor wrote and was told in the reply's place, if that is not what the client has.
	Turns []wire.Value `json:"turns,omitzero"`
	// Owed has the results of its withheld calls, and Notice what the client was told in the model's name if none was left.
	Owed   []wire.Result `json:"owed,omitzero"`
	Notice string        `json:"notice,omitzero"`

	// These are for previous_response_id: the vendor's name for the reply, Interlock's for the history before it, a
	// digest of that one's system prompt, and the reply as Interlock reads it.
	VendorID string        `json:"vendor_id,omitzero"`
	History  string        `json:"history,omitzero"`
	Prompt   []byte        `json:"prompt,omitzero"`
	Messages []*v1.Message `json:"messages,omitzero"`
}

type allowedCall struct {
	CallID  string `json:"call_id,omitzero"`
	AuditID string `json:"audit_id"`
}

// mostNoteBytes is well within what a server takes.
const mostNoteBytes = 2 << 20

// remember notes the reply that the client is about to get, and returns it for Interlock. It returns nil if no request could name it.
func (x *exchange) remember(a *attempt, shown []*wire.Part) *v1.Reply {
	r := &relayed{session: x.session.ID(), credential: x.caller.credential, note: note{ID: newID(), Time: time.Now(), Owed: a.refusals()}}
	for _, c := range a.allowed() {
		r.Calls = append(r.Calls, allowedCall{c.Proposal.CallId, c.decision.AuditId})
	}
	if r.Calls == nil && r.Owed != nil {
		r.Notice = a.notice()
	}
	var keys []digest.Sum
	turns, start := x.conversation.next(x.request.Turn(shown))
	if len(turns) > 0 {
		keys = turns[len(turns)-1].keys()
	}
	if len(turns) == 1 && !x.isAsWritten(a, shown) {
		r.Turns = slices.Concat(start, x.hidden, x.request.Turn(a.Parts))
	}
	if id := x.shownID(a); x.request.IsStored && id != "" {
		keys = append(keys, responseKey(x.caller.seed(), id))
		r.VendorID, r.History, r.Prompt, r.Messages = a.ID, x.offer.HistoryId, x.promptDigest(), a.messages
	}
	if keys == nil {
		return nil
	}
	text := rawjson.Encode(r.note)
	r.size = len(text)
	x.replies.add(r, keys)
	if len(text) > mostNoteBytes {
		text = rawjson.Encode(note{ID: r.ID, Time: r.Time, Calls: r.Calls, Owed: r.Owed, Notice: r.Notice, VendorID: r.VendorID})
	}
	return &v1.Reply{Keys: asBytes(keys), Note: string(text)}
}

// shownID is the reply's ID for the client. A stream has told it the first.
func (x *exchange) shownID(a *attempt) string {
	if x.request.IsStream && len(x.earlier) > 0 {
		return x.earlier[0].ID
	}
	return a.ID
}

func (x *exchange) promptDigest() []byte {
	sum := digest.Of(string(wire.List(x.request.Prompt)))
	return sum[:]
}

// restore gives the vendor back its own turns, with the calls that the client never saw and why. So signed
// reasoning stays valid, and the model does not try the same again. It then makes the history.
func (x *exchange) restore() (err error) {
	items, isChanged := x.conversation.items, false
	for _, t := range slices.Backward(x.conversation.turns) {
		if r := x.ownReply(t); r != nil && r.Turns != nil && len(r.Calls) == t.calls {
			items, isChanged = slices.Concat(items[:t.from], r.Turns, r.settle(x.request, items[t.to:])), true
		}
	}
	if r := x.previous; r != nil {
		if id := cmp.Or(r.VendorID, x.request.Previous); id != x.request.Previous {
			x.request.SetPrevious(id)
		}
		items, isChanged = r.settle(x.request, items), isChanged || r.Owed != nil
	}
	restored := x.conversation
	if isChanged {
		x.request.SetItems(items)
		restored, err = x.starts.read(x.request.API, items, x.caller.seed())
	}
	if err == nil {
		err = x.makeHistory(restored.messages)
	}
	if err != nil {
		return uncheckable(err)
	}
	return nil
}

// settle returns the items that follow a reply, with the results that it is owed.
func (n *note) settle(api wire.API, following []wire.Value) []wire.Value {
	if n.Notice != "" {
		following = slices.Concat(api.Turn([]*wire.Part{api.Say(n.Notice)}), following)
	}
	if n.Owed == nil {
		return following
	}
	return api.Answer(n.Owed, following)
}

func (x *exchange) makeHistory(messages []*v1.Message) error {
	prompt, err := transcript.Convert(x.request.Format(), wire.List(x.request.Prompt))
	if err != nil {
		return err
	}
	var earlier []*v1.Message
	if r := x.previous; r != nil {
		earlier = r.Messages
	}
	if r := x.previous; r != nil && r.session == x.session.ID() {
		if x.continues = r.History; r.History != "" && slices.Equal(r.Prompt, x.promptDigest()) {
			prompt = nil
		}
	} else if x.request.Previous != "" {
		x.hasGap = true
	}
	speakers := speakers{wrappers: x.Wrappers, isCodingAgent: x.caller.isCodingAgent, isDelegated: x.isDelegated}
	x.history = slices.Concat(earlier, speakers.tell(slices.Concat(prompt, messages)))
	if x.hasGap {
		x.history = slices.Insert(x.history, 0, history.Outside(history.Earlier))
	}
	return nil
}
