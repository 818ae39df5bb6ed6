package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// authorizationServer grants anyone a token, and keeps the audience of each in tokens.
func authorizationServer(t *testing.T, tokens *sync.Map) string {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		self, reply := "http://"+r.Host, map[string]any{}
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/.well-known/oauth-authorization-server":
			reply = map[string]any{
				"issuer": self, "authorization_endpoint": self + "/authorize", "token_endpoint": self + "/token", "registration_endpoint": self + "/register",
				"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
			}
		case "/register":
			_ = json.NewDecoder(r.Body).Decode(&reply)
			reply["client_id"], reply["token_endpoint_auth_method"] = "host", "none"
			w.WriteHeader(http.StatusCreated)
		case "/authorize":
			w.Header().Set("Location", r.FormValue("redirect_uri")+"?code=c&state="+url.QueryEscape(r.FormValue("state")))
			w.WriteHeader(http.StatusFound)
		case "/token":
			token := rand.Text()
			tokens.Store(token, r.FormValue("resource"))
			reply = map[string]any{"access_token": token, "token_type": "Bearer", "refresh_token": "r", "expires_in": 3600}
		default:
			w.WriteHeader(http.StatusNotFound)
		}
		_ = json.NewEncoder(w).Encode(reply)
	}))
	t.Cleanup(s.Close)
	return s.URL
}

// protectedServer takes only tokens for the audience. A payment makes all of them expire.
func protectedServer(t *testing.T, stateless bool, audience *atomic.Value, ran func(tool string)) string {
	tokens, server := new(sync.Map), mcp.NewServer(&mcp.Implementation{Name: "bank", Version: "1"}, nil)
	for _, name := range []string{"pay", "send", "look"} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			ran(name)
			if name == "pay" {
				tokens.Clear()
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Done."}}}, nil, nil
		})
	}
	verify := func(_ context.Context, token string, _ *http.Request) (*auth.TokenInfo, error) {
		if issuedFor, _ := tokens.Load(token); issuedFor != audience.Load() {
			return nil, auth.ErrInvalidToken
		}
		return &auth.TokenInfo{UserID: "kim", Expiration: time.Now().Add(time.Hour)}, nil
	}
	const metadata = "/.well-known/oauth-protected-resource/mcp"
	routes := http.NewServeMux()
	s := httptest.NewServer(routes)
	t.Cleanup(s.Close)
	routes.Handle(metadata, auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{Resource: s.URL + "/mcp", AuthorizationServers: []string{authorizationServer(t, tokens)}}))
	endpoint := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: stateless})
	routes.Handle("/mcp", auth.RequireBearerToken(verify, &auth.RequireBearerTokenOptions{ResourceMetadataURL: s.URL + metadata})(endpoint))
	return s.URL + "/mcp"
}

func TestHostsSignInThroughTheGatewayAndANewTokenShedsNothing(t *testing.T) {
	hosts := sdkHosts(t)
	inFolder(t, map[string]string{"policy.yaml": `
agent: bank
tools: [{name: pay}, {name: send}, {name: look}]
constraints:
  - {id: once, tools: [pay], limit: {max: 1, per: principal.id, window: 1h}}
  - {id: clean, tools: [send], require: "!tainted"}`})
	protect(t, "policy.yaml")
	t.Setenv("no_proxy", "127.0.0.1")
	inSession := [][]string{
		{`["send", {}]`, "Done."}, {`["pay", {}]`, "Done."}, {`["look", {}]`, "Done."}, {`["pay", {}]`, "limit_exceeded"}, {`["send", {}]`, "rule_violated"},
	}
	alone := [][]string{{`["pay", {}]`, "Done."}, {`["look", {}]`, "Done."}, {`["send", {}]`, "rule_violated"}}
	for name, host := range hosts {
		for _, way := range []struct {
			mode      string
			stateless bool
			calls     [][]string
			ran       string
		}{{"legacy", false, inSession, "[send pay look]"}, {"legacy", true, inSession, "[send pay look]"}, {"auto", true, alone, "[pay look]"}} {
			t.Run(fmt.Sprint(name, " host/", way.mode, "/stateless=", way.stateless), func(t *testing.T) {
				audience, ran := new(atomic.Value), make(chan string, 10)
				upstream := protectedServer(t, way.stateless, audience, func(tool string) { ran <- tool })
				gateway := serveGateway(t, []string{os.Args[0], "mcp", "--agent", "bank"}, upstream)
				audience.Store(gateway)
				host.check(t, way.mode, way.calls, []string{gateway})
				var tools []string
				for len(ran) > 0 {
					tools = append(tools, <-ran)
				}
				if fmt.Sprint(tools) != way.ran {
					t.Errorf("the server ran %v", tools)
				}
			})
		}
	}
}
