package gateway

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
)

const (
	// conversationHeader lets a host name its conversation.
	conversationHeader = "Interlock-Session"
	// shortestName makes a name hard to guess, where nothing else keeps one caller from another's session.
	shortestName = 32

	versionHeader = "Mcp-Protocol-Version"
	// firstWithoutInitialize is the first revision in which each request stands alone.
	firstWithoutInitialize = "2026-07-28"
)

// A caller is what an HTTP request says of who makes it. The server, not the gateway, checks a credential.
type caller struct {
	// verified is the principal that an authenticating proxy names, and roles are that principal's.
	verified string
	roles    []string
	// credential is a digest, or "" if there is none.
	credential string
	ticket     ticket
	name       string
	// standsAlone is set in the revisions without `initialize`.
	standsAlone bool
}

func (h *handler) callerOf(header http.Header) (c caller, _ error) {
	c.verified, c.name = header.Get(h.PrincipalHeader), header.Get(conversationHeader)
	c.standsAlone = header.Get(versionHeader) >= firstWithoutInitialize
	if credential := cmp.Or(header.Get("Authorization"), header.Get("X-Api-Key")); credential != "" {
		c.credential = fingerprint(credential)[:32]
	}
	if id := header.Get(sessionHeader); !c.standsAlone || strings.HasPrefix(id, ticketPrefix) {
		c.ticket = readTicket(h.Secret, id)
	}
	for role := range strings.SplitSeq(strings.Join(header.Values(h.RolesHeader), ","), ",") {
		if role = strings.TrimSpace(role); role != "" {
			c.roles = append(c.roles, role)
		}
	}
	switch {
	case len(header.Values(conversationHeader)) > 1 || len(header.Values(sessionHeader)) > 1:
		return c, fmt.Errorf("a request may have one %s header and one %s header", conversationHeader, sessionHeader)
	case c.name != "" && len(c.name) < shortestName && c.verified == "" && c.credential != "":
		return c, fmt.Errorf("%s needs at least %d characters that nobody can guess, such as a random UUID", conversationHeader, shortestName)
	}
	return c, nil
}

// hasHandle reports whether the request says which conversation it belongs to.
func (c caller) hasHandle() bool { return c.name != "" || c.ticket.id != "" }

// sessionID is the same on every gateway. With a handle it does not depend on the credential, which may be refreshed.
func (c caller) sessionID(configuredPrincipal string) string {
	kind, key := "shared", ""
	switch {
	case c.name != "":
		kind, key = "named", c.name
	case c.ticket.id != "":
		kind, key = "ticket", c.ticket.id
	case c.verified == "":
		key = c.credential
	}
	return "mcp-" + fingerprint(configuredPrincipal, c.verified, kind, key)[:32]
}

// linkID is the same for all requests whose responses the server can send on each other's streams.
func (c caller) linkID() string {
	return fingerprint(c.verified, cmp.Or(c.ticket.upstream, c.ticket.id))
}
