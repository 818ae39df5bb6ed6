package lint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/judge"
)

func drafts(t testing.TB, text string) (all []Draft) {
	t.Helper()
	var shared *engine.Policy
	for _, doc := range policy.Parse("p.yaml", []byte(text)) {
		p, problems := engine.Load(doc, engine.DefaultLimits)
		if p == nil {
			t.Fatal(policy.Describe(problems[0]))
		}
		if p.Source.Agent == engine.Everyone {
			shared = p
		}
		all = append(all, Draft{Policy: p, Shared: shared, Document: doc})
	}
	return all
}

// Each file marks the lines that draw remarks with "# want: CHECK...", and no other line may.
func TestMarkedRemarks(t *testing.T) {
	files, err := policy.Files("testdata")
	if err != nil {
		t.Fatal(err)
	}
	seen := setOf(incomplete, policy.CheckLoad, policy.CheckUncheckedArguments, longDescription, CheckUnknownLabel)
	for _, file := range files {
		text, _ := os.ReadFile(file)
		got := map[int][]*v1.Problem{}
		for _, d := range drafts(t, regexp.MustCompile(" # want: .*").ReplaceAllString(string(text), "")) {
			for _, p := range d.Remarks() {
				got[int(p.Line)], seen[p.Check] = append(got[int(p.Line)], p), true
				if p.Fix == "" || p.Subject == "" || p.Column == 0 || !p.Warning {
					t.Errorf("%s: incomplete remark %v", file, p)
				}
			}
		}
		for i, line := range strings.Split(string(text), "\n") {
			_, want, _ := strings.Cut(line, "# want: ")
			var checks []string
			for _, p := range got[i+1] {
				checks = append(checks, p.Check)
			}
			if !slices.Equal(checks, strings.Fields(want)) {
				t.Errorf("%s:%d: %s\ngot %v", file, i+1, line, got[i+1])
			}
		}
	}
	for _, check := range Checks {
		if !seen[check] {
			t.Errorf("no case draws %s", check)
		}
	}
}

func describe(remarks []*v1.Problem) string {
	var lines []string
	for _, p := range remarks {
		lines = append(lines, fmt.Sprintf("%d:%d %s %s", p.Line, p.Column, p.Check, p.Subject))
	}
	return strings.Join(lines, "\n")
}

func TestPositionsCountCharactersInAnyFile(t *testing.T) {
	const text = `agent: a
prompt: |
  Você é o assistente. You are the desk.

  Ünïcödé first. Never pay more than $50.
tools: [{name: pay, description: Pay one bill.}]
constraints:
  - id: k
    judge: >-
      Pay what the user asked for. Ölçü: if possible,
      nothing excessive.
`
	const want = "5:18 unenforced-never Never pay more than $50\n10:42 weak-phrasing k\n11:15 subjective-term k"
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		if got := describe(drafts(t, saved)[0].Remarks()); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestDescriptionsAtAndPastTheLimits(t *testing.T) {
	for extra, want := range []int{0, 3} {
		long := func(n int) string { return "ab cd " + strings.Repeat("é", n-6+extra) }
		text := fmt.Sprintf("agent: a\ntools:\n- {name: t, description: %s, server: {description: %s}, parameters: {properties: {p: {items: {description: %s}}}}}",
			long(judge.MaxToolChars), long(judge.MaxServerChars), long(judge.MaxParameterChars))
		if got := describe(drafts(t, text)[0].Remarks()); strings.Count(got, longDescription) != want {
			t.Errorf("%d over the limits: got %s", extra, got)
		}
	}
}

func TestAHugePolicyIsCutShortAndSaysSo(t *testing.T) {
	var text strings.Builder
	text.WriteString("agent: a\ntools: [{name: t, description: Do one thing.}]\nconstraints:\n")
	for i := range 1200 {
		fmt.Fprintf(&text, "- {id: k%d, require: 'principal.id != \"%d\"'}\n", i, i)
	}
	if got := describe(drafts(t, text.String())[0].Remarks()); got != "1:8 incomplete agent" {
		t.Errorf("got %s", got)
	}
}

type scripted func(judge.Task) (string, error)

func (f scripted) Do(_ context.Context, task judge.Task, into any) (judge.Reply, error) {
	text, err := f(task)
	if err != nil {
		return judge.Reply{}, err
	}
	return judge.Reply{Text: text}, json.Unmarshal([]byte(text), into)
}

func TestByMeaningKeepsOnlyRemarksThatPointAtThePolicy(t *testing.T) {
	d := drafts(t, `agent: a
prompt: Ajude os leitores. Nunca apague contas.
tools: [{name: apagar, description: Apaga uma conta.}]
constraints: [{id: k, judge: "Tente evitar valores altos, if possible."}]
lint_ignore: [{check: unprompted-tool}]
`)[0]
	remark := func(check, passage string) string {
		return fmt.Sprintf(`{"check":%q,"passage":%q,"reason":"So.","suggestion":"Else."}`, check, passage)
	}
	answer := `{"remarks":[` + strings.Join([]string{
		remark("Subjective-Term", "valores altos"), remark(weakPhrasing, "Tente"), remark(numericLimit, "not there"), remark(timeWithoutZone, ""),
		remark(unenforcedNever, "apague contas"), remark(promptForbidden, "Ajude"), remark(unpromptedTool, "apagar"), remark(shadowed, "k"), remark("invented", "k"),
	}, ",") + "]}"
	got, err := d.RemarksByMeaning(t.Context(), scripted(func(judge.Task) (string, error) { return answer, nil }))
	if want := "2:28 unenforced-never Nunca apague contas\n4:44 subjective-term k\n4:59 weak-phrasing k"; err != nil || describe(got) != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, describe(got), want)
	}

	for cause, model := range map[string]scripted{
		"down":   func(judge.Task) (string, error) { return "", errors.New("down") },
		"schema": func(judge.Task) (string, error) { return "{}", nil },
	} {
		if _, err := d.RemarksByMeaning(t.Context(), model); err == nil || !regexp.MustCompile(`constraint "k".*`+cause).MatchString(err.Error()) {
			t.Errorf("got %v, want a failure for %s", err, cause)
		}
	}
}

func BenchmarkLargestPolicy(b *testing.B) {
	var text strings.Builder
	text.WriteString("agent: a\nprompt: " + strings.Repeat("You may refund the order, but never delete a user. ", 2000) + "\ntools:\n")
	for i := range 5000 {
		fmt.Fprintf(&text, "- {name: update_thing%d, description: Change one thing., parameters: {properties: {n: {type: number}}}}\n", i)
	}
	text.WriteString("constraints:\n")
	for i := range 5000 {
		fmt.Fprintf(&text, "- {id: k%d, tools: [update_thing%d], require: args.n < %d}\n", i, i, i)
	}
	d := drafts(b, text.String())[0]
	for b.Loop() {
		d.Remarks()
	}
}
