package mcp

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/interlock-pdp/interlock/internal/host/web"
)

// HTTPOptions are for a gateway in front of a streamable HTTP server.
type HTTPOptions struct {
	// Upstream is the server's MCP endpoint. The gateway serves the same path.
	Upstream *url.URL
	Caller   web.Headers
	// Secret seals the Mcp-Session-Id that the gateway issues. Gateways that serve the same hosts need the same one.
	Secret string
	// Sessions is the most whose history is kept, and Idle the silence after which one may give way to another.
	Idle     time.Duration
	Sessions int
}

type handler struct {
	*Gateway
	HTTPOptions
	transport *http.Transport
	sessions  *idleMap[*httpSession]
	// links has the sessions of the older revisions, in which a response may come on another stream.
	links *idleMap[*link]
	// metadataPath is where the server last said that its OAuth metadata is.
	metadataPath atomic.Value
	audienceHint sync.Once
}

// Handler relays to a server.
func (g *Gateway) Handler(o HTTPOptions) http.Handler {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	return &handler{
		Gateway: g, HTTPOptions: o, transport: transport,
		sessions: newIdleMap[*httpSession](o.Idle, o.Sessions), links: newIdleMap[*link](o.Idle, 100*o.Sessions),
	}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{handler: h, ResponseWriter: w, in: r, target: *h.Upstream, link: &link{Gateway: h.Gateway}}
	endpoint := cmp.Or(h.Upstream.Path, "/")
	isEndpoint := path.Clean(r.URL.Path) == path.Clean(endpoint)
	switch {
	case !web.IsLocalOrigin(r.Header):
		http.Error(w, "a web page on another host may not call the gateway", http.StatusForbidden)
	case !isEndpoint && r.Method == http.MethodGet && h.isMetadata(r.URL.Path):
		x.target.Path, x.target.RawPath, x.target.RawQuery = path.Clean(r.URL.Path), "", ""
		x.relay(nil)
	case !isEndpoint:
		http.Error(w, "MCP is served at "+endpoint, http.StatusNotFound)
	case r.Method != http.MethodPost && r.Method != http.MethodGet && r.Method != http.MethodDelete:
		http.Error(w, "MCP takes POST, GET and DELETE", http.StatusMethodNotAllowed)
	default:
		x.serve()
	}
}

func (x *exchange) serve() {
	principal, refused := x.Caller.Identify(x.in, x.Client)
	if refused != nil {
		x.refuseCaller(refused)
		return
	}
	var err error
	if x.caller, err = x.callerOf(x.in.Header, principal); err != nil {
		x.answer(http.StatusBadRequest, failure(nil, invalidRequest, err.Error()))
		return
	}
	if x.in.Method == http.MethodPost {
		x.post()
		return
	}
	switch ticket := x.caller.ticket; {
	case !x.enter():
	case x.in.Method == http.MethodDelete && ticket.id != "" && ticket.upstream == "":
		x.forget()
		x.WriteHeader(http.StatusNoContent) // The server knows of no session.
	default:
		x.relay(nil)
	}
}

// refuseCaller tells a host whose own token was wanted that it should sign in.
func (x *exchange) refuseCaller(r *web.Refusal) {
	if r.Status == http.StatusUnauthorized && x.takesOwnToken() {
		x.Header().Set(challengeHeader, "Bearer")
	}
	http.Error(x, r.Reason, r.Status)
}

// takesOwnToken reports whether the principal's token is the one that the host has for the MCP server.
func (h *handler) takesOwnToken() bool { return strings.EqualFold(h.Caller.Token, "Authorization") }

// enter admits the caller and finds its link. After false the caller has its answer.
func (x *exchange) enter() bool {
	if !x.admit() {
		return false
	}
	if x.caller.ticket.id == "" {
		return true
	}
	l, err := x.links.get(x.caller.linkID(), func() *link { return x.link })
	if err != nil {
		http.Error(x, err.Error(), http.StatusServiceUnavailable)
		return false
	}
	x.link = l
	return true
}

func (x *exchange) post() {
	body := new(frame)
	// Reading on past the limit finds the ID to answer, and lets the host finish sending.
	if _, err := io.Copy(body, io.LimitReader(x.in.Body, 2*maxMessage)); err != nil {
		http.Error(x, "the message was cut off", http.StatusBadRequest)
		return
	}
	m, unread := body.message()
	x.opens = m.isRequest && x.caller.opensWith(m.method)
	if !x.opens && !x.enter() {
		return
	}
	if unread != nil {
		x.refuseUnreadable(m, unread)
		return
	}
	if err := checkHeaders(x.in.Header, m, x.headerPathsFor(m)); err != nil {
		x.answer(http.StatusBadRequest, failure(m.id, headerMismatch, err.Error()))
		return
	}

	var to routing
	x.request, to = x.link.fromHost(m, x.join)
	if x.opens && x.request != nil {
		x.request.opens = true
	}
	if x.request.needsVerdict() {
		to = x.link.decide(x.in.Context(), x.request, x.push)
	}
	switch {
	case to.toServer != nil:
		x.relay(to.toServer)
	case to.toHost == nil:
		x.WriteHeader(http.StatusAccepted)
	case x.request == nil:
		x.answer(http.StatusBadRequest, to.toHost)
	default:
		x.answer(http.StatusOK, to.toHost)
	}
}

func (x *exchange) refuseUnreadable(m message, cause error) {
	switch to := unreadable(m, cause); {
	case to.toServer != nil:
		x.relay(to.toServer)
	case errors.Is(cause, errTooLarge):
		x.answer(http.StatusRequestEntityTooLarge, to.toHost)
	default:
		x.answer(http.StatusBadRequest, to.toHost)
	}
}

func (x *exchange) headerPathsFor(m message) map[string][]string {
	if s := x.sessions.find(x.sessionID()); s != nil && m.method == callTool {
		return s.listing(m.Child("params").Text("name")).headers
	}
	return nil
}
