package gateway

import (
	"context"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// listed leaves in a page of the server's tools only those that the session may call.
func (g *Gateway) listed(ctx context.Context, r *request, m message) value {
	result := m.Child("result")
	if result == nil {
		return m.line
	}
	var offered []object
	var described []*v1.Tool
	for _, item := range result.List("tools") {
		if tool := rawjson.Parse(item); tool.Text("name") != "" && tool.Ambiguous("name", "description", "inputSchema") == "" {
			offered = append(offered, tool)
			described = append(described, &v1.Tool{Name: tool.Text("name"), Description: tool.Text("description"), Parameters: string(tool.Get("inputSchema"))})
		}
	}
	reply, err := r.conversation.Match(ctx, described)
	if err != nil {
		g.Log.Error("no tools are listed, because they could not be checked", "cause", err)
		return failure(r.id, internalError, "the tools could not be checked: "+err.Error())
	}
	declared := map[string]*v1.Tool{}
	for _, tool := range reply.Tools {
		declared[tool.Name] = tool
	}
	shown := []object{}
	for i, match := range reply.Matches {
		tool, drifted := offered[i], match.DescriptionChanged || match.ParametersChanged
		if drifted {
			g.Log.Warn("a tool differs from the policy's", "tool", described[i].Name, "description", match.DescriptionChanged, "schema", match.ParametersChanged,
				"action", g.Drift, "audit_id", reply.AuditId)
		}
		hide := drifted && g.Drift == Hide
		if r.conversation.setHidden(described[i].Name, hide); hide || !match.Permitted {
			continue
		}
		if match.DescriptionChanged && g.Drift == Pin {
			tool = tool.With("description", declared[match.DeclaredName].GetDescription())
		}
		if match.ParametersChanged && g.Drift == Pin {
			// MCP demands the type, which a policy may leave out.
			tool = tool.With("inputSchema", rawjson.Parse(value(declared[match.DeclaredName].GetParameters())).With("type", "object"))
		}
		if match.CheckResult {
			tool = tool.Without("outputSchema") // A host would refuse a placeholder where it expects a number or an address.
		}
		shown = append(shown, tool)
	}
	if result.Get("cacheScope") != nil {
		result = result.With("cacheScope", "private") // The list now depends on who asked.
	}
	return rawjson.Encode(m.With("result", result.With("tools", shown)))
}
