package mcp

import (
	"context"

	interlock "github.com/interlock-pdp/interlock/clients/go"
)

// A conversation is an Interlock session as one caller acts in it, with what the gateway has seen of it.
type conversation struct {
	*interlock.Session
	*memory
	principal string
	// isShared means that nothing tells the caller's conversations apart, so the session never ends.
	isShared bool
}

func (g *Gateway) converse(o interlock.SessionOptions, m *memory) *conversation {
	return &conversation{Session: g.Client.Session(g.Agent, o), memory: m, principal: o.Principal.ID}
}

func (c *conversation) evaluate(ctx context.Context, k *call) (err error) {
	proposal := interlock.Call{Tool: k.tool, Arguments: k.arguments, ID: k.id}
	k.decision, err = c.Evaluate(ctx, proposal, interlock.Options{History: c.history(), RequestID: k.id, HostRead: k.isRead()})
	return err
}
