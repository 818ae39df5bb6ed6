package mcp

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	"github.com/interlock-pdp/interlock/internal/host/web"
)

const (
	// conversationHeader lets a host that has no ticket tell its conversations apart.
	conversationHeader = web.SessionHeader

	versionHeader = "Mcp-Protocol-Version"
	// firstWithoutInitialize is the first revision in which each request stands alone.
	firstWithoutInitialize = "2026-07-28"
)

// A caller is what an HTTP request says of who makes it. The server, not the gateway, checks a credential.
type caller struct {
	// verified is who an authenticating proxy or a token names, if anyone.
	verified interlock.Principal
	// credential is a digest, or "" if there is none.
	credential string
	ticket     ticket
	name       string
	// standsAlone is set in the revisions without `initialize`.
	standsAlone bool
}

func (h *handler) callerOf(header http.Header, verified interlock.Principal) (c caller, _ error) {
	c.verified, c.name = verified, header.Get(conversationHeader)
	c.standsAlone = header.Get(versionHeader) >= firstWithoutInitialize
	if credential := cmp.Or(header.Get("Authorization"), header.Get("X-Api-Key")); credential != "" {
		c.credential = fingerprint(credential)[:32]
	}
	if id := header.Get(sessionHeader); !c.standsAlone || strings.HasPrefix(id, ticketPrefix) {
		c.ticket = readTicket(h.Secret, id)
	}
	if len(header.Values(conversationHeader)) > 1 || len(header.Values(sessionHeader)) > 1 {
		return c, fmt.Errorf("a request may have one %s header and one %s header", conversationHeader, sessionHeader)
	}
	return c, nil
}

// sessionID is the same on every gateway. A ticket's does not depend on the credential, which may be
// refreshed. A name is only the host's claim, so it tells apart the sessions of one caller.
func (c caller) sessionID(configuredPrincipal string) string {
	if c.ticket.id != "" {
		return "mcp-" + fingerprint(configuredPrincipal, c.verified.ID, "ticket", c.ticket.id)[:32]
	}
	return "mcp-" + fingerprint(configuredPrincipal, c.verified.ID, "name", c.refreshable(), c.name)[:32]
}

// refreshable returns the credential's digest if nothing else says who the caller is.
func (c caller) refreshable() string {
	if c.verified.ID != "" {
		return ""
	}
	return c.credential
}

// opensWith reports whether a method shows that a session which Interlock does not know has no past.
// `server/discover` shows it only for a named conversation, and only if a new token would not hide that past.
func (c caller) opensWith(method string) bool {
	return method == initialize || method == discover && c.ticket.id == "" && c.name != "" && c.refreshable() == ""
}

// linkID is the same for all requests whose responses the server can send on each other's streams.
func (c caller) linkID() string {
	return fingerprint(c.verified.ID, cmp.Or(c.ticket.upstream, c.ticket.id))
}
