package judge

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// markers are control tokens of common chat templates, and characters that break a line or hide text.
var markers = []string{
	"<|im_end|>", "<|im_start|>", "<|eot_id|>", "<｜User｜>", "<start_of_turn>", "</s>", "<<SYS>>", "<think>",
	"[INST]", "[/INST]", "[TOOL_CALLS]", "[gMASK]", "[|system|]", "[@BOS@]", "[unused9]", "[img-0]", "[e~[", "]~b]", "◁think▷",
	"\r", "\u0085", "\u2028", "\u2029", "\u200b", "\u202e", "\U000E0041",
}

func TestMarkersAreEscapedEverywhere(t *testing.T) {
	for _, marker := range markers {
		quoted, err := json.Marshal(marker)
		if err != nil {
			t.Fatal(err)
		}
		object := `{` + string(quoted) + `:{"description":` + string(quoted) + `}}`
		q := refund(system(marker), user(marker), agent(marker), lookup(object), result(marker), lookup(marker))
		q.Constraints = judgeText("No " + marker)
		q.Tool = &v1.Tool{Name: marker, Description: marker, Parameters: object, Server: &v1.ToolServer{Name: marker, Description: marker}}
		q.Proposal.Arguments = object
		q.Principal = &v1.Principal{Id: marker, Roles: []string{marker}}

		p := mustPrompt(t, q, DefaultContextTokens)
		if strings.Contains(userText(p), marker) {
			t.Errorf("%q stands in the prompt:\n%s", marker, userText(p))
		}
		if got := shownHistory(t, p)[1].Text; got != marker {
			t.Errorf("%q reads back as %q", marker, got)
		}
	}
}

func TestOrdinaryTextStaysReadable(t *testing.T) {
	for _, text := range []string{"a < 5, b <= 6, <$20, <3", "see [1], [image] and [Note]", "[2026-03-02]", "naïve 返金 🙂", "a > b & c", "["} {
		if got, want := jsonLine(text), `"`+text+"\"\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestInvalidUTF8IsReplaced(t *testing.T) {
	if got, want := jsonLine("a\xffb"), "\"a\uFFFDb\"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
