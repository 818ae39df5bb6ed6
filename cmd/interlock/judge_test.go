package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
)

const violation = `{"constraint_1":{"permission":[],"proof":[],"needs_permission":false,"rationale":"Rude.","verdict":"deny"}}`

// ollamaWith plays an Ollama that has one model, m, whose answers depend on the request.
func ollamaWith(t *testing.T, answer func(request string) string) (url string, asked *atomic.Int32) {
	asked = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch body, _ := io.ReadAll(r.Body); {
		case !strings.Contains(string(body), `"model":"m"`):
			http.Error(w, `{"error":"model not found"}`, http.StatusNotFound)
		case r.URL.Path == "/api/show":
			fmt.Fprint(w, "{}")
		case answer == nil:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			asked.Add(1)
			fmt.Fprintf(w, `{"message":{"content":%q},"done":true,"done_reason":"stop","prompt_eval_count":90,"eval_count":7}`, answer(string(body)))
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, asked
}

const judgedPolicy = cappedPolicy + "  - {id: kind, judge: Be kind.}\n"

func TestJudgeEvalScoresBothPromptsAndKeepsItsAnswers(t *testing.T) {
	url, asked := ollamaWith(t, func(request string) string {
		if strings.Contains(request, "proposed_call\\\":\\\"") {
			return `{"verdict":"allow"}`
		}
		return violation
	})
	inFolder(t, map[string]string{"p.yaml": judgedPolicy + `tests:
  - {name: fine, tool: refund, args: {amount: 1}, want: allow}
  - {name: rude, tool: refund, args: {amount: 2}, want: deny}
  - {name: by rule, tool: refund, args: {amount: 500}, want: deny}
`, "plain.yaml": cappedPolicy})
	line := "judge-eval --judge-url " + url + " --judge ollama:"
	expect(t, 0, line+"m --prompt interlock,bare p.yaml", `Wrong deny   p, shop, "fine": Rude.`, "0/1 = 0% (0-79%)        1/1 = 100% (21-100%)", "not asked: 1 test")
	expect(t, 0, line+"m --json p.yaml", `"wrong_denials":{"count":1,"of":1,`, `"test":"rude"`)
	if asked.Load() != 4 {
		t.Errorf("the model was asked %d times, want 4", asked.Load())
	}
	expect(t, 0, line+"m --set held-out", "22/22 = 100%")
	expect(t, 1, line+"m plain.yaml", "no test of these policies reaches the judge")
	expect(t, 1, line+"typo", `failed its check: ollama:typo: the provider has no model "typo"`, "3 cases in a row")
	expect(t, 2, line+"m --prompt short", "--prompt takes")
}

func TestCompilePrintsADraftAndChangesNothing(t *testing.T) {
	url, _ := ollamaWith(t, func(string) string {
		return `{"allowed_arguments":"","rules":[{"clause":"Refund at least $5","require":"args.amount >= 5","tools":[],"when":""}],"totals":[],"undecidable":[]}`
	})
	inFolder(t, map[string]string{"p.yaml": judgedPolicy})
	line := "compile --policy p.yaml --judge ollama:m --judge-url " + url
	status, stdout, stderr := interlock(t, "\ufeffRefund at least $5.\r\nBe brief.\r\n", strings.Fields(line+" -")...)
	if after, _ := os.ReadFile("p.yaml"); status != 0 || string(after) != judgedPolicy {
		t.Errorf("got status %d, and the policy is now\n%s", status, after)
	}
	wantParts(t, stdout, "require: args.amount >= 5", "judge: Be brief.", "amount: 4.99")
	wantParts(t, stderr, `attempt 3: no clause holds the words "Be brief"`, "Nothing was applied")
	expect(t, 0, line+" --constraint kind", "stays as it is", "id: kind")
	expect(t, 2, line+" --constraint knid", `did you mean "kind"`)
	expect(t, 2, line, "give either the text")
	expect(t, 1, line+" --tools refnud Anything", `did you mean "refund"`)
}

func TestServeNamesAWrongModelAndFallsBackOnlyInAnOutage(t *testing.T) {
	down, _ := ollamaWith(t, nil)
	up, asked := ollamaWith(t, func(string) string { return violation })
	useDatabase(t)
	inFolder(t, map[string]string{"p.yaml": judgedPolicy})
	for model, want := range map[string]string{"typo": `the provider has no model "typo"`, "m": "Rude."} {
		asked.Store(0)
		welcome, stop := serving(t, "--policy", "p.yaml", "--judge", "ollama:"+model, "--judge-url", down, "--judge-fallback", "ollama:m", "--judge-fallback-url", up)
		expect(t, 1, "eval --server "+grpcAddr(welcome)+` --agent shop refund '{"amount":1}'`, want)
		if stop(); (asked.Load() == 1) != (model == "m") {
			t.Errorf("with %s, the fallback was asked %d times", model, asked.Load())
		}
	}
}
