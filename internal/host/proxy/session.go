package proxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	interlock "github.com/interlock-pdp/interlock/clients/go"
)

// A membership says which session a request is of.
type membership struct {
	options interlock.SessionOptions
	session *interlock.Session
	// previous is the reply that previous_response_id names, if it is known.
	previous *relayed
	// claim is the reply that this request alone continues, or nil.
	claim *relayed
	// hasGap means that the model has read something in the session that the proxy did not see.
	hasGap bool
	// isDelegated means that an agent of another session wrote the first messages.
	isDelegated bool
}

func newID() string { return rand.Text() }

// join finds the request's session: by its name, or else by the replies in its conversation.
func (x *exchange) join(ctx context.Context) (err error) {
	x.options = x.Session
	x.options.TaskID = cmp.Or(x.caller.task, x.options.TaskID)
	if x.caller.verified.ID != "" {
		x.options.Principal = x.caller.verified
	}
	if err := x.findPrevious(ctx); err != nil {
		return err
	}
	if x.caller.session != "" {
		err = x.joinNamed(ctx)
	} else {
		err = x.joinUnnamed(ctx)
	}
	x.session = x.Client.Session(x.Agent, x.options)
	return err
}

func (x *exchange) findPrevious(ctx context.Context) error {
	if x.request.Previous == "" {
		return nil
	}
	key := responseKey(x.caller.seed(), x.request.Previous)
	if x.replies.latest(anySession, key) == nil {
		if err := x.load(ctx, key); err != nil {
			return err
		}
	}
	x.previous = x.replies.latest(anySession, key)
	return nil
}

func anySession(string) bool { return true }

// isFresh reports whether the model has said nothing in the conversation.
func (x *exchange) isFresh() bool {
	return len(x.conversation.answered()) == 0 && x.request.Previous == ""
}

func (x *exchange) joinNamed(ctx context.Context) error {
	name := x.caller.session
	x.options.ID, x.options.Resumed = name, !x.isFresh()
	switch {
	case x.caller.isCodingAgent && len(x.tools) == 0:
		// It asks for a title or a summary, of text that is not the user's.
		x.options.ID, x.options.Parent, x.options.Resumed = childID(name, "aside"), x.nameOf(name), false
		return nil
	case x.caller.parent != "":
		x.options.Parent, x.options.Resumed = x.nameOf(x.caller.parent), false
	}
	isOwn := func(session string) bool {
		return session == name || !x.caller.isCodingAgent && strings.HasPrefix(session, name+"/")
	}
	turns := x.conversation.turns
	if len(turns) > 0 && x.replies.latest(isOwn, turns[len(turns)-1].keys()...) == nil {
		if err := x.load(ctx, x.conversation.keys()...); err != nil {
			return err
		}
	}
	if x.previous != nil && isOwn(x.previous.session) {
		x.options.ID = x.previous.session
		return nil
	}
	for _, t := range slices.Backward(turns) {
		if found := x.replies.latest(isOwn, t.keys()...); found != nil {
			x.options.ID = found.session
			break
		}
	}
	switch d := x.delegationOf(); {
	case d == nil, x.options.ID != name, x.caller.parent != "":
	case isOwn(d.session) && x.isFresh():
		x.startChildOf(d)
	default:
		x.isDelegated = true
	}
	return nil
}

func (x *exchange) nameOf(session string) interlock.SessionName {
	return interlock.SessionName{Agent: x.Agent, ID: session}
}

func (x *exchange) joinUnnamed(ctx context.Context) error {
	turns := x.conversation.turns
	switch {
	case x.previous != nil:
		x.options.ID = x.previous.session
		return nil
	case len(turns) > 0:
		if x.claimTurn(turns[len(turns)-1]) {
			return nil
		}
		if err := x.load(ctx, x.conversation.keys()...); err != nil {
			return err
		}
		if x.matchTurns() {
			return nil
		}
	}
	x.options.ID, x.options.Resumed = "proxy-"+newID(), !x.isFresh()
	if d := x.delegationOf(); d != nil {
		x.startChildOf(d)
	}
	return nil
}

// claimTurn joins a session that ended with a turn, and that no other request has continued. Of sessions
// with the same conversation so far, each is as good as another.
func (x *exchange) claimTurn(t turn) bool {
	x.claim = x.replies.claim(t.inContext, x.caller.credential)
	if x.claim == nil && t.isDistinctive && x.replies.onlySession(t.alone) != "" {
		x.claim = x.replies.claim(t.alone, x.caller.credential)
	}
	if x.claim != nil {
		x.options.ID = x.claim.session
	}
	return x.claim != nil
}

// matchTurns also takes a conversation that has gone back to an earlier turn, or that ends in turns which the proxy did not relay.
func (x *exchange) matchTurns() bool {
	latest := len(x.conversation.answered()) - 1
	for i, t := range slices.Backward(x.conversation.turns) {
		if !x.claimTurn(t) {
			x.options.ID = ""
			if t.isDistinctive || i >= latest {
				x.options.ID = x.replies.onlySession(t.inContext)
			}
			if t.isDistinctive && x.options.ID == "" {
				x.options.ID = x.replies.onlySession(t.alone)
			}
		}
		if x.options.ID != "" {
			x.hasGap = i < latest
			return true
		}
	}
	return false
}

// ownReply returns what the proxy relayed as one of the conversation's turns, or nil.
func (x *exchange) ownReply(t turn) *relayed {
	return x.replies.latest(func(session string) bool { return session == x.options.ID }, t.keys()...)
}
