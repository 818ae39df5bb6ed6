package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A call is one run of a tool, or one read. It spans several requests if someone asks the host for input.
type call struct {
	// id is also the request ID, so that a call that is taken up again spends once.
	id, tool, arguments string
	made, started       time.Time
	decision            *interlock.Decision
	// serverState is the `requestState` with which the server itself paused the call.
	serverState value
	// resumes is the paused call that this one takes up, and state the handle that it had.
	resumes *call
	state   string
	// wasAsked means that a person was asked about it, so its allow has used an approval.
	wasAsked  bool
	concluded atomic.Bool
}

func newCall(tool, arguments string) *call {
	now := time.Now()
	return &call{id: rand.Text(), tool: tool, arguments: arguments, made: now, started: now}
}

func (c *call) isRead() bool { return slices.Contains(readNames, c.tool) }

func (c *call) isUndeclaredRead() bool {
	return c.isRead() && c.decision.GetEffect() == v1.Effect_EFFECT_UNSPECIFIED
}

// identity is equal for two calls of one tool with the same arguments.
func (c *call) identity() string { return fingerprint(c.tool, rawjson.Canonical(value(c.arguments))) }

// attempt is equal for a request and its repetition.
func (c *call) attempt() string { return c.identity() + c.state }

// proposal returns the call that a request asks for.
func (r *request) proposal() (*call, error) {
	name, arguments := r.params.Text("name"), cmp.Or(string(r.params.Get("arguments")), "{}")
	switch unclear := r.params.Ambiguous("name", "arguments", "uri", "requestState"); {
	case unclear != "":
		return nil, errAmbiguous(unclear)
	case r.method == readResource && r.params.Text("uri") == "":
		return nil, errors.New("the request has no uri")
	case r.method == readResource:
		return newCall(readResource, string(rawjson.Encode(fields{"uri": r.params.Get("uri")}))), nil
	case name == "":
		return nil, errors.New("the request names no tool or prompt")
	case r.method == getPrompt:
		return newCall(getPrompt, string(rawjson.Encode(object{}.With("name", r.params.Get("name")).With("arguments", value(arguments))))), nil
	case isReserved(name):
		return nil, fmt.Errorf("the tool %q is withheld, because a policy uses its name for a read", name)
	case r.conversation.listing(name).hidden:
		return nil, fmt.Errorf("the tool %.128q is withheld, because it has changed since the policy was written", name)
	}
	return newCall(name, arguments), nil
}

// decide may block for as long as a person takes. With push it can send the host a question.
func (l *link) decide(ctx context.Context, r *request, push func(value)) (to routing) {
	defer func() {
		if to.toServer == nil && (r.cancelled.Err() != nil || l.take(r.id) == nil) {
			to = routing{} // A request that was taken back gets no answer.
		}
	}()
	ctx, in := r.traced(ctx), r.conversation
	c, err := r.proposal()
	if err != nil {
		return r.refuse(invalidParams, err.Error())
	}
	c.state = r.params.Text("requestState")
	if refused := in.take(in.refused, c.attempt); refused != nil {
		c.id, c.wasAsked = refused.id, refused.wasAsked
	}
	forward, err := l.takeUp(ctx, r, c)
	if err != nil {
		return r.refuse(invalidParams, err.Error())
	}

	err = in.evaluate(ctx, c)
	if err == nil && c.decision.NeedsApproval() && !c.answersQuestion() {
		in.keep(in.asked, c.identity(), c)
		if l.Approver != nil && canElicit(r.meta("clientCapabilities")) && !c.decision.NeedsApprovers {
			return routing{toHost: l.inputRequired(r, c)}
		}
		if l.hold(ctx, r, c, push) {
			err = in.evaluate(ctx, c)
		}
	}
	switch {
	case err != nil:
		l.Log.Error("a call was blocked, because it could not be checked", "tool", c.tool, "cause", err)
		return routing{toHost: r.tell(c, interlock.Feedback(err))}
	case !c.decision.Allowed():
		return l.block(r, c)
	}
	if asked := in.take(in.asked, c.identity); asked != nil {
		c.wasAsked = true
	}
	c.started = time.Now()
	if !l.release(r, c) {
		l.concludeLater(ctx, in, c, v1.Outcome_OUTCOME_NOT_EXECUTED)
		return routing{}
	}
	return routing{toServer: forward}
}

// takeUp joins a call to the paused one that the request names, if any, and returns the request for the server.
func (g *Gateway) takeUp(ctx context.Context, r *request, c *call) (value, error) {
	if r.params.Get("requestState") == nil || string(r.params.Get("requestState")) == `""` {
		return r.line, nil
	}
	c.resumes = r.conversation.resume(c.state, c)
	if c.resumes == nil {
		return nil, errors.New("the requestState has been used, or belongs to another call; make the call again without it")
	}
	c.id = c.resumes.id
	params := r.params.Without("requestState")
	if c.answersQuestion() {
		if !c.wasAsked {
			g.resolve(ctx, r, c.resumes, params.Child("inputResponses").Child(questionKey))
		}
		params = params.Without("inputResponses")
	} else if c.resumes.serverState != nil {
		params = params.With("requestState", c.resumes.serverState)
	}
	return rawjson.Encode(r.With("params", params)), nil
}

// answersQuestion reports whether the call brings the answer to the gateway's own question.
func (c *call) answersQuestion() bool { return c.resumes != nil && c.resumes.decision.NeedsApproval() }

func (g *Gateway) block(r *request, c *call) routing {
	d := c.decision
	g.Log.Info("blocked a call", "tool", c.tool, "reason", d.Reason, "audit_id", d.AuditId)
	for _, f := range d.Findings {
		switch {
		case f.Test:
		case f.Code == v1.Code_CODE_UNKNOWN_TOOL:
			return r.refuse(invalidParams, f.Message)
		case f.Code == v1.Code_CODE_BUDGET_EXCEEDED && r.conversation.isShared:
			g.Log.Warn("all of this caller's conversations share one session, whose budget is used up; have the host name each in the header " + conversationHeader)
		}
	}
	if !c.isUndeclaredRead() {
		r.conversation.answered(c, d.Feedback, true)
	}
	return routing{toHost: r.tell(c, d.Feedback)}
}

// tell answers a request with the gateway's own text.
func (r *request) tell(c *call, text string) value {
	return rawjson.Encode(r.withText(object{}.With("jsonrpc", "2.0").With("id", r.id), c, text))
}

// withText puts text in place of a response's `result` or `error`. For a tool it is a result, so
// that the model can read it. The result of a read has no way to say that it failed.
func (r *request) withText(response object, c *call, text string) object {
	response = response.Without("result").Without("error")
	if c.isRead() {
		return response.With("error", fields{"code": internalError, "message": text})
	}
	result := object{}.With("content", []fields{{"type": "text", "text": text}}).With("isError", true)
	if r.meta("protocolVersion") != nil {
		result = result.With("resultType", "complete")
	}
	return response.With("result", result)
}
