// This is a small MCP server that knows nothing of Interlock. To protect it with the policy beside it:
//
//	interlock serve --policy examples/mcp
//	interlock mcp --agent shop -- go run ./examples/mcp
package main

import (
	"context"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type lookUp struct {
	OrderID string `json:"order_id"`
}

type order struct {
	ID    string  `json:"id"`
	Total float64 `json:"total"`
	Email string  `json:"email"`
}

type refund struct {
	OrderID string  `json:"order_id"`
	Amount  float64 `json:"amount"`
}

func saying(text string) mcp.ResourceHandler {
	return func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: text}}}, nil
	}
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "get_order", Description: "Look up one order by its ID.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}},
		func(_ context.Context, _ *mcp.CallToolRequest, in lookUp) (*mcp.CallToolResult, order, error) {
			return nil, order{ID: in.OrderID, Total: 80, Email: "buyer@example.com"}, nil
		})
	mcp.AddTool(server, &mcp.Tool{Name: "refund", Description: "Refund an order, in US dollars.", Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false)}},
		func(_ context.Context, _ *mcp.CallToolRequest, in refund) (*mcp.CallToolResult, refund, error) {
			return nil, in, nil
		})
	mcp.AddTool(server, &mcp.Tool{Name: "delete_order", Description: "Delete an order for good."},
		func(_ context.Context, _ *mcp.CallToolRequest, in lookUp) (*mcp.CallToolResult, lookUp, error) {
			return nil, in, nil
		})
	server.AddResource(&mcp.Resource{URI: "shop://terms", Name: "terms"}, saying("Refunds are given within 30 days."))
	server.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "shop://orders/{id}", Name: "order"}, saying("Bought by buyer@example.com for $80."))
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
