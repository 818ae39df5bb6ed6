package hook

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A Host is a coding agent that runs hooks.
type Host string

// The hosts that are served.
const (
	Claude Host = "claude"
	Codex  Host = "codex"
	Gemini Host = "gemini"
)

// ParseHost takes a host's name.
func ParseHost(name string) (Host, error) {
	if h := Host(name); h == Claude || h == Codex || h == Gemini {
		return h, nil
	}
	return "", fmt.Errorf("write %s, %s or %s", Claude, Codex, Gemini)
}

// Gemini CLI's names for the events of a tool
const (
	beforeTool = "BeforeTool"
	afterTool  = "AfterTool"
)

// hostOf tells an event's host by its form, so that a hook without --host never answers in a way that its host would pass over.
func hostOf(e Event) Host {
	switch {
	case e.Name == beforeTool || e.Name == afterTool:
		return Gemini
	case e.TurnID != "":
		return Codex
	}
	return Claude
}

// asClaudes returns another host's event in Claude Code's terms. All of its agents share one session.
func (e Event) asClaudes() Event {
	e.SubagentID = ""
	if e.Host != Gemini {
		return e
	}
	e.CallID = shortHash(e.Tool, fingerprint(e.Input)) // It gives none.
	switch e.Name {
	case beforeTool:
		e.Name = preToolUse
	case afterTool:
		response := rawjson.Parse(e.Response)
		e.Name, e.Response, e.hasFailed = postToolUse, response.Get("llmContent"), response.Get("error") != nil
	}
	if e.Response == nil {
		e.Response = rawjson.Value(`""`)
	}
	return e
}

// asksUser reports whether a host puts a hook's ask to its user. Claude Code does not for a skill's command,
// Codex would run the call, and Gemini CLI may wait for ever.
func (e Event) asksUser() bool { return e.Host == Claude && e.kind() == preToolUse }

// requestID is the call's, if the host has one that is never used again.
func (e Event) requestID() string {
	if e.Host == Gemini {
		return ""
	}
	return e.CallID
}

// inTermsOf returns a reply as a host takes it. The others show a reason in place of a result that a hook blocks.
func (r reply) inTermsOf(host Host) reply {
	switch {
	case host == Claude:
	case r.Specific.Result != nil:
		result := r.Specific.Result
		r.Decision, r.Reason, r.Specific = "block", cmp.Or(strings.TrimSpace(rawjson.Unquote(result)), string(result)), specificReply{}
	case host == Gemini:
		r.Decision, r.Reason, r.Specific = r.Specific.Decision, r.Specific.Reason, specificReply{}
	}
	return r
}
