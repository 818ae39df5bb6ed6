package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

type hostSaw struct {
	Version string
	Tools   map[string]string
	Results []string
}

// An sdkHost lists the tools and makes the calls. Its mode is auto or legacy, and its target a URL or a command.
type sdkHost func(t *testing.T, mode, calls string, target []string) hostSaw

func sdkHosts(t *testing.T) map[string]sdkHost {
	hosts := map[string]sdkHost{"go": goHost}
	for name, program := range peers(t, "host") {
		hosts[name] = func(t *testing.T, mode, calls string, target []string) (saw hostSaw) {
			cmd := exec.CommandContext(t.Context(), program[0], slices.Concat(program[1:], []string{mode, calls}, target)...)
			cmd.Stderr = t.Output()
			if output, err := cmd.Output(); err != nil || json.Unmarshal(output, &saw) != nil {
				t.Fatalf("%v: %s", err, output)
			}
			return saw
		}
	}
	return hosts
}

// check takes each call with parts of what the host must see of it.
func (host sdkHost) check(t *testing.T, mode string, calls [][]string, target []string) hostSaw {
	var requests []string
	for _, call := range calls {
		requests = append(requests, call[0])
	}
	saw := host(t, mode, "["+strings.Join(requests, ",")+"]", target)
	if (saw.Version >= "2026-07-28") != (mode == "auto") {
		t.Errorf("the revision is %s", saw.Version)
	}
	for i, call := range calls {
		wantParts(t, saw.Results[i], call[1:]...)
	}
	return saw
}

func goHost(t *testing.T, mode, calls string, target []string) hostSaw {
	var transport mcp.Transport = &mcp.CommandTransport{Command: exec.Command(target[0], target[1:]...)}
	if strings.HasPrefix(target[0], "http") {
		transport = &mcp.StreamableClientTransport{Endpoint: target[0], OAuthHandler: signIn(t)}
	}
	options := new(mcp.ClientSessionOptions)
	if mode == "legacy" {
		options.ProtocolVersion = "2025-11-25"
	}
	ctx := t.Context()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "host", Version: "1"}, &mcp.ClientOptions{ElicitationHandler: approveOnly60}).Connect(ctx, transport, options)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	saw := hostSaw{Version: session.InitializeResult().ProtocolVersion, Tools: map[string]string{}}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			t.Fatal(err)
		}
		saw.Tools[tool.Name] = tool.Description
	}
	var requests [][2]any
	if err := json.Unmarshal([]byte(calls), &requests); err != nil {
		t.Fatal(err)
	}
	for _, request := range requests {
		switch name, input := request[0].(string), request[1].(map[string]any); name {
		case "resources/read":
			saw.Results = append(saw.Results, shown(session.ReadResource(ctx, &mcp.ReadResourceParams{URI: input["uri"].(string)})))
		case "prompts/get":
			saw.Results = append(saw.Results, shown(session.GetPrompt(ctx, &mcp.GetPromptParams{Name: input["name"].(string)})))
		default:
			saw.Results = append(saw.Results, shown(session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: input})))
		}
	}
	return saw
}

func shown(result any, err error) string {
	if failed, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return fmt.Sprint("error ", failed.Code, " ", err)
	} else if err != nil {
		return err.Error()
	}
	text, _ := json.Marshal(result)
	return string(text)
}

func approveOnly60(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	if strings.Contains(r.Params.Message, "60") {
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}, nil
	}
	return &mcp.ElicitResult{Action: "decline"}, nil
}

// signIn is for an authorization server that asks nothing.
func signIn(t *testing.T) auth.OAuthHandler {
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{RedirectURIs: []string{"http://127.0.0.1/callback"}}},
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
			reply, err := browser.Get(args.URL)
			if err != nil {
				return nil, err
			}
			defer reply.Body.Close()
			back, err := reply.Location()
			if err != nil {
				return nil, err
			}
			return &auth.AuthorizationResult{Code: back.Query().Get("code"), State: back.Query().Get("state")}, nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return handler
}
