package proxy

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"time"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/host/proxy/wire"
	"github.com/interlock-pdp/interlock/internal/host/web"
)

// An exchange is one request of the client, which may take several of the model.
type exchange struct {
	*Proxy
	in      *http.Request
	out     *output
	caller  caller
	request *wire.Request
	// conversation is as the client has it.
	conversation *conversation

	membership
	// history is as the model has it. It goes on from the server's that is named by continues, if that is set.
	history   []*v1.Message
	continues string
	// tools are the request's, and offer is what Interlock last said of them and of the session.
	tools []wire.Tool
	offer *v1.ResolveToolsResponse
	// reporting has a channel for each report of a result, which closes once it has been tried.
	reporting []<-chan struct{}

	screen screen
	// earlier has the replies whose calls were all denied, and hidden the items that they added to the request.
	earlier []*wire.Reply
	hidden  []wire.Value
}

func (p *Proxy) exchange(w http.ResponseWriter, r *http.Request, api wire.API, principal interlock.Principal) {
	x := &exchange{Proxy: p, caller: caller{verified: principal}, in: r, out: &output{w: w, api: api}}
	err := x.run(r.Context())
	x.out.end(err)
	if err == nil {
		return
	}
	p.replies.giveBack(x.claim)
	if _, isVendors := errors.AsType[*vendorFailure](err); !isVendors && r.Context().Err() == nil {
		p.Log.Warn("a request failed", "session", x.options.ID, "cause", err)
	}
}

// run is the path of every request to a model.
func (x *exchange) run(ctx context.Context) error {
	if err := x.read(); err != nil {
		return err
	}
	if err := x.join(ctx); err != nil {
		return err
	}
	x.out.w.Header().Set(web.SessionHeader, x.session.ID())
	if err := x.restore(); err != nil {
		return err
	}
	if err := x.admit(ctx); err != nil {
		return err
	}
	for {
		a, err := x.ask(ctx)
		if err == nil {
			err = x.decide(ctx, a)
		}
		if err != nil {
			x.abandon(ctx, a)
			return err
		}
		if !a.isAllDenied() || len(x.earlier) >= x.Retries {
			return x.deliver(ctx, a)
		}
		mayRetry, err := x.prepareRetry(ctx, a)
		if err != nil {
			return err
		}
		if !mayRetry {
			return x.deliver(ctx, a)
		}
	}
}

func (x *exchange) read() error {
	body, err := readBody(x.out.w, x.in)
	if err != nil {
		return err
	}
	if x.caller, err = x.callerOf(x.in.Header, x.caller.verified); err == nil {
		x.request, err = wire.ReadRequest(x.out.api, x.in.URL, body)
	}
	if err == nil {
		x.conversation, err = x.starts.read(x.request.API, x.request.Items, x.caller.seed())
	}
	if err != nil {
		return uncheckable(err)
	}
	x.tools = x.request.Tools()
	if x.request.IsStream {
		x.out.stream = x.request.NewStream()
	}
	return nil
}

// An attempt is one request to the model, and what became of its reply.
type attempt struct {
	*wire.Reply
	// text is that of a reply which was not streamed.
	text    []byte
	latency time.Duration
	// streamed counts the bytes of text that came, for a reply that tells no usage.
	streamed int
	// messages is the reply as Interlock reads it.
	messages   []*v1.Message
	calls      []*call
	isReported bool
}

// ask gets one reply, and streams what it may. It returns nil only if the vendor made none.
func (x *exchange) ask(ctx context.Context) (*attempt, error) {
	started := time.Now()
	response, err := x.send(ctx)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	x.out.setHeader(response.Header)
	a := &attempt{}
	defer func() { a.latency = time.Since(started) }()
	if x.request.IsStream {
		err = x.stream(ctx, a, response.Body)
	} else {
		err = x.readWhole(a, response.Body)
	}
	if err != nil {
		return a, err
	}
	if a.messages, err = a.Messages(); err != nil {
		return a, unreadable(err)
	}
	a.messages = withPolicyNames(x.request.API, a.messages)
	return a, nil
}

func (x *exchange) readWhole(a *attempt, body io.Reader) (err error) {
	var cut error
	a.text, cut = io.ReadAll(body)
	if a.Reply, err = wire.ReadReply(x.request.API, a.text); err != nil || cut != nil {
		return unreadable(errors.Join(cut, err))
	}
	return nil
}

func (x *exchange) stream(ctx context.Context, a *attempt, body io.Reader) error {
	reply, pieces := x.request.ReadStream(body, mostBytes)
	a.Reply = reply
	for piece, err := range pieces {
		if _, isVendors := errors.AsType[*wire.VendorError](err); isVendors {
			return err
		}
		if err != nil {
			return unreadable(err)
		}
		a.streamed += len(piece.Text)
		if err := x.show(ctx, piece); err != nil {
			return err
		}
	}
	return x.endStreamed(ctx, reply)
}

// prepareRetry tells the model why its calls were denied. It reports false if the session can afford no other reply.
func (x *exchange) prepareRetry(ctx context.Context, a *attempt) (bool, error) {
	x.reportUsage(ctx, a, nil)
	results, history := a.refusals(), x.history
	x.history = slices.Concat(x.history, a.messages, resultMessages(results))
	offer, err := x.beforeModel(ctx, nil, nil)
	if err != nil || offer.Stop != nil {
		x.history = history
		return false, err
	}
	x.offer.TokensUsed, x.offer.HistoryId = offer.TokensUsed, offer.HistoryId

	added := slices.Concat(x.request.Turn(a.Parts), x.request.Answer(results, nil))
	x.request.SetItems(slices.Concat(x.request.Items, added))
	x.earlier, x.hidden = append(x.earlier, a.Reply), append(x.hidden, added...)
	x.resume()
	return true, nil
}

// deliver gives the client all of the last reply that it may have.
func (x *exchange) deliver(ctx context.Context, a *attempt) error {
	rest, err := x.release(ctx, a)
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		x.abandon(ctx, a)
		return err
	}
	shown := slices.Concat(x.screen.shown, rest)
	relayed, stream := x.remember(a, shown), x.out.stream
	x.noteDelegations(a)
	if stream != nil {
		var parts []byte
		for _, part := range rest {
			if part == x.screen.notice {
				stream.Resume()
			}
			parts = append(parts, stream.Whole(part)...)
		}
		x.out.write(parts)
	}
	// The reply does not end before Interlock has it, since the next request may go to another proxy.
	x.reportUsage(ctx, a, relayed)
	switch {
	case stream != nil:
		x.out.write(stream.Close(a.Reply, shown, x.earlier))
	case x.isAsWritten(a, shown):
		x.out.write(a.text)
	default:
		x.out.write(a.Encode(shown, x.earlier))
	}
	return nil
}

// isAsWritten reports whether the client has the vendor's only reply, whole.
func (x *exchange) isAsWritten(a *attempt, shown []*wire.Part) bool {
	return len(x.earlier) == 0 && len(shown) == len(a.Parts) && !slices.ContainsFunc(shown, func(p *wire.Part) bool { return !slices.Contains(a.Parts, p) })
}

// abandon accounts for a reply that the client will not get whole. a may be nil.
func (x *exchange) abandon(ctx context.Context, a *attempt) {
	if a == nil {
		return
	}
	ctx = context.WithoutCancel(ctx)
	for _, c := range a.calls {
		if c.decision.Allowed() {
			x.reports.Deliver(x.Log, c.decision.AuditId, func() error {
				return x.session.ReportCall(ctx, c.decision.AuditId, v1.Outcome_OUTCOME_NOT_EXECUTED, "", 0)
			})
		}
	}
	x.commitCutSearch(ctx, a)
	x.reportUsage(ctx, a, nil)
}

// reportUsage returns once Interlock has it, or has failed to take it at first. relayed may be nil.
func (x *exchange) reportUsage(ctx context.Context, a *attempt, relayed *v1.Reply) {
	usage := interlock.Usage{ID: newID(), Model: a.Model, RequestModel: x.request.Model, Latency: a.latency, Reply: relayed}
	switch {
	case !a.isReported:
		usage.InputTokens, usage.OutputTokens = x.tokensOf(a)
	case relayed == nil:
		return
	}
	a.isReported, ctx = true, context.WithoutCancel(ctx)
	<-x.reports.Deliver(x.Log, x.offer.AuditId, func() error { return x.session.ReportModel(ctx, usage) })
}

// tokensOf estimates what the vendor has not told, so that cutting a stream saves no budget.
func (x *exchange) tokensOf(a *attempt) (input, output int64) {
	const bytesPerToken = 4
	input, output = a.Tokens()
	if input == 0 {
		input = int64(textBytes(x.history) / bytesPerToken)
	}
	if output == 0 || a.messages == nil {
		output = max(output, int64(max(a.streamed, textBytes(a.messages))/bytesPerToken))
	}
	return input, output
}

func textBytes(messages []*v1.Message) (n int) {
	for _, m := range messages {
		n += len(m.Text)
		for _, c := range m.ToolCalls {
			n += len(c.Arguments)
		}
	}
	return n
}
