package hook

import (
	"strings"
	"testing"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

func TestAReplacementKeepsAResultsShape(t *testing.T) {
	const response = `{"type": "text", "lines": ["secret", ""], "status": "a secret", "n": 12345678901234567891, "base64": "secret", "secret": null}`
	hide := func(text string) (string, error) { return strings.ReplaceAll(text, "secret", "[X]"), nil }
	redacted, err := redact("Tool", rawjson.Value(response), hide)
	if want := `{"type": "text", "lines": ["[X]", ""], "status": "a [X]", "n": 12345678901234567891, "base64": "secret", "secret": null}`; err != nil || string(redacted) != want {
		t.Errorf("got %s, %v", redacted, err)
	}
	got := strings.ReplaceAll(string(withheld("Tool", rawjson.Value(response))), string(rawjson.Encode(interlock.Withheld)), "W")
	if want := `{"type": "text", "lines": [W, ""], "status": W, "n": 12345678901234567891, "base64": W, "secret": null}`; got != want {
		t.Errorf("got %s", got)
	}
}

// Claude Code takes the last of several hooks' replacements, so one that changes nothing could undo another's.
func TestAResultThatIsLeftAsItWasIsNotReplaced(t *testing.T) {
	for _, tool := range []string{"Bash", "mcp__a__b"} {
		if redacted, err := redact(tool, rawjson.Value(`"{\"result\": \"[1]\"}"`), func(text string) (string, error) { return text, nil }); redacted != nil || err != nil {
			t.Errorf("%s: got %s, %v", tool, redacted, err)
		}
	}
}

func TestAResultThatTheGuardsDenyIsAnError(t *testing.T) {
	if redacted, err := redact("Bash", rawjson.Value(`{"stdout": "a"}`), func(string) (string, error) { return `{"blocked_by": "interlock"}`, nil }); err == nil {
		t.Errorf("got %s", redacted)
	}
}
