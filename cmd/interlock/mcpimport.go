package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/host/mcp"
)

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import --agent AGENT (-- COMMAND... | --upstream URL)",
		Short: "Draft a policy from a running MCP server's tools",
		Long: "Draft a policy that declares an MCP server's tools, with the rules that suggest gives them. It goes to standard output.\n" +
			"With --json, write only the declarations, as a file for tools_from.",
		Example: "  interlock mcp import --agent support -- python shop_server.py > support.yaml",
	}
	var upstream *url.URL
	out, f := newOutput(cmd), cmd.Flags()
	upstreamFlag(cmd, &upstream)
	agent := f.String("agent", "", "the agent's name")
	credential := f.String("authorization", "", "with --upstream, the value of the Authorization header")
	timeout := f.Duration("timeout", time.Minute, "how long the server may take")
	drafting := draftFlags(cmd)
	cmd.MarkFlagsOneRequired("agent", "json")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := drafting.options(*agent, engine.DefaultLimits)
		if err != nil && !out.json {
			return err
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), *timeout)
		defer cancel()
		var offer *mcp.Offer
		if upstream == nil {
			offer, err = mcp.ImportCommand(ctx, mcp.Command(ctx, args, cmd.ErrOrStderr()))
		} else {
			offer, err = mcp.ImportHTTP(ctx, upstream.String(), authorized{upstream.Host, strings.TrimSpace(*credential)})
		}
		if err != nil {
			return err
		}
		for _, name := range offer.Withheld {
			fmt.Fprintf(cmd.ErrOrStderr(), "warning: the tool %q is left out, because a policy uses its name for a read\n", name)
		}
		tools := offer.Tools
		if offer.Instructions != nil {
			tools = append(tools, offer.Instructions)
		}
		if out.json {
			return out.object(declarations(tools))
		}
		options.Tools = tools
		draft, err := author.Suggest(cmd.Context(), options, nil)
		if err != nil {
			return err
		}
		warnOfDraft(cmd, draft)
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "# Review this draft: each description is the server's own claim.\n%s%s", adviceOnReads(offer), draft.YAML)
		return err
	}
	return cmd
}

// adviceOnReads is only a comment, since a read that is declared spends budget and needs a role.
func adviceOnReads(offer *mcp.Offer) (advice string) {
	if offer.Resources {
		advice += "# The server has resources. Any may be read, and taints, as does a list that describes them. To change that, add to the tools:\n" +
			"#   - {name: resources/read, description: Read a resource., effect: read}   # Constraints can then test args.uri.\n" +
			"#   - {name: resources/list, description: List the resources., effect: read, trusted: [\"*\"]}   # Only if outsiders name none.\n"
	}
	if offer.Prompts {
		advice += "# The server has prompts. Any may be read, and taints. To change that, add to the tools:\n" +
			"#   - {name: prompts/get, description: Read a prompt., effect: read}   # Constraints can then test args.name and args.arguments.\n"
	}
	return advice
}

func declarations(tools []*v1.Tool) any {
	type declaration struct {
		Name        string         `json:"name"`
		Description string         `json:"description,omitempty"`
		Schema      jsontext.Value `json:"inputSchema,omitzero"`
	}
	list := make([]declaration, len(tools))
	for i, t := range tools {
		list[i] = declaration{t.Name, t.Description, append(jsontext.Value(nil), t.Parameters...)}
	}
	return map[string]any{"tools": list}
}

// authorized sends a credential to one host, and to none that it redirects to.
type authorized struct{ host, credential string }

func (a authorized) RoundTrip(r *http.Request) (*http.Response, error) {
	if a.credential != "" && r.URL.Host == a.host {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", a.credential)
	}
	return http.DefaultTransport.RoundTrip(r)
}
