package mcp

import (
	"cmp"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// mostAdmitted bounds the credentials that are remembered for one session.
const mostAdmitted = 16

// An httpSession is what the gateway keeps of a session between requests. Losing it loses no taint and no count.
type httpSession struct {
	*memory
	// seenFromStart means that this gateway saw the conversation begin.
	seenFromStart bool

	mu sync.Mutex
	// credential is the digest of the session's first.
	credential string
	// admitted has the credentials that the server has accepted in this session, oldest first.
	admitted []string
}

// principal is made from the session's first credential, so that it outlasts a refresh. It is "" until there is one.
func (s *httpSession) principal(credential string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.credential = cmp.Or(s.credential, credential)
	if s.credential == "" {
		return ""
	}
	return "credential:" + s.credential[:16]
}

func (s *httpSession) admit(proof string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.admitted, proof) {
		s.admitted = append(s.admitted[max(0, len(s.admitted)+1-mostAdmitted):], proof)
	}
}

// hasAdmitted is false if s is nil.
func (s *httpSession) hasAdmitted(proof string) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.admitted, proof)
}

func (x *exchange) sessionID() string { return x.caller.sessionID(x.Session.Principal.ID) }

// proof covers all that a server commonly authenticates by, and the MCP session that it was shown for.
func (x *exchange) proof() string {
	all := func(name string) string { return strings.Join(x.in.Header.Values(name), "\r") }
	return fingerprint(all("Authorization"), all("X-Api-Key"), all("Cookie"), x.caller.ticket.id)
}

func (x *exchange) session() (*httpSession, error) {
	return x.sessions.get(x.sessionID(), func() *httpSession {
		return &httpSession{memory: newMemory(x.HistoryBytes), credential: x.caller.ticket.credential, seenFromStart: x.opens}
	})
}

func (x *exchange) join() (*conversation, error) {
	s, err := x.session()
	if err != nil {
		return nil, err
	}
	if x.opens {
		s.admit(x.proof()) // The server has just answered it.
	}
	o := x.Session
	o.ID, o.Resumed = x.sessionID(), !s.seenFromStart
	o.Principal.ID = cmp.Or(x.caller.verified.ID, s.principal(x.caller.credential), o.Principal.ID)
	if x.Caller.Roles != "" {
		o.Principal.Roles = x.caller.verified.Roles
	}
	o.Principal.Token = x.caller.verified.Token
	in := x.converse(o, s.memory)
	in.isShared = x.caller.ticket.id == "" && x.caller.name == ""
	return in, nil
}

// admit lets a caller act in a ticket's session only once the server has accepted its
// credential there. The gateway decides a call before the server sees it, so a stranger could
// otherwise spend the session's budget, or use its approvals. After false the caller has its answer.
func (x *exchange) admit() bool {
	if x.caller.ticket.id == "" || x.caller.verified.ID != "" || x.sessions.find(x.sessionID()).hasAdmitted(x.proof()) {
		return true
	}
	reply, err := x.transport.RoundTrip(x.probe())
	if err != nil {
		x.fail(x, x.in, err)
		return false
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 != 2 {
		x.refuseAs(reply)
		return false
	}
	_, _ = io.CopyN(io.Discard, reply.Body, 1) // The server has then answered, and is not cut off.
	s, err := x.session()
	if err != nil {
		http.Error(x, err.Error(), http.StatusServiceUnavailable)
		return false
	}
	s.admit(x.proof())
	return true
}

// probe is a request that does nothing.
func (x *exchange) probe() *http.Request {
	body := fields{"jsonrpc": "2.0", "id": newID("interlock-probe"), "method": "ping"}
	if !x.caller.standsAlone {
		return x.ownRequest(rawjson.Encode(body))
	}
	body["method"], body["params"] = discover, fields{"_meta": fields{
		metaPrefix + "protocolVersion": x.in.Header.Get(versionHeader), metaPrefix + "clientCapabilities": fields{}, metaPrefix + "clientInfo": ownName,
	}}
	r := x.ownRequest(rawjson.Encode(body))
	r.Header.Set(methodHeader, discover)
	return r
}

// refuseAs answers with the status of the server's refusal, and what a host needs to sign in or to wait.
func (x *exchange) refuseAs(reply *http.Response) {
	x.rewriteChallenge(reply.Header)
	for _, name := range []string{challengeHeader, "Retry-After"} {
		x.Header()[name] = reply.Header[name]
	}
	status := reply.StatusCode
	if status < http.StatusBadRequest {
		status = http.StatusBadGateway
	}
	http.Error(x, "the MCP server refused this credential or session: "+http.StatusText(reply.StatusCode), status)
}

// track issues a ticket at `initialize`, and forgets a session that has ended or a caller that the server refuses.
func (x *exchange) track(r *http.Response) {
	c := &x.caller
	issues := x.opens && x.request.method == initialize && r.StatusCode == http.StatusOK
	if issues {
		c.ticket = issueTicket(x.Secret, r.Header.Get(sessionHeader), c.credential)
		x.links.remove(c.linkID())                                     // A server may use an ID again.
		_, _ = x.links.get(c.linkID(), func() *link { return x.link }) // If it is full, the next request says so.
	}
	if issues || c.ticket.id != "" && r.Header.Get(sessionHeader) != "" {
		r.Header.Set(sessionHeader, c.ticket.id)
	}
	isGone := r.StatusCode == http.StatusNotFound && x.in.Method == http.MethodPost
	switch {
	case c.ticket.upstream != "" && (isGone || x.in.Method == http.MethodDelete && r.StatusCode/100 == 2):
		x.forget()
	case c.ticket.id != "" && c.ticket.upstream == "" && x.in.Method == http.MethodGet && r.StatusCode == http.StatusNotFound:
		r.StatusCode = http.StatusMethodNotAllowed // With a ticket, the host would take it for the end of its session.
	case r.StatusCode == http.StatusUnauthorized && c.ticket.id == "" && x.request.needsVerdict() && x.request.conversation.isEmpty() && c.verified.ID == "":
		x.sessions.remove(x.sessionID())
	}
}

// forget takes an MCP session that has ended.
func (x *exchange) forget() {
	x.links.remove(x.caller.linkID())
	x.sessions.remove(x.sessionID())
}
