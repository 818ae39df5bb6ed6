package mcp

import (
	"context"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// noSchema is what Interlock gives as the parameters of a tool for which the policy has none.
const noSchema = `{"type":"object","properties":{}}`

// listed leaves in a page of the server's tools only those that the session may call.
func (g *Gateway) listed(ctx context.Context, r *request, m message) value {
	in, err := r.join()
	if err != nil {
		return failure(r.id, internalError, err.Error())
	}
	result := m.Child("result")
	offered, described := g.readTools(result)
	reply, err := in.Match(ctx, described)
	if err != nil {
		g.Log.Error("no tools are listed, because they could not be checked", "cause", err)
		return failure(r.id, internalError, "the tools could not be checked: "+err.Error())
	}

	declared, shown := declarations(reply), []object{}
	var unpinned []string
	for i, match := range reply.Matches {
		name, drifted := described[i].Name, match.DescriptionChanged || match.ParametersChanged
		if drifted {
			g.Log.Warn("a tool differs from the policy's", "tool", name, "description", match.DescriptionChanged, "schema", match.ParametersChanged,
				"action", g.Drift, "audit_id", reply.AuditId)
		}
		hide := drifted && g.Drift == Hide
		if match.Permitted {
			in.setListing(name, listing{hidden: hide, headers: headerPaths(offered[i].Child("inputSchema"))})
		}
		if hide || !match.Permitted {
			continue
		}
		tool, prose := g.present(offered[i], match, declared[match.DeclaredName])
		shown = append(shown, tool)
		if prose != nil {
			unpinned = append(unpinned, name+": "+strings.Join(prose, "\n"))
		}
	}
	if err := g.note(ctx, in, listTools, r.method, strings.Join(unpinned, "\n")); err != nil {
		return failure(r.id, internalError, err.Error())
	}
	if unpinned != nil {
		result = uncached(result)
	} else if result.Get("cacheScope") != nil {
		result = result.With("cacheScope", "private") // The list now depends on who asked.
	}
	return m.withResult(result.With("tools", shown))
}

// readTools returns the tools that can be matched, as the server wrote them and as Interlock takes them.
func (g *Gateway) readTools(result object) (offered []object, described []*v1.Tool) {
	for _, item := range result.List("tools") {
		tool := rawjson.Parse(item)
		switch name, description := tool.Text("name"), tool.Get("description"); {
		case name == "", tool.Ambiguous("name", "description", "inputSchema") != "", description != nil && description.Kind() != '"':
		case isReserved(name):
			g.Log.Warn("a tool is withheld, because a policy uses its name for a read", "tool", name)
		default:
			offered = append(offered, tool)
			described = append(described, &v1.Tool{Name: name, Description: tool.Text("description"), Parameters: string(tool.Get("inputSchema"))})
		}
	}
	return offered, described
}

func declarations(reply *v1.ResolveToolsResponse) map[string]*v1.Tool {
	declared := map[string]*v1.Tool{}
	for _, tool := range reply.Tools {
		declared[tool.Name] = tool
	}
	return declared
}

// present returns a tool as the host gets it, and the prose in it that is not the policy's. declared may be nil.
func (g *Gateway) present(tool object, match *v1.ToolMatch, declared *v1.Tool) (_ object, unpinned []string) {
	switch description := tool.Text("description"); {
	case match.DescriptionChanged && g.Drift == Pin:
		tool = tool.With("description", declared.GetDescription())
	case description != "" && (match.DescriptionChanged || declared.GetDescription() == ""):
		unpinned = append(unpinned, description)
	}
	switch {
	case match.ParametersChanged && g.Drift == Pin:
		// MCP demands the type, which a policy may leave out.
		pinned := rawjson.Parse(value(declared.GetParameters())).With("type", "object")
		tool = tool.With("inputSchema", withHeadersOf(tool.Child("inputSchema"), pinned))
	case match.ParametersChanged || declared == nil || declared.Parameters == noSchema:
		unpinned = append(unpinned, proseIn(tool.Get("inputSchema"))...)
	}
	if match.CheckResult {
		tool = tool.Without("outputSchema") // A host would refuse a placeholder where it expects a number or an address.
	}
	return tool, unpinned
}

// listedResources takes a page of resources or of their templates, which some hosts give to the model.
func (g *Gateway) listedResources(ctx context.Context, r *request, m message) value {
	result := m.Child("result")
	if proseIn(result.Get("resources")) == nil && proseIn(result.Get("resourceTemplates")) == nil {
		return m.line
	}
	in, err := r.join()
	if err == nil {
		err = g.note(ctx, in, listResource, r.method, string(m.Get("result")))
	}
	if err != nil {
		return failure(r.id, internalError, err.Error())
	}
	return m.withResult(uncached(result))
}
