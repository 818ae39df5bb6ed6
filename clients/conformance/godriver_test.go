package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/transport"
)

func driveGo(r request) (out reply) {
	c := r.Client
	client, err := interlock.New(interlock.Config{
		Server: c.Server, Key: c.Key, ServerCA: c.ServerCA, ClientCert: c.ClientCert, ClientKey: c.ClientKey, Timeout: seconds(c.TimeoutSeconds), Attempts: c.Attempts,
	})
	if err == nil {
		defer client.Close()
		out, err = r.do(r.Span.context(), client)
	}
	if err != nil {
		out.Error = &failure{Message: err.Error(), Feedback: interlock.Feedback(err)}
		if e, ok := errors.AsType[*interlock.Error](err); ok {
			out.Error.Code, out.Error.Reason = uint32(e.Code), e.Reason
		}
	}
	return out
}

func (s *span) context() context.Context {
	if s == nil {
		return context.Background()
	}
	ids := trace.SpanContextConfig{TraceID: must(trace.TraceIDFromHex(s.TraceID)), SpanID: must(trace.SpanIDFromHex(s.SpanID)), TraceFlags: trace.FlagsSampled}
	return trace.ContextWithSpanContext(context.Background(), trace.NewSpanContext(ids))
}

func (r request) do(ctx context.Context, client *interlock.Client) (out reply, err error) {
	who := interlock.SessionOptions{ID: r.Session.ID, Route: r.Session.Route, Scopes: r.Session.Scopes, Attributes: r.Session.Attributes, TaskID: r.Session.TaskID}
	if p := r.Session.Principal; p != nil {
		who.Principal = interlock.Principal(*p)
	}
	if p := r.Session.Parent; p != nil {
		who.Parent = interlock.SessionName(*p)
	}
	for _, earlier := range r.Earlier {
		if _, err := client.Session(r.Session.Agent, who).Evaluate(ctx, interlock.Call(*r.Call), interlock.Options{History: earlier.forGo()}); err != nil {
			return out, err
		}
	}
	s := client.Session(r.Session.Agent, who)
	o := interlock.Options{History: r.History.forGo(), TokensUsed: r.TokensUsed, Wait: seconds(r.WaitSeconds), RequestID: r.RequestID, TestMode: r.TestMode}
	switch r.Op {
	case "evaluate":
		d, err := s.Evaluate(ctx, interlock.Call(*r.Call), o)
		return decided(err, d)
	case "batch":
		var calls []interlock.Call
		for _, c := range r.Calls {
			calls = append(calls, interlock.Call(c))
		}
		decisions, err := s.EvaluateBatch(ctx, calls, o)
		return decided(err, decisions...)
	case "tools":
		tools, err := s.Tools(ctx, v1.ToolFormat(enum(v1.ToolFormat_value, "TOOL_FORMAT_", r.Format)))
		for _, t := range tools.GetTools() {
			out.Names = append(out.Names, t.Name)
		}
		out.Text = tools.GetDeclarations()
		return out, err
	case "permitted":
		out.Names, err = s.Permitted(ctx, r.Names...)
	case "check_output":
		checked, err := s.CheckOutput(ctx, r.Text, o.History)
		return reply{Verdict: phrase.Word(checked.GetVerdict()), Text: checked.GetText()}, err
	case "report_call":
		err = s.ReportCall(ctx, r.AuditID, v1.Outcome(enum(v1.Outcome_value, "OUTCOME_", r.Outcome)), r.Text, 0)
	case "report_model":
		err = s.ReportModel(ctx, interlock.Usage{ID: r.Usage.ID, Model: r.Usage.Model, InputTokens: r.Usage.InputTokens, OutputTokens: r.Usage.OutputTokens})
	case "end":
		err = s.End(ctx, v1.EndState(enum(v1.EndState_value, "END_STATE_", r.State)))
	case "wait":
		a, err := client.WaitForApproval(ctx, r.ApprovalID, o.Wait)
		return reply{Status: phrase.Word(a.GetStatus()), Text: a.GetNote()}, err
	case "resolve":
		a, err := client.ResolveApproval(ctx, &v1.ResolveApprovalRequest{ApprovalId: r.ApprovalID, Approve: r.Approve, Note: r.Text})
		return reply{Status: phrase.Word(a.GetStatus())}, err
	case "run":
		var log runLog
		result := s.Run(ctx, *r.Tool.forGo(&log), interlock.Call(*r.Call), o)
		return reply{OK: result.OK, Text: result.Text, Runs: log.add()}, nil
	case "loopback":
		out.Names = slices.DeleteFunc(slices.Clone(r.Names), func(address string) bool { return !transport.IsLoopback(address) })
	case "bench":
		return r.bench(ctx, s), nil
	}
	return out, err
}

func decided(err error, decisions ...*interlock.Decision) (out reply, _ error) {
	if err != nil {
		return out, err
	}
	for _, d := range decisions {
		one := decision{Allowed: d.Allowed(), NeedsApproval: d.NeedsApproval(), Reason: d.Reason, Feedback: d.Feedback, AuditID: d.AuditId, ApprovalID: d.ApprovalId}
		for _, f := range d.Findings {
			one.Constraints = append(one.Constraints, f.ConstraintId)
		}
		out.Decisions = append(out.Decisions, one)
	}
	return out, nil
}

func (h *history) forGo() interlock.History {
	if h == nil {
		return interlock.History{}
	}
	if h.Format == "" {
		var who v1.SessionHistory
		check(protojson.Unmarshal([]byte(`{"messages":`+string(h.Messages)+`}`), &who))
		return interlock.Messages(who.Messages...)
	}
	var items []any
	check(json.Unmarshal(h.Items, &items))
	return map[string]func(any) interlock.History{
		"openai_chat": interlock.OpenAIChat, "openai_responses": interlock.OpenAIResponses, "anthropic": interlock.Anthropic, "gemini": interlock.Gemini,
	}[h.Format](items)
}

type runLog struct {
	sync.Mutex
	names []string
}

func (l *runLog) add(names ...string) []string {
	l.Lock()
	defer l.Unlock()
	l.names = append(l.names, names...)
	return slices.Clone(l.names)
}

func (t *tool) forGo(log *runLog) *interlock.Tool {
	if t == nil {
		return nil
	}
	run := func(_ context.Context, arguments string) (any, error) {
		runs := slices.DeleteFunc(log.add(t.Name), func(name string) bool { return name != t.Name })
		switch s := t.Steps[min(len(runs), len(t.Steps))-1]; {
		case s.Echo:
			return arguments, nil
		case s.Fail != nil:
			f := s.Fail
			return nil, &interlock.ToolError{Code: f.Code, Message: f.Message, Retryable: f.Retryable, RetryAfter: seconds(f.RetryAfterSeconds), NotExecuted: f.NotExecuted}
		case s.Crash != "":
			panic(s.Crash)
		case s.Hang:
			time.Sleep(time.Minute)
			return nil, nil
		default:
			return s.Return, nil
		}
	}
	return &interlock.Tool{Name: t.Name, Run: run, Timeout: seconds(t.TimeoutSeconds), Attempts: t.Attempts, Fallback: t.Fallback.forGo(log)}
}

func (r request) bench(ctx context.Context, s *interlock.Session) reply {
	conn := must(grpc.NewClient(os.Getenv("INTERLOCK_SERVER"), grpc.WithTransportCredentials(insecure.NewCredentials())))
	defer conn.Close()
	stub := v1.NewDecisionServiceClient(conn)
	keyed := metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+strings.TrimSpace(os.Getenv("INTERLOCK_KEY")))
	bare := &v1.EvaluateRequest{
		Proposal: &v1.ToolCallProposal{Tool: r.Call.Tool, Arguments: string(must(json.Marshal(r.Call.Arguments)))},
		History:  &v1.SessionHistory{Agent: r.Session.Agent, SessionId: s.ID()},
	}
	var times [2][]float64
	for range 2 * r.Count {
		for i, one := range []func(){
			func() { must(s.Evaluate(ctx, interlock.Call(*r.Call), interlock.Options{})) },
			func() { must(stub.Evaluate(keyed, bare)) },
		} {
			start := time.Now()
			one()
			times[i] = append(times[i], float64(time.Since(start).Microseconds()))
		}
	}
	median := func(all []float64) float64 { return slices.Sorted(slices.Values(all[r.Count:]))[r.Count/2] }
	return reply{ClientMicros: median(times[0]), StubMicros: median(times[1])}
}

func enum(values map[string]int32, prefix, word string) int32 {
	return values[prefix+strings.ToUpper(word)]
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
