package mcp

import (
	"context"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// introduced takes the result of `initialize` or `server/discover`. A policy pins the instructions
// in it as the description of a tool. If they cannot be checked the host connects without them.
func (g *Gateway) introduced(ctx context.Context, r *request, m message) value {
	result := m.Child("result")
	text := result.Text("instructions")
	if given := result.Get("instructions"); given != nil && given.Kind() != '"' {
		text = string(given)
	}
	if text == "" && !r.opens {
		return m.line
	}
	in, err := r.join()
	if err != nil {
		return failure(r.id, internalError, err.Error())
	}

	shown := ""
	reply, err := in.Match(ctx, []*v1.Tool{{Name: instructions, Description: text}}) // This also opens the session.
	if err != nil {
		g.Log.Error("the session could not be opened, and the server's instructions, if any, were withheld", "cause", err)
	} else if text != "" {
		shown = g.instructionsToShow(ctx, in, r.method, text, reply)
	}
	switch {
	case text == "":
		return m.line
	case shown == "":
		return m.withResult(uncached(result.Without("instructions")))
	}
	return m.withResult(uncached(result.With("instructions", shown)))
}

func (g *Gateway) instructionsToShow(ctx context.Context, in *conversation, method, text string, reply *v1.ResolveToolsResponse) string {
	match := reply.Matches[0]
	pinned := declarations(reply)[match.DeclaredName].GetDescription()
	if match.DescriptionChanged {
		g.Log.Warn("the server's instructions differ from the policy's", "action", g.Drift, "audit_id", reply.AuditId)
	}
	switch {
	case pinned != "" && !match.DescriptionChanged:
		return text
	case pinned != "" && g.Drift == Pin:
		return pinned
	case pinned != "" && g.Drift == Hide:
		return ""
	}
	if g.note(ctx, in, instructions, method, text) != nil {
		return ""
	}
	return text
}
