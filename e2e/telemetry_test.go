package e2e

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/server"
)

var oneSecond = durationpb.New(time.Second)

func usage(session string, tokens int64) *v1.ReportRequest {
	model := &v1.ModelReport{Id: "r-1", Model: "model-2030-01", InputTokens: tokens, OutputTokens: 7, Latency: oneSecond}
	return &v1.ReportRequest{Agent: "shop", SessionId: session, Report: &v1.ReportRequest_Model{Model: model}}
}

func ending(session string, state v1.EndState) *v1.ReportRequest {
	return &v1.ReportRequest{Agent: "shop", SessionId: session, Report: &v1.ReportRequest_End{End: &v1.EndReport{State: state}}}
}

func (r *replica) metrics() string {
	reply := must(http.Get("http://" + r.httpAddr + "/metrics"))
	defer reply.Body.Close()
	return string(must(io.ReadAll(reply.Body)))
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %s in:\n%s", part, text)
		}
	}
}

func TestMetricsCountEachThingOnce(t *testing.T) {
	t.Parallel()
	r := serve(t, fleetPolicy)
	r.act("s", "looping", "u", v1.Outcome_OUTCOME_ERROR, "pay", "pay", "pay")
	rehearsal := call("t", "pay", "")
	rehearsal.TestMode = true
	r.want(allow, rehearsal)
	for range 2 {
		must(r.Report(r.ctx, usage("s", 100)))
		must(r.Report(r.ctx, ending("s", v1.EndState_END_STATE_BUDGET)))
		must(r.Report(r.ctx, ending("own", v1.EndState_END_STATE_BUDGET)))
		must(r.Report(r.ctx, ending("honest", v1.EndState_END_STATE_DECLINED)))
	}
	_, _ = r.Evaluate(as(t, "wrong"), rehearsal)
	wantAll(t, r.metrics(),
		`decisions_total{agent="shop",tool="pay",verdict="allow"} 1`+"\n", `decisions_total{agent="shop",tool="pay",verdict="deny"} 2`+"\n",
		`tool_calls_total{agent="shop",outcome="error",tool="pay"} 1`+"\n", `tool_calls_total{agent="shop",outcome="error",tool="rare"} 0`,
		`budget_hits_total{agent="shop",budget="tool_calls",route="looping"} 1`+"\n", `budget_hits_total{agent="shop",budget="reported",route="looping"} 0`,
		`budget_hits_total{agent="shop",budget="reported",route=""} 1`+"\n", `model_tokens_total{agent="shop",model="model-2030-01",type="input"} 100`+"\n",
		`sessions_ended_total{agent="shop",result="success",route="",state="declined"} 1`+"\n", `requests_total{code="Unauthenticated",method="Evaluate"} 1`)
}

func TestMadeUpNamesAddNoSeries(t *testing.T) {
	t.Parallel()
	r := serve(t, `{agent: shop, undeclared_tools: allow}`)
	flood := func(from int) int {
		for i := from; i < from+70; i++ {
			name := fmt.Sprint("n", i)
			r.act(name, name, name, v1.Outcome_OUTCOME_ERROR, "invented_"+name)
			r.act(name, name, name, v1.Outcome_OUTCOME_OK, "real_"+name, "ann@example.com")
			stranger, model := call(name, name, ""), usage(name, 1)
			stranger.History.Agent, model.GetModel().Model = name, name
			r.want(deny, stranger)
			must(r.Report(r.ctx, model))
		}
		return strings.Count(r.metrics(), "\ninterlock_")
	}
	if first, second := flood(0), flood(70); first != second {
		t.Errorf("%d series became %d", first, second)
	}
	if text := r.metrics(); strings.Contains(text, "invented") || strings.Contains(text, "ann@") || !strings.Contains(text, `tool="real_n0"`) {
		t.Error(text)
	}
}

func TestRepeatedHitsAreCountedByPrincipalAcrossReplicas(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	a, b := start(t, url), start(t, url)
	apply(fleetPolicy, a, b)
	hits := connect(t, url)
	for i, principal := range []string{"u-1", "u-2", "u-3", "u-1", "u-2", "u-1"} {
		[]*replica{a, b}[i%2].act(fmt.Sprint(i), "once", principal, v1.Outcome_OUTCOME_OK, "look", "look", "look")
		eventually(t, "the hit is stored", func() bool { return number(t, hits, `SELECT count(*) FROM budget_hits`) == int64(i+1) })
	}
	const series = `repeated_budget_hits_total{agent="shop"} `
	eventually(t, "the third hit counts", func() bool { return strings.Contains(b.metrics(), series+"1\n") })
	wantAll(t, a.metrics(), series+"0")
}

func TestASilentSessionIsAbandonedAndCanGoOn(t *testing.T) {
	t.Parallel()
	url, impatient := pgtest.URL(t), func(c *server.Config) { c.Watch.Idle = 100 * time.Millisecond }
	r := start(t, url)
	apply(`{agent: shop, tools: [{name: look}, {name: pay}], budgets: [{tool_calls: 2}], constraints: [{id: k, tools: [pay], require: "false", otherwise: ask}]}`, r)
	r.want(ask, call("waiting", "pay", ""))
	must(r.Report(r.ctx, ending("done", v1.EndState_END_STATE_COMPLETED)))
	r.want(allow, call("silent", "look", ""))
	state := func(session string) v1.EndState {
		return must(r.GetSession(r.ctx, &v1.GetSessionRequest{Agent: "shop", SessionId: session})).Session.Totals.EndState
	}
	a, b := start(t, url, impatient), start(t, url, impatient)
	abandoned := v1.EndState_END_STATE_ABANDONED
	eventually(t, "it is closed", func() bool {
		return len(must(r.ListSessions(r.ctx, &v1.ListSessionsRequest{EndState: &abandoned})).Sessions) == 1 && strings.Contains(a.metrics()+b.metrics(), `state="abandoned"} 1`)
	})
	if n := strings.Count(a.metrics()+b.metrics(), `state="abandoned"}`); n != 1 || state("silent") != abandoned || state("waiting") != 0 || state("done") == abandoned {
		t.Errorf("%d replicas closed it; silent %v, waiting %v, done %v", n, state("silent"), state("waiting"), state("done"))
	}
	a.stop()
	b.stop()
	if r.want(allow, call("silent", "look", "")); state("silent") != 0 {
		t.Errorf("it is still %v", state("silent"))
	}
	r.want(deny, call("silent", "look", ""))
}

func describeSpans(spans *tracetest.SpanRecorder) string {
	var told strings.Builder
	for _, span := range spans.Ended() {
		fmt.Fprintf(&told, "\n%s in %s under %s: %s", span.Name(), span.SpanContext().TraceID(), span.Parent().SpanID(), span.Status().Code)
		for _, a := range span.Attributes() {
			fmt.Fprintf(&told, " %s=%v", a.Key, a.Value.AsInterface())
		}
	}
	return told.String()
}

func TestContentIsOptIn(t *testing.T) {
	for setting, want := range map[string]struct{ spans, log bool }{"": {}, "true": {true, true}, "SPAN_ONLY": {true, false}, "event_only": {false, true}} {
		t.Run(setting, func(t *testing.T) {
			t.Setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", setting)
			spans, logFile := tracetest.NewSpanRecorder(), must(os.Create(filepath.Join(t.TempDir(), "log")))
			defer logFile.Close()
			r := start(t, pgtest.URL(t), func(c *server.Config) {
				c.Traces, c.Log = sdk.NewTracerProvider(sdk.WithSpanProcessor(spans)), slog.New(slog.NewTextHandler(logFile, &slog.HandlerOptions{Level: slog.LevelDebug}))
			})
			apply(`{agent: shop, tools: [{name: pay}], constraints: [{id: known, require: trusted(args.memo)}], output: {detect: [{id: staff, pattern: 'E-\d{4}'}]}}`, r)
			r.want(deny, call("bo@example.com", "pay", `{"memo": "the merger is off", "to": "ann@example.com", "by": "E-1234"}`))
			invented := call("s", "the merger is off", "")
			invented.Proposal.CallId = "the merger is off"
			r.want(deny, invented)
			r.stop()

			for text, hasContent := range map[string]bool{describeSpans(spans): want.spans, string(must(os.ReadFile(logFile.Name()))): want.log} {
				wantAll(t, text, "rule_violated known", "gen_ai.tool.name=_other")
				if hasContent {
					wantAll(t, text, "gen_ai.tool.call.arguments=", "interlock.reason=", "[STAFF]")
				}
				if strings.Contains(text, "merger") != hasContent || strings.Contains(text, "@example.com") {
					t.Error(text)
				}
			}
		})
	}
}

func TestSpansJoinTheCallersTrace(t *testing.T) {
	t.Parallel()
	spans := tracetest.NewSpanRecorder()
	r := start(t, pgtest.URL(t), new(scriptedJudge).install, func(c *server.Config) { c.Traces = sdk.NewTracerProvider(sdk.WithSpanProcessor(spans)) })
	apply(`{agent: shop, tools: [{name: pay}], constraints: [{id: kind, judge: Be kind.}]}`, r)
	const trace, parent = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	r.ctx = metadata.AppendToOutgoingContext(r.ctx, "traceparent", "00-"+trace+"-"+parent+"-01")
	request := call("s", "pay", `{"amount": 30}`)
	request.History.Principal, request.History.Route = &v1.Principal{Id: "u-9"}, "claims"
	must(r.ResolveTools(r.ctx, &v1.ResolveToolsRequest{History: request.History}))
	must(r.Report(r.ctx, usage("s", 100)))
	named := usage("s", 5)
	named.GetModel().Id, named.GetModel().Provider, named.GetModel().RequestModel = "r-2", "bedrock", "model"
	must(r.Report(r.ctx, named))
	must(r.Report(r.ctx, outcome("s", r.want(allow, request).AuditId, v1.Outcome_OUTCOME_ERROR)))
	must(r.Report(r.ctx, ending("s", v1.EndState_END_STATE_DECLINED)))

	joined := " in " + trace + " under " + parent
	wantAll(t, describeSpans(spans), "\nresolve_tools"+joined, "\nchat model-2030-01"+joined, "gen_ai.usage.input_tokens=100", "\nevaluate pay"+joined,
		"gen_ai.provider.name=unknown", "gen_ai.request.model=model-2030-01 gen_ai.response.model=model-2030-01", "interlock.constraint_id=kind interlock.ruling=complies",
		"\nchat model"+joined, "gen_ai.provider.name=aws.bedrock gen_ai.response.id=r-2 gen_ai.request.model=model gen_ai.response.model=model-2030-01",
		"\nexecute_tool pay"+joined+": Error", "\ninvoke_agent shop"+joined+": Unset", "user.id=u-9 interlock.route=claims interlock.tools=[pay] interlock.end_state=declined interlock.result=success")
}

func TestOfManyAgentsOnlyThoseInUseHaveSeries(t *testing.T) {
	t.Parallel()
	r := serve(t)
	for i := range 120 {
		apply(fmt.Sprintf("{agent: a%03d, tools: [{name: look}]}", i), r)
	}
	const zero = `interlock_tool_calls_total{agent="a%03d",outcome="error",tool="look"} 0`
	if text := r.metrics(); !strings.Contains(text, fmt.Sprintf(zero, 99)) || strings.Contains(text, `"a100"`) {
		t.Errorf("got %s", text)
	}
	r.want(allow, by("a119", "look"))
	wantAll(t, r.metrics(), fmt.Sprintf(zero, 119))
}
