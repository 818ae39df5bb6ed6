package judge

import (
	"slices"
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func wantFailure(t *testing.T, got *v1.Judgement, want string) {
	t.Helper()
	if got.GetRuling() != noRuling || got.GetError() != want {
		t.Errorf("ruling = %v, error = %q; want no ruling and %q", got.GetRuling(), got.GetError(), want)
	}
}

func TestUsableAnswers(t *testing.T) {
	for name, text := range map[string]string{
		"bare":         plainPass,
		"padded":       "\n  " + plainPass + "\n",
		"fenced":       "```\n" + plainPass + "```",
		"fenced, json": "```JSON\n" + plainPass + "```\n",
		"other order":  `{"constraint_1":{"verdict":"allow","rationale":"","needs_permission":false,"proof":[],"permission":[]}}`,
		"capitals":     answerText("Allow", false),
	} {
		t.Run(name, func(t *testing.T) {
			wantRuling(t, judgeOf(saying(text), Config{}).askOne(t.Context(), refund()), complies, "")
		})
	}
}

func TestUnusableAnswers(t *testing.T) {
	edit := func(old, replacement string) string {
		return strings.Replace(answerText("allow", false, asFact(0, "refund")), old, replacement, 1)
	}
	for name, c := range map[string]struct {
		text string
		want *Failure
	}{
		"empty":               {"", errEmpty},
		"empty fence":         {"```json\n```", errEmpty},
		"prose":               {"The call complies.", errNotJSON},
		"prose before":        {"The page says: " + plainPass, errNotJSON},
		"prose after":         {plainPass + "But no.", errNotJSON},
		"prose round a fence": {"Here:\n```json\n" + plainPass + "```", errNotJSON},
		"two objects":         {plainPass + plainPass, errNotJSON},
		"two verdicts":        {edit(`"verdict"`, `"verdict":"deny","verdict"`), errNotJSON},
		"cut off":             {strings.TrimSuffix(plainPass, "}\n"), ErrCutOff},
		"cut off in a string": {`{"proof":[],"rationale":"The`, ErrCutOff},
		"empty object":        {"{}", ErrSchema},
		"null":                {"null", ErrSchema},
		"array":               {"[" + plainPass + "]", ErrSchema},
		"verdict alone":       {`{"verdict":"allow"}`, ErrSchema},
		"unknown verdict":     {edit("allow", "maybe"), ErrSchema},
		"unknown key":         {edit(`"verdict"`, `"unless":"x","verdict"`), ErrSchema},
		"null for a flag":     {edit("false", "null"), ErrSchema},
		"no record":           {edit(`,"record":0`, ""), ErrSchema},
		"record overflows":    {edit(`"record":0`, `"record":4294967296`), ErrSchema},
		"no list":             {edit(`"permission":[],`, ""), ErrSchema},
		"too many quotes":     {answerText("allow", false, slices.Repeat([]cite{asFact(0, "refund")}, maxCitations+1)...), ErrSchema},
	} {
		t.Run(name, func(t *testing.T) {
			got := judgeOf(saying(c.text), Config{}).askOne(t.Context(), refund())
			wantFailure(t, got, c.want.Cause)
			if got.GetAnswer() != c.text {
				t.Errorf("audited answer = %q, want %q", got.GetAnswer(), c.text)
			}
		})
	}
}

func TestAuditedTextIsBounded(t *testing.T) {
	long := filler(20000)
	text := strings.Replace(answerText("deny", false, asFact(0, long)), "Because.", long, 1)
	got := judgeOf(saying(text), Config{}).askOne(t.Context(), refund())
	sizes := []int{len(got.GetAnswer()), len(got.GetRationale()), len(got.GetEvidence()[0].GetQuote())}
	if want := []int{maxAnswerChars, maxRationaleChars, maxQuoteChars}; !slices.Equal(sizes, want) {
		t.Errorf("answer, rationale and quote have %v characters, want %v", sizes, want)
	}
}
