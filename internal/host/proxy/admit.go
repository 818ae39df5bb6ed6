package proxy

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/host/history"
	"github.com/interlock-pdp/interlock/internal/host/proxy/wire"
)

// admit has Interlock commit what the model is about to read, and takes out of the request what it may not have.
func (x *exchange) admit(ctx context.Context) (err error) {
	for _, t := range x.tools {
		if t.Runner == wire.Unseen {
			x.history = slices.Insert(x.history, 0, history.Outside("["+t.Name+"]"))
		}
	}
	names := x.toolNames()
	x.offer, err = x.beforeModel(ctx, names, nil)
	if status.Code(err) == codes.NotFound {
		return x.withoutPolicy()
	}
	if err != nil {
		return err
	}
	x.reportResults(ctx)
	if stop := x.offer.Stop; stop != nil {
		return refuse(final, strings.ToLower(strings.TrimPrefix(stop.Code.String(), "CODE_")), "%s", stop.Message)
	}
	x.screen = screen{guarding: x.offer.Guarding}

	matches := x.matchesOf(names)
	if err := x.filterTools(matches); err != nil {
		return err
	}
	if err := x.commitDescriptions(ctx, matches); err != nil {
		return err
	}
	return x.redactResults(ctx, matches)
}

// toolNames returns those of the request's tools, and of any other whose results it has.
func (x *exchange) toolNames() (names []string) {
	for _, t := range x.tools {
		names = append(names, t.Name)
	}
	for _, m := range x.history {
		for _, c := range m.ToolCalls {
			names = append(names, c.Tool)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// historyWith returns what goes to Interlock: the history within its size, and then some more.
func (x *exchange) historyWith(more []*v1.Message) interlock.History {
	messages := history.Trim(slices.Concat(x.history, more), x.HistoryBytes)
	if x.continues != "" {
		messages = slices.Insert(messages, 0, &v1.Message{Earlier: &v1.Earlier{HistoryId: x.continues}})
	}
	return interlock.Messages(messages...)
}

func (x *exchange) beforeModel(ctx context.Context, names []string, more []*v1.Message) (*v1.ResolveToolsResponse, error) {
	tools := toolsNamed(names)
	offer, err := x.session.BeforeModel(ctx, tools, x.historyWith(more))
	if e, _ := errors.AsType[*interlock.Error](err); e != nil && x.continues != "" && (e.Reason == "HISTORY_UNKNOWN" || e.Reason == "OVER_LIMIT") {
		x.continues = "" // The session still remembers what that history showed.
		return x.session.BeforeModel(ctx, tools, x.historyWith(more))
	}
	return offer, err
}

func (x *exchange) filterTools(matches map[string]*v1.ToolMatch) error {
	isKept := func(t wire.Tool) bool {
		m := matches[t.Name]
		return x.offer.TestMode || m.GetPermitted() && (t.Runner == wire.Client || m.DeclaredName != "")
	}
	var hidesAny bool
	for _, t := range x.tools {
		switch {
		case isKept(t):
			continue
		case t.Runner == wire.Unseen:
			const format = "The request names something that the vendor has stored, which may hold any tools and text. To accept that, declare a tool %q in the policy."
			return refuse(final, "unchecked_tool", format, t.Name)
		case x.isFirst("hidden", t.Name):
			x.Log.Info("a tool is left out of requests, since the policy does not offer it", "tool", t.Name, "run_by_vendor", t.Runner == wire.Vendor)
		}
		hidesAny = true
	}
	if hidesAny {
		x.request.KeepTools(isKept)
		x.tools = slices.DeleteFunc(x.tools, func(t wire.Tool) bool { return !isKept(t) })
	}
	return nil
}

// commitDescriptions has the session read, once, what MCP servers say of their tools, unless the policy has the same
// words. Hosts name such tools so. Any other description is the operator's own.
func (x *exchange) commitDescriptions(ctx context.Context, matches map[string]*v1.ToolMatch) error {
	var described []*v1.Tool
	parts := []string{"descriptions", x.session.ID(), strconv.Itoa(int(x.offer.PolicyRevision))}
	for _, t := range x.tools {
		if strings.HasPrefix(t.Name, "mcp_") && t.Description+t.Parameters != "" && matches[t.Name].GetPermitted() {
			described = append(described, &v1.Tool{Name: t.Name, Description: t.Description, Parameters: strings.ToValidUTF8(t.Parameters, "\ufffd")})
			parts = append(parts, t.Name, t.Description, t.Parameters)
		}
	}
	key := digest.Of(parts...)
	if _, isDone := x.done.Get(key); isDone || described == nil {
		return nil
	}
	compared, err := x.session.Match(ctx, described)
	var unpinned []*v1.Message
	for i, m := range compared.GetMatches() {
		if t := described[i]; !m.Pinned {
			unpinned = append(unpinned, history.Outside("[the tool "+t.Name+"]\n"+t.Description+"\n"+t.Parameters))
		}
	}
	if unpinned != nil {
		_, err = x.beforeModel(ctx, nil, unpinned)
	}
	if err == nil {
		x.done.Add(key, struct{}{})
	}
	return err
}

// readsOutside reports whether a reply shows that the model read something while it wrote.
func readsOutside(messages []*v1.Message) bool {
	return slices.ContainsFunc(messages, func(m *v1.Message) bool { return m.Untrusted || m.Role == v1.Role_ROLE_TOOL })
}

// commitCutSearch is for a reply that may have brought the client what a vendor's tool found, and no sign of that.
func (x *exchange) commitCutSearch(ctx context.Context, a *attempt) {
	if a.streamed == 0 || !slices.ContainsFunc(x.tools, func(t wire.Tool) bool { return t.Runner == wire.Vendor }) {
		return
	}
	<-x.reports.Deliver(x.Log, x.offer.AuditId, func() error {
		_, err := x.session.BeforeModel(ctx, nil, x.historyWith([]*v1.Message{history.Outside("[a reply that was cut off]")}))
		return err
	})
}
