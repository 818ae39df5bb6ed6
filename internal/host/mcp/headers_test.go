package mcp

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestAPinnedSchemaKeepsItsHeadersAndTheyMustMatchTheBody(t *testing.T) {
	r := newRig(t)
	r.extend("\n  - {name: route, parameters: {properties: {to: {properties: {region: {enum: [eu]}}}, note: {x-mcp-header: Old, type: string}, n: {type: number}}}}", "")
	gateway, _ := r.front(r.echo)
	call := calling("route", `,"arguments":{"to":{"region":"eu"},"note":"ü","n":2.0}`)
	r.expect(post(gateway, call, "Mcp-Param-Zone", "eu"), `"got"`)
	r.expect(post(gateway, call, "Mcp-Param-Zone", "us"), "400", "-32020")

	r.expect(post(gateway, asking("tools/list", replying(`{"tools":[{"name":"route","inputSchema":{"properties":{`+
		`"to":{"properties":{"region":{"type":"string","x-mcp-header":"Zone"}}},"n":{"type":"integer","x-mcp-header":"N"},"cc":{"type":"string","x-mcp-header":"Cc"}}}}]}`))),
		`"enum":["eu"],"type":"string","x-mcp-header":"Zone"`, `"n":{"type":"integer","x-mcp-header":"N"}`, "!Old", "!Cc")
	r.expect(post(gateway, call, "Mcp-Method", "tools/call", "Mcp-Name", "route", "Mcp-Param-Zone", "eu", "Mcp-Param-N", "2", "Mcp-Param-Note", "=?base64?w7w=?="), `"got"`)
	for _, headers := range [][]string{
		{"Mcp-Name", "wire"}, {"Mcp-Method", "ping"}, {"Mcp-Name", "route", "Mcp-Name", "wire"}, {"Mcp-Param-Zone", "=?base64?w7w=?="}, {"Mcp-Param-Cc", "eu"}, {"Mcp-Param-N", "3"},
	} {
		r.expect(post(gateway, call, headers...), "400", "-32020")
	}
	r.expect(post(gateway, asking("ping", ""), "Mcp-Method", "tools/call", "Mcp-Name", "wire"), "-32020")
	r.expect(post(gateway, reading("a://b", ""), "Mcp-Name", "a://c"), "-32020")
}

func TestOAuthMetadataNamesTheAddressThatTheHostCalled(t *testing.T) {
	r := newRig(t)
	gateway, _ := r.front(func(w http.ResponseWriter, in *http.Request) {
		switch in.URL.Path {
		case "/auth/metadata":
			fmt.Fprintf(w, `{"resource":"http://%s/mcp","authorization_servers":["http://%[1]s"],"signed_metadata":"x"}`, in.Host)
		case "/.well-known/oauth-protected-resource":
			fmt.Fprint(w, `{"resource":"https://mcp.example.com/mcp"}`)
		default:
			w.Header().Set("WWW-Authenticate", `Bearer scope="a", resource_metadata="http://`+strings.Replace(in.Host, "127.0.0.1", "localhost", 1)+`/auth/metadata"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	origin := strings.TrimSuffix(gateway, "/mcp")
	get := func(path string, headers ...string) string {
		text, _ := send(http.MethodGet, origin+path, "", headers...)
		return text
	}
	r.expect(get("/auth/metadata"), "404")
	_, header := send(http.MethodPost, gateway, asking("initialize", ""))
	r.expect(header.Get("WWW-Authenticate"), `Bearer scope="a", resource_metadata="`+origin+`/auth/metadata"`)
	r.expect(get("/auth/metadata"), `"resource":"`+gateway+`"`, "!signed_metadata", `!["`+origin)
	r.expect(get("/auth/metadata", "X-Forwarded-Proto", "https", "X-Forwarded-Host", "tools.example.com"), `"resource":"https://tools.example.com/mcp"`)
	r.expect(get("/.well-known/oauth-protected-resource"), `"resource":"https://mcp.example.com/mcp"`)
}
