package proxy

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/host/proxy/wire"
)

// count is for a request that only counts a conversation's tokens. It spends nothing, but must not show the vendor what the policy redacts.
func (p *Proxy) count(w http.ResponseWriter, r *http.Request, api wire.API, principal interlock.Principal) {
	x := &exchange{Proxy: p, caller: caller{verified: principal}, in: r, out: &output{w: w, api: api}}
	x.out.end(x.relayRedacted(r.Context()))
}

func (x *exchange) relayRedacted(ctx context.Context) error {
	if err := x.read(); err != nil {
		return err
	}
	options := x.Session
	// One session a day records the checks of each principal's counts.
	if x.caller.verified.ID != "" {
		options.Principal = x.caller.verified
	}
	options.ID, options.TaskID = fmt.Sprintf("counts-%s-%.6x", time.Now().UTC().Format(time.DateOnly), digest.Of(options.Principal.ID)), ""
	x.session, x.history = x.Client.Session(x.Agent, options), x.conversation.messages
	names := x.toolNames()
	var err error
	if x.offer, err = x.session.Match(ctx, toolsNamed(names)); err != nil {
		return err
	}
	if err := x.redactResults(ctx, x.matchesOf(names)); err != nil {
		return err
	}
	response, err := x.send(ctx)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return unreachable(err)
	}
	x.out.setHeader(response.Header)
	x.out.write(body)
	return nil
}

func toolsNamed(names []string) []*v1.Tool {
	tools := make([]*v1.Tool, len(names))
	for i, name := range names {
		tools[i] = &v1.Tool{Name: name}
	}
	return tools
}

// matchesOf takes the names that the offer is about.
func (x *exchange) matchesOf(names []string) map[string]*v1.ToolMatch {
	matches := make(map[string]*v1.ToolMatch, len(names))
	for i, name := range names {
		matches[name] = x.offer.Matches[i]
	}
	return matches
}
