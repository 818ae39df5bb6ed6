package main

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	pdp "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// collect returns the spans that servers export.
func collect(t *testing.T) chan *otlp.Span {
	received := make(chan *otlp.Span, 100)
	endpoint := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var export collector.ExportTraceServiceRequest
		if body, _ := io.ReadAll(r.Body); proto.Unmarshal(body, &export) != nil || r.URL.Path != "/v1/traces" {
			t.Errorf("%s got %q", r.URL, body)
		}
		for _, span := range export.ResourceSpans[0].ScopeSpans[0].Spans {
			received <- span
		}
	}))
	t.Cleanup(endpoint.Close)
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint.URL)
	return received
}

func TestAChildsSpansStandBeneathItsParents(t *testing.T) {
	received := collect(t)
	useDatabase(t)
	inFolder(t, twoAgents)
	welcome, stop := serving(t, "--policy", "lead.yaml", "--policy", "clerk.yaml")
	t.Setenv("INTERLOCK_SERVER", grpcAddr(welcome))
	expect(t, 0, `eval --agent lead --session s --task t --transcript lead.json delegate`)
	expect(t, 1, `eval --agent clerk --session c --parent-agent lead --parent-session s pay '{"to":"ACC-9"}'`)
	expect(t, 0, "end clerk c")
	expect(t, 0, "end lead s")
	if stop(); len(received) != 4 {
		t.Fatalf("got %d spans", len(received))
	}
	delegation, payment, child, root := <-received, <-received, <-received, <-received
	for span, parent := range map[*otlp.Span]*otlp.Span{delegation: root, child: root, payment: child} {
		if string(span.TraceId) != string(root.TraceId) || string(span.ParentSpanId) != string(parent.SpanId) || string(span.SpanId) == string(parent.SpanId) {
			t.Errorf("%v is not under %v", span, parent)
		}
	}
	wantParts(t, payment.String(), "lead read fetch", "interlock.task_id")
}

func TestASessionWithNoTraceIsExportedAsOne(t *testing.T) {
	received := collect(t)
	useDatabase(t)
	welcome, stop := serving(t, "--policy", "../../examples/storefront")
	t.Setenv("INTERLOCK_SERVER", grpcAddr(welcome))
	expect(t, 0, `eval --agent storefront --session s get_order '{"order_id": "O-1"}'`)
	expect(t, 0, `eval --agent storefront --session s --answer 'Use 4111 1111 1111 1111.'`, "Use [CARD].")
	client, _ := pdp.New(pdp.Config{Key: os.Getenv("INTERLOCK_ADMIN_KEY")})
	defer client.Close()
	if err := client.Session("storefront", pdp.SessionOptions{ID: "s"}).End(t.Context(), v1.EndState_END_STATE_COMPLETED); err != nil {
		t.Fatal(err)
	}
	if stop(); len(received) != 3 {
		t.Fatalf("got %d spans", len(received))
	}
	call, answer, root := <-received, <-received, <-received
	for name, span := range map[string]*otlp.Span{"evaluate get_order": call, "check_output": answer} {
		if span.Name != name || string(span.TraceId) != string(root.TraceId) || string(span.ParentSpanId) != string(root.SpanId) || root.ParentSpanId != nil {
			t.Errorf("%v is not under %v", span, root)
		}
	}
	t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "smoke")
	expect(t, 1, "serve", "must be grpc or http/protobuf")
	t.Setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "yes")
	expect(t, 1, "serve", `CAPTURE_MESSAGE_CONTENT is "yes"`)
}

func TestTheLogHoldsNoPersonalData(t *testing.T) {
	var text strings.Builder
	cmd := new(cobra.Command)
	cmd.SetErr(&text)
	newLog(cmd, true, slog.LevelInfo).With("who", "ann@example.com").Info("card 4111 1111 1111 1111", "address", "10.0.0.1:7470",
		"error", &os.PathError{Op: "open", Path: "bob@example.com", Err: os.ErrNotExist}, "line", "a\nb")
	wantParts(t, text.String(), `"msg":"card [CARD]","who":"[EMAIL]","address":"10.0.0.1:7470","error":"open [EMAIL]: file does not exist","line":"a\nb"}`)
}
