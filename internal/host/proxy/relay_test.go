package proxy

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

func (r *rig) do(method, path, body string, header http.Header) (*http.Response, string) {
	request := must(http.NewRequestWithContext(r.Context(), method, r.address+path, strings.NewReader(body)))
	request.Header = header
	response := must(http.DefaultTransport.RoundTrip(request))
	defer response.Body.Close()
	return response, string(must(io.ReadAll(response.Body)))
}

func TestWhatNeedsNoChangeIsRelayedAsWritten(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const request = `{ "model":"m", "new_field": 1.50, "messages":[{"role":"user","content":"\u0048i <b>"}], "tools":[{"name":"look"}] }`
	const reply = `{"id":"m1", "new":{"n":1e3},"content":[{"type":"tool_use","id":"toolu_000000001","name":"look","input":{"n":12345678901234567890}}]}`
	r.Plan(says{Raw: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Anthropic-Ratelimit-Tokens-Remaining", "7")
		fmt.Fprint(w, reply)
	}})
	response, got := r.do(http.MethodPost, "/v1/messages?key="+apiKey, request, http.Header{"X-Api-Key": {apiKey}, "Anthropic-Beta": {"a", "b"}})
	if got != reply || response.Header.Get("Anthropic-Ratelimit-Tokens-Remaining") != "7" {
		t.Errorf("the client got %v %s", response.Header, got)
	}
	if sent := r.Last(); sent.Body != request || sent.URI != "/v1/messages?key="+apiKey || sent.Header.Get("X-Api-Key") != apiKey || len(sent.Header["Anthropic-Beta"]) != 2 {
		t.Errorf("the vendor got %v", sent)
	}
}

func TestAVendorsErrorIsRelayedAndTheRequestCanBeMadeAgain(t *testing.T) {
	eachWay(t, policy, func(t *testing.T, r *rig, a *agent) {
		a.tell("Hi")
		first := a.session
		r.Plan(says{Raw: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3")
			http.Error(w, "slow down", http.StatusTooManyRequests)
		}}, calls("send"))
		f, _ := errors.AsType[*failure](a.try("Send."))
		if f == nil || f.StatusCode != http.StatusTooManyRequests || f.Header.Get("Retry-After") != "3" || f.body != "slow down\n" {
			t.Fatalf("the answer is %v", f)
		}
		if err := a.loop(); err != nil || a.session != first {
			t.Fatalf("%s went on as %s, with %v", first, a.session, err)
		}
		a.wantRan("send")
	})
}

func TestARedirectIsNotPassedOn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Plan(says{Raw: func(w http.ResponseWriter, in *http.Request) {
		http.Redirect(w, in, r.URL+in.RequestURI, http.StatusTemporaryRedirect)
	}})
	a := r.newAgent(t, chatWay)
	a.wantRefused(a.try("Hi"), http.StatusBadGateway, "interlock_vendor_redirected")
}

func TestOnlyRoutesThatGiveNoUncheckedCallAreRelayed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for route, want := range map[string]int{
		"GET /v1/models": 200, "POST /v1/embeddings": 200,
		"POST /v1/batches": 403, "POST /v1/messages/batches": 403, "POST /v1beta/models/m:batchGenerateContent": 403, "POST /v1/completions": 403,
		"GET /v1/responses/resp_1": 403, "GET /v1/files/f/content": 403, "POST /v1/threads/t/runs": 403, "POST /api/chat": 403, "POST /v1/realtime/calls": 403,
		"POST /v1/chat/completions/": 403, "GET /v1/models/../responses/resp_1": 403, "POST /v1/chat/completions%3F/embeddings": 403,
	} {
		method, path, _ := strings.Cut(route, " ")
		r.Forget()
		if response, body := r.do(method, path, "", http.Header{}); response.StatusCode != want || (r.Requests() != nil) != (want == 200) {
			t.Errorf("%s: %d %s", route, response.StatusCode, body)
		}
	}
	if response, _ := r.do("GET", "/v1/responses", "", http.Header{"Upgrade": {"websocket"}, "Connection": {"Upgrade"}}); response.StatusCode != 426 {
		t.Errorf("a WebSocket gets %d", response.StatusCode)
	}
	if response, _ := r.do("GET", "/v1/models", "", http.Header{"Origin": {"https://other.example"}}); response.StatusCode != 403 {
		t.Errorf("another site's page gets %d", response.StatusCode)
	}
}

func TestACompressedRequestIsChecked(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var body bytes.Buffer
	w := gzip.NewWriter(&body)
	fmt.Fprint(w, `{"messages":[{"role":"user","content":"Hi"}],"tools":[{"name":"look"},{"name":"unknown"}]}`)
	_ = w.Close()
	_, got := r.do("POST", "/v1/messages", body.String(), http.Header{"Content-Encoding": {"gzip"}})
	wantIn(t, got, "Done.")
	wantNotIn(t, r.Last().Body, "unknown")
}

func TestGeminisStreamMayBeAnArray(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Plan(thinking(calls(largePayment)), calls(smallPayment))
	_, got := r.do("POST", "/v1beta/models/m:streamGenerateContent", `{"contents":[{"parts":[{"text":"Pay."}]}]}`, http.Header{})
	var chunks []object
	if err := json.Unmarshal([]byte(got), &chunks); err != nil {
		t.Fatal(err, got)
	}
	if h := (geminiDialect{}).hear(asParsed(must(geminiDialect{}.join(chunks)))); h.text != "One moment." || len(h.calls) != 1 || strings.Contains(got, "98765") {
		t.Errorf("the client got %s", got)
	}
}

func TestAReplyThatCannotBeReadGivesNoCall(t *testing.T) {
	eachWay(t, policy, func(t *testing.T, r *rig, a *agent) {
		a.items = []object{a.user("Pay.")}
		for _, edit := range []*strings.Replacer{
			strings.NewReplacer(`"name":"pay"`, `"name":"look","name":"pay"`),
			strings.NewReplacer(`"name":"pay"`, `"name":"pay",`),
			strings.NewReplacer(`"tool_calls":`, `"Tool_Calls":`, `"output":`, `"output":[],"Output":`, `"input":`, `"Input":`, `"functionCall"`, `"FunctionCall"`),
		} {
			turn := calls(largePayment)
			turn.Edit = edit.Replace
			r.Plan(turn)
			if a.step() == nil {
				t.Errorf("the client got %s", a.received.String())
			}
		}
		wantNotIn(t, a.received.String(), "98765")
	})
}

func TestAStreamThatIsCutAtAnyByteGivesAllItsCallsOrNone(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Retries = 0
	r.restart()
	rapid.Check(t, func(draw *rapid.T) {
		for _, way := range ways {
			share, isDropped := rapid.Float64Range(0, 1).Draw(draw, "share"), rapid.Bool().Draw(draw, "is dropped")
			var lost string
			turn := thinking(calls(`pay {"amount":5.0,"to":"Ünïcode"}`, largePayment))
			turn.Edit = func(reply string) string {
				kept := len(reply) - int(share*share*float64(len(reply))) // Most cuts are near the end, where the calls are.
				lost = reply[kept:]
				return reply[:kept]
			}
			if isDropped {
				turn.Pause = func(string) { panic(http.ErrAbortHandler) }
			}
			r.Plan(turn)
			a := r.newAgent(t, way)
			a.items = []object{a.user("Pay.")}
			err, got := a.step(), a.received.String()
			switch isWhole := strings.TrimSpace(lost) == ""; {
			case strings.Contains(got, "98765"), err != nil && strings.Contains(got, `"pay"`), err == nil && (len(a.ran) != 1 || !isWhole):
				draw.Fatalf("%s, less %q: %q ran, with %v, after %s", way, lost, a.ran, err, got)
			case err != nil && lost == "" && !isDropped:
				draw.Fatalf("%s: a whole reply gave %v", way, err)
			}
		}
	})
}

func TestAStreamMayComeInPiecesOfAnySize(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	rapid.Check(t, func(draw *rapid.T) {
		a, size := r.newAgent(t, ways[2*rapid.IntRange(0, 4).Draw(draw, "way")+1]), rapid.IntRange(1, 64).Draw(draw, "size")
		turn := calls(`pay {"amount":5,"to":"Ünïcode"}`, largePayment)
		turn.Text, turn.Piece = "承知しました 🙂", size
		r.Plan(turn)
		a.items = []object{a.user("Pay.")}
		if err := a.step(); err != nil || a.last.text != turn.Text || fmt.Sprint(a.ran) != `[pay {"amount":5,"to":"Ünïcode"}]` {
			draw.Fatalf("%s: %q ran, with %v, after %s", a.way, a.ran, err, a.received.String())
		}
	})
}

func TestCredentialsAreInNoLogOrRecord(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	header := http.Header{"Authorization": {"Bearer " + apiKey}, "X-Api-Key": {apiKey}, "X-Goog-Api-Key": {apiKey}}
	ask := func(route string) {
		_, got := r.do("POST", "/v1beta/models/m:"+route+"?key="+apiKey, `{"contents":[{"parts":[{"text":"Pay."}]}]}`, header)
		wantNotIn(t, got, apiKey)
	}
	r.Plan(calls(largePayment), calls("wire"), says{Raw: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }})
	ask("generateContent")
	ask("generateContent")
	closed := servertest.Listen(t)
	_ = closed.Close()
	r.Upstream = &url.URL{Scheme: "http", Host: closed.Addr().String()}
	r.restart()
	ask("generateContent")
	ask("countTokens")
	if r.hasTold(apiKey) || !r.hasTold("cannot be reached") {
		t.Errorf("Interlock and the log got %s", r.told.String())
	}
}

func TestWithNoPolicyNothingPassesAndADraftIsOffered(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Agent = "new"
	r.Draft = func(_ context.Context, tools []*v1.Tool, domains []string) ([]byte, error) {
		return fmt.Append(nil, len(tools), tools[0].Name, tools[0].Parameters, domains), nil
	}
	r.restart()
	if response, _ := r.do("GET", draftPath, "", http.Header{}); response.StatusCode != http.StatusNotFound {
		t.Errorf("a draft of nothing has status %d", response.StatusCode)
	}
	a := r.newAgent(t, ways[2])
	a.more = object{"tools": []object{{"type": "function", "name": "pay", "parameters": anyObject}, {"type": "web_search"}}}
	a.wantRefused(a.try("Pay."), http.StatusBadRequest, "interlock_no_policy", r.address+draftPath)
	_, draft := r.do("GET", draftPath+"?domain=example.com", "", http.Header{})
	if wantIn(t, draft, `# The vendor runs "web_search"`, `1pay{"type":"object"}[example.com]`); r.Requests() != nil {
		t.Error("the model was asked")
	}
}
