package gateway

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// mostImported stops a server whose pages never end.
const mostImported = 10_000

// Import lists a server's tools, from all pages, as a policy declares them. An effect is only the
// server's own claim, which a person must review.
func Import(ctx context.Context, transport mcp.Transport) (tools []*v1.Tool, _ error) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "interlock", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return nil, fmt.Errorf("connect to the MCP server: %w", err)
	}
	defer session.Close()
	for listed, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, fmt.Errorf("list the MCP server's tools: %w", err)
		} else if len(tools) == mostImported {
			return nil, fmt.Errorf("the MCP server lists more than %d tools", mostImported)
		}
		tool := &v1.Tool{Name: listed.Name, Description: listed.Description, Effect: claimedEffect(listed.Annotations)}
		if listed.InputSchema != nil {
			tool.Parameters = string(rawjson.Encode(listed.InputSchema))
		}
		tools = append(tools, tool)
	}
	return tools, nil
}

func claimedEffect(a *mcp.ToolAnnotations) v1.Effect {
	switch {
	case a != nil && a.ReadOnlyHint:
		return v1.Effect_EFFECT_READ
	case a != nil && a.DestructiveHint != nil && *a.DestructiveHint:
		return v1.Effect_EFFECT_DESTRUCTIVE
	}
	return v1.Effect_EFFECT_WRITE
}
