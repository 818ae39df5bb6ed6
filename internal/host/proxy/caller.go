package proxy

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/host/web"
)

const taskHeader = "Interlock-Task"

// A caller is what a request's headers say of who makes it. The vendor, not the proxy, checks a credential.
type caller struct {
	// session is "" if nobody names it. parent is the session that a host says started it.
	session, parent, task string
	// verified is who an authenticating proxy or a token names, if anyone.
	verified interlock.Principal
	// credential is a digest, which never leaves the process.
	credential digest.Sum
	// isCodingAgent is for the hosts that are known to put much else in the user's role.
	isCodingAgent bool
}

func (p *Proxy) callerOf(h http.Header, verified interlock.Principal) (caller, error) {
	c := caller{
		session: h.Get(web.SessionHeader), task: h.Get(taskHeader), verified: verified,
		credential: digest.Of(h.Get("Authorization"), h.Get("X-Api-Key"), h.Get("Api-Key"), h.Get("X-Goog-Api-Key")),
	}
	for _, name := range []string{web.SessionHeader, taskHeader} {
		if len(h.Values(name)) > 1 || !utf8.ValidString(h.Get(name)) {
			return c, fmt.Errorf("it may have one %s header, in UTF-8", name)
		}
	}
	c.session = cmp.Or(c.session, p.Session.ID)
	c.readHost(h)
	if c.verified.ID != "" && c.session != "" { // A name is only the caller's claim.
		own := fmt.Sprintf("%.6x:", digest.Of(c.verified.ID))
		if c.session = own + strings.TrimPrefix(c.session, own); c.parent != "" {
			c.parent = own + strings.TrimPrefix(c.parent, own)
		}
	}
	return c, nil
}

// readHost takes the headers in which Claude Code and Codex name their sessions and their sub-agents.
func (c *caller) readHost(h http.Header) {
	var child, parent string
	switch claude, thread := h.Get("X-Claude-Code-Session-Id"), h.Get("Thread-Id"); {
	case claude != "":
		c.session, child = cmp.Or(c.session, claude), h.Get("X-Claude-Code-Agent-Id")
	case thread != "" && h.Get("Originator") != "":
		root := cmp.Or(h.Get("Session-Id"), thread)
		c.session = cmp.Or(c.session, root)
		if thread != root || h.Get("X-Openai-Subagent") != "" {
			child = thread
		}
		if parent = h.Get("X-Codex-Parent-Thread-Id"); parent == root {
			parent = ""
		}
	case !strings.HasPrefix(h.Get("User-Agent"), "GeminiCLI"):
		return
	}
	c.isCodingAgent = true
	if child != "" {
		c.parent, c.session = childID(c.session, parent), childID(c.session, child)
	}
}

// childID lets a session's ID tell whose descendant it is. With no name it returns the parent's.
func childID(parent, name string) string {
	if name == "" {
		return parent
	}
	return parent + "/" + name
}

// seed keeps the conversations of verified principals apart.
func (c caller) seed() string { return c.verified.ID }
