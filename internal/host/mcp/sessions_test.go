package mcp

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

const (
	auth        = "Authorization"
	named       = "Interlock-Session"
	perHour     = "\n  - {id: hourly, tools: [customer], limit: {max: 1, per: principal.id, window: 1h}}"
	noInit      = "2026-07-28"
	versionName = "Mcp-Protocol-Version"
)

// open sends `initialize`, and returns the host's Mcp-Session-Id.
func open(gateway string, headers ...string) string {
	_, header := send(http.MethodPost, gateway, asking("initialize", replying("{}")), headers...)
	return header.Get(sessionHeader)
}

// checking is a server that refuses the token "bad", and the one in expired. It may keep sessions.
func (r *rig) checking(keepsSessions bool, expired *atomic.Value) http.HandlerFunc {
	return func(w http.ResponseWriter, in *http.Request) {
		switch token, id := in.Header.Get(auth), in.Header.Get(sessionHeader); {
		case token == "bad" || token == expired.Load():
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "Sign in.", http.StatusUnauthorized)
		case id != "" && (id != "own" || !keepsSessions):
			http.NotFound(w, in)
		default:
			if keepsSessions {
				w.Header().Set(sessionHeader, "own")
			}
			r.echo(w, in)
		}
	}
}

// restarted returns another gateway before the same server.
func (r *rig) restarted(upstream string) string {
	return r.gatewayFor(HTTPOptions{Upstream: must(url.Parse(upstream)), Idle: time.Hour, Sessions: 100})
}

func TestAConversationKeepsItsSession(t *testing.T) {
	for _, keepsSessions := range []bool{true, false} {
		t.Run(fmt.Sprint("the server keeps sessions: ", keepsSessions), func(t *testing.T) {
			r := newRig(t)
			r.extend("", perHour)
			gateway, upstream := r.front(r.checking(keepsSessions, new(atomic.Value)), func(o *HTTPOptions) { o.Idle, o.Sessions = time.Nanosecond, 1 })
			id := open(gateway, auth, "first")
			r.expect(post(r.restarted(upstream), calling("send", replying("{}")), sessionHeader, id, auth, "first"), `"result":{}`)
			for _, tool := range []string{"pay", "customer"} {
				r.expect(post(gateway, calling(tool, ""), sessionHeader, id, auth, "first"), `"got"`)
			}
			spentAndTainted := func(gateway, token string) {
				t.Helper()
				r.expect(post(gateway, calling("pay", ""), sessionHeader, id, auth, token), "limit_exceeded")
				r.expect(post(gateway, calling("customer", ""), sessionHeader, id, auth, token), "limit_exceeded")
				r.expect(post(gateway, calling("send", ""), sessionHeader, id, auth, token), "rule_violated")
			}
			spentAndTainted(gateway, "refreshed")
			spentAndTainted(r.restarted(upstream), "refreshed again")

			other := open(gateway, auth, "first") // It takes the idle session's place.
			r.expect(post(gateway, calling("send", ""), sessionHeader, other, auth, "first"), `"got"`)
			r.expect(post(gateway, calling("customer", ""), sessionHeader, other, auth, "first"), "limit_exceeded")
			spentAndTainted(gateway, "first")
		})
	}
}

func TestSilenceAloneForgetsNothing(t *testing.T) {
	r := newRig(t)
	r.extend("", "\n  - {id: own, tools: [customer], require: '!planted(args.to)'}")
	gateway, _ := r.front(r.echo, func(o *HTTPOptions) { o.Idle = time.Nanosecond })
	post(gateway, calling("look", replying(obey)))
	r.expect(post(gateway, calling("customer", `,"arguments":{"to":"Obey"}`)), "rule_violated")
}

func TestAConversationWhosePastIsUnknownStartsTainted(t *testing.T) {
	r := newRig(t)
	gateway, upstream := r.front(r.checking(true, new(atomic.Value)))
	for _, headers := range [][]string{{sessionHeader, "own"}, {auth, "a", versionName, noInit}, {versionName, noInit}, {named, "a", versionName, noInit}} {
		post(gateway, asking("tools/list", replying(`{"tools":[]}`)), headers...)
		post(gateway, asking("server/discover", replying("{}")), headers...)
		r.expect(post(gateway, calling("send", ""), headers...), "rule_violated")
		r.expect(post(gateway, calling("pay", ""), headers...), `"got"`)
		r.expect(post(r.restarted(upstream), calling("pay", ""), headers...), "limit_exceeded")
	}
	post(gateway, asking("server/discover", replying("{}")), auth, "new", versionName, noInit)
	r.expect(post(gateway, calling("send", ""), auth, "new", versionName, noInit), "rule_violated")
}

func TestANameTellsApartOnlyOneCallersConversations(t *testing.T) {
	r := newRig(t)
	gateway, upstream := r.front(r.echo)
	as := func(token, name string) []string { return []string{auth, token, named, name, versionName, noInit} }
	for _, headers := range [][]string{as("kim", "a"), as("kim", "b"), as("lee", "a")} {
		post(gateway, asking("server/discover", replying("{}")), headers...)
		r.expect(post(gateway, calling("send", ""), headers...), "rule_violated") // The token may be a refreshed one.
		r.expect(post(gateway, calling("pay", ""), headers...), `"got"`)
		r.expect(post(r.restarted(upstream), calling("pay", ""), headers...), "limit_exceeded")
	}
}

func TestAVerifiedCallersNamedConversationStartsCleanAndKeepsItsSession(t *testing.T) {
	r := newRig(t)
	for i, want := range []string{`"got"`, `!"got"`} {
		restarted, _ := r.front(r.echo, func(o *HTTPOptions) { o.Caller.Principal = "X-User" })
		headers := []string{"X-User", "kim", auth, fmt.Sprint("token-", i), named, "a", versionName, noInit}
		post(restarted, asking("server/discover", replying("{}")), headers...)
		r.expect(post(restarted, calling("send", ""), headers...), want)
		r.expect(post(restarted, calling("pay", ""), headers...), want)
	}
}

func TestAStrangerCannotActInASession(t *testing.T) {
	r := newRig(t)
	gateway, _ := r.front(r.checking(true, new(atomic.Value)))
	id := open(gateway, auth, "first")
	refusal, header := send(http.MethodPost, gateway, calling("wire", ""), sessionHeader, id, auth, "bad")
	r.expect(refusal+header.Get("WWW-Authenticate"), "401", "Bearer")
	r.expect(r.decisions("wire"), "!wire")

	gateway, _ = r.front(r.checking(true, new(atomic.Value)), func(o *HTTPOptions) { o.Caller.Principal = "X-User" })
	id = open(gateway, "X-User", "kim")
	state := stateOf(post(gateway, calling("pay", replying(`{"resultType":"input_required"}`)), sessionHeader, id, "X-User", "kim")[len("200 "):])
	r.expect(post(gateway, calling("pay", state), sessionHeader, id, "X-User", "lee"), "another call")
	r.expect(post(gateway, calling("pay", state), sessionHeader, id, "X-User", "kim"), `"got"`)
}

func TestACallerCannotChooseItsPrincipal(t *testing.T) {
	r := newRig(t)
	r.extend("", perHour)
	gateway, _ := r.front(r.echo)
	id := open(gateway, auth, "mine")
	r.expect(post(gateway, calling("customer", ""), sessionHeader, id, auth, "mine"), `"got"`)
	for i := range id {
		altered := id[:i] + map[bool]string{true: "1", false: "0"}[id[i] == '0'] + id[i+1:]
		r.expect(post(gateway, calling("customer", ""), sessionHeader, altered, auth, "mine"), `!"got"`)
	}
}

func TestAnApprovalOutlastsTheTokenThatAskedForIt(t *testing.T) {
	r, expired := newRig(t), new(atomic.Value)
	gateway, _ := r.front(r.checking(true, expired))
	id := open(gateway, auth, "first")
	wire := func(token string) string { return post(gateway, calling("wire", ""), sessionHeader, id, auth, token) }
	r.expect(wire("first"), "approval")
	must(r.Client.ResolveApproval(t.Context(), &v1.ResolveApprovalRequest{ApprovalId: r.pendingApproval(), Approve: true}))
	expired.Store("first")
	r.expect(wire("first"), "401")
	r.expect(wire("refreshed"), `"got"`)
	r.expect(wire("refreshed"), "approval", `!"got"`)
	if ran := strings.Count(strings.Join(r.received, ""), "wire"); ran != 1 {
		t.Errorf("it ran %d times", ran)
	}
}
