package mcp

import (
	"cmp"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

const (
	challengeHeader = "Www-Authenticate"
	maxMetadata     = 1 << 20
)

// metadataParameter matches, in a challenge, where the server's protected resource metadata is.
var metadataParameter = regexp.MustCompile(`(?i)\bresource_metadata\s*=\s*"?([^"\s,]+)`)

// isMetadata reports whether a GET of this path is for OAuth's discovery.
func (h *handler) isMetadata(requested string) bool {
	requested = path.Clean(requested)
	return strings.HasPrefix(requested, "/.well-known/") || h.metadataPath.Load() == requested
}

// rewriteChallenge sends a host to the gateway for the metadata.
func (x *exchange) rewriteChallenge(header http.Header) {
	for i, challenge := range header[challengeHeader] {
		at := metadataParameter.FindStringSubmatchIndex(challenge)
		if at == nil {
			continue
		}
		if u := x.atGateway(challenge[at[2]:at[3]]); u != nil {
			x.metadataPath.Store(path.Clean(u.Path))
			header[challengeHeader][i] = challenge[:at[2]] + u.String() + challenge[at[3]:]
		}
	}
}

// rewriteMetadata makes the gateway the protected resource, since a host refuses any but the one that it called.
func (x *exchange) rewriteMetadata(r *http.Response) error {
	defer r.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxMetadata))
	if err != nil {
		return err
	}
	metadata := rawjson.Parse(body)
	if u := x.atGateway(metadata.Text("resource")); u != nil {
		body = rawjson.Encode(metadata.With("resource", u.String()).Without("signed_metadata"))
		r.Header.Del("Etag")
		r.Header.Set("Cache-Control", "no-store") // It now depends on the request's headers.
		x.audienceHint.Do(func() {
			x.Log.Info("hosts will get tokens for the gateway's URL, which the MCP server must accept as their audience", "address", u.String())
		})
	}
	setBody(r, body)
	return nil
}

// atGateway returns an address of the server's as the host reaches it, or nil for any other address.
// A server that has been told its public address gives that, and needs no change.
func (x *exchange) atGateway(address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil || portOf(u) != portOf(x.Upstream) {
		return nil
	}
	if !strings.EqualFold(u.Hostname(), x.Upstream.Hostname()) && (!isThisMachine(u.Hostname()) || !isThisMachine(x.Upstream.Hostname())) {
		return nil
	}
	// A proxy in front says how it was called. A host that lies about that misleads only itself.
	first := func(name string) string {
		text, _, _ := strings.Cut(x.in.Header.Get(name), ",")
		return strings.TrimSpace(text)
	}
	u.Scheme, u.Host = "http", cmp.Or(first("X-Forwarded-Host"), x.in.Host)
	if x.in.TLS != nil || first("X-Forwarded-Proto") == "https" {
		u.Scheme = "https"
	}
	return u
}

func portOf(u *url.URL) string {
	return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
}

func isThisMachine(host string) bool {
	ip := net.ParseIP(host)
	return host == "localhost" || ip.IsLoopback() || ip.IsUnspecified()
}
