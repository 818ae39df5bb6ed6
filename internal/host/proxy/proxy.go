// Package proxy stands between an agent and its model's vendor. The model is offered only the tools that a policy
// permits, and reads nothing until Interlock has committed that. The agent gets no byte of a call that Interlock has not allowed.
package proxy

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/host/proxy/wire"
	"github.com/interlock-pdp/interlock/internal/host/reports"
	"github.com/interlock-pdp/interlock/internal/host/web"
)

// Config has a proxy's settings.
type Config struct {
	Client  *interlock.Client
	Agent   string
	Session interlock.SessionOptions
	// Upstream has each request's path appended to it.
	Upstream *url.URL
	// Wait is how long a reply is held for approvals.
	Wait time.Duration
	// Retries is how often the model is asked again after a reply whose calls were all denied.
	Retries int
	// HistoryBytes bounds the history that goes with a call.
	HistoryBytes int
	// Wrappers are the operator's, beside those of known hosts.
	Wrappers []Wrapper
	Caller   web.Headers
	// Draft writes a policy for some tools.
	Draft func(ctx context.Context, tools []*v1.Tool, domains []string) ([]byte, error)
	Log   *slog.Logger
}

// A Proxy is an HTTP handler. All that it holds is a cache, or is needed for seconds.
type Proxy struct {
	Config
	transport *http.Transport
	reports   reports.Outbox

	starts      starts
	replies     *replies
	delegations *delegations
	// redacted has each result's text as the model may read it.
	redacted *sizedCache[string]
	// done has the digests of what need be done only once, such as a line of the log.
	done *lru.Cache[digest.Sum, struct{}]
	seen seenTools
}

// New returns a proxy with empty caches.
func New(c Config) *Proxy {
	const cacheBytes, mostDone = 32 << 20, 1 << 16
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	done, _ := lru.New[digest.Sum, struct{}](mostDone) // Its size is positive.
	return &Proxy{
		Config: c, transport: transport, done: done, starts: newStarts(cacheBytes), replies: newReplies(cacheBytes), delegations: newDelegations(),
		redacted: newSizedCache(cacheBytes, func(text string) int { return len(text) }),
	}
}

// Drain waits a few seconds for the reports that are on their way.
func (p *Proxy) Drain() { p.reports.Drain(p.Log) }

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	api, isHarmless := wire.Route(r)
	if !web.IsLocalOrigin(r.Header) {
		refuse(http.StatusForbidden, "origin_refused", "A web page on another host may not call the proxy.").write(w, wire.Likely(r))
		return
	}
	switch principal, refused := p.Caller.Identify(r, p.Client); {
	case refused != nil:
		refuse(refused.Status, "principal_required", "The caller is not known: %s.", refused.Reason).write(w, wire.Likely(r))
	case api != nil && isHarmless:
		p.count(w, r, api, principal)
	case api != nil:
		p.exchange(w, r, api, principal)
	case isHarmless:
		p.relay(w, r)
	case r.Method == http.MethodGet && r.URL.Path == draftPath:
		p.serveDraft(w, r)
	case r.Header.Get("Upgrade") != "":
		// At this status Codex goes on over HTTP.
		refuse(http.StatusUpgradeRequired, "route_refused", "The proxy cannot check the calls in a WebSocket. Use HTTP.").write(w, wire.Likely(r))
	default:
		const format = "The proxy does not relay %s %.200q, since it could not check the calls that this route may give."
		refuse(http.StatusForbidden, "route_refused", format, r.Method, r.URL.Path).write(w, wire.Likely(r))
	}
}

// isFirst reports whether it has not been asked about the same texts lately.
func (p *Proxy) isFirst(texts ...string) bool {
	known, _ := p.done.ContainsOrAdd(digest.Of(texts...), struct{}{})
	return !known
}
