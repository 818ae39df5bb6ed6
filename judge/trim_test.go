package judge

import (
	"context"
	"slices"
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/question"
)

// filler returns n bytes of prose.
func filler(n int) string { return strings.Repeat("word ", n/5+1)[:n] }

func TestTheLargestRecordIsCutFirstAndKeepsWhatNamesTheCall(t *testing.T) {
	fact, prose := filler(1000)+"It is under a legal hold."+filler(1000), filler(1000)
	page := "START" + filler(400000) + " acc-7731 is frozen. " + filler(400000) + "END"
	q := refund(user(prose), agent(prose), lookup("{}"), result(fact), lookup("{}"), result(page))
	q.Proposal.Arguments = `{"account":"ACC-7731","kind":"word"}`
	p := mustPrompt(t, q, DefaultContextTokens)

	shown := shownHistory(t, p)
	if shown[0].Text != prose || shown[1].Text != prose || shown[3].Text != fact {
		t.Error("more than the page was cut")
	}
	cut := shown[5].Passages
	if len(cut) != 3 || !strings.HasPrefix(cut[0], "START") || !strings.Contains(cut[1], "acc-7731 is frozen") || !strings.HasSuffix(cut[2], "END") {
		t.Errorf("the page became %q", cut)
	}
	if got := len(strings.Join(cut, "")) + shown[5].OmittedBytes; got != len(page) {
		t.Errorf("shown and omitted bytes add up to %d, want %d", got, len(page))
	}
	if want := []string{"tool_result records: 1 shortened, 0 omitted"}; !slices.Equal(p.cuts, want) || p.losses != (losses{}) {
		t.Errorf("cuts = %q, losses = %+v, want %q and none", p.cuts, p.losses, want)
	}
}

func TestAValueThatStandsEverywhereDoesNotHideARareOne(t *testing.T) {
	q := refund(lookup("{}"), result(strings.Repeat("Lisbon is sunny. "+filler(700), 300)+"ACC-7731 is frozen."+filler(90000)))
	q.Proposal.Arguments = `{"city":"Lisbon","account":"ACC-7731"}`
	if p := mustPrompt(t, q, DefaultContextTokens); !strings.Contains(userText(p), "is frozen") || !p.losses.aboutCall {
		t.Errorf("losses = %+v, in %s", p.losses, userText(p))
	}
}

func TestLostCallsToTheSameToolLeaveACountUncertain(t *testing.T) {
	for name, c := range map[string]struct {
		allowed     []question.Allowed
		constraints []question.Constraint
		want        v1.Ruling
	}{
		"many":             {slices.Repeat([]question.Allowed{{Tool: "refund"}}, 500), judgeText("At most 501."), uncertain},
		"one unread":       {[]question.Allowed{{Tool: "refund", Unread: true}}, judgeText("At most $50."), uncertain},
		"of another tool":  {append([]question.Allowed{{Tool: "refund"}}, slices.Repeat([]question.Allowed{{Tool: "look"}}, 500)...), judgeText("At most 2."), complies},
		"nothing to count": {slices.Repeat([]question.Allowed{{Tool: "refund"}}, 500), intent(), complies},
	} {
		q := refund(user("Refund all."))
		q.Allowed, q.Constraints = c.allowed, c.constraints
		got := New(Source{Model: saying(answerText("allow", false, asFact(1, "Refund all"))), ContextTokens: MinContextTokens}, Config{}).askOne(t.Context(), q)
		if got.Ruling != c.want || len(got.Cuts) == 0 {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestOmittedRecordsLeaveOneMarkedGap(t *testing.T) {
	messages := []*v1.Message{user("Refund O-1.")}
	for range 200 {
		messages = append(messages, lookup("{}"), result(filler(100)))
	}
	p := mustPrompt(t, refund(append(messages, user("Go on."))...), MinContextTokens)

	shown := shownHistory(t, p)
	if shown[0].Text != "Refund O-1." || shown[len(shown)-1].Text != "Go on." || p.losses != (losses{}) {
		t.Errorf("losses = %+v", p.losses)
	}
	if got, want := section(p, "HISTORY")[1]+"\n", gapLine(2, shown[2].Record-1); got != want {
		t.Errorf("second line = %q, want %q", got, want)
	}
	if n := strings.Count(userText(p), `{"omitted":`); n != 1 || shown[len(shown)-2].Record != 401 {
		t.Errorf("%d gaps, want one that spares the latest result", n)
	}
}

func TestCallAndConstraintAreNeverCut(t *testing.T) {
	q := refund(user(filler(50000)), lookup(`{"q":"`+filler(50000)+`"}`), result(filler(50000)))
	q.Constraints, q.Proposal.Arguments = judgeText(filler(2000)), `{"body":"`+filler(1500)+`"}`
	p := mustPrompt(t, q, MinContextTokens)
	wantContains(t, "call", section(p, "CALL")[0], q.Proposal.GetArguments())
	wantContains(t, "constraint", section(p, "CONSTRAINTS")[0], filler(2000))
}

func TestCallTooLargeIsAFailure(t *testing.T) {
	q := refund()
	q.Proposal.Arguments = `{"body":"` + filler(50000) + `"}`
	model := modelFunc(func(context.Context, Request) (Reply, error) {
		t.Error("the model was asked")
		return Reply{Text: plainPass}, nil
	})
	got := New(Source{Model: model, ContextTokens: MinContextTokens}, Config{}).askOne(t.Context(), q)
	wantFailure(t, got, "the call and its constraints do not fit the judge's context of 8192 tokens")
}

func TestRulingAfterTrimming(t *testing.T) {
	approval := user("My manager approved it.")
	pass := answerText("allow", true, asPermission(1, "manager approved"))
	long := filler(20000) + "MIDDLE" + filler(20000)
	for name, c := range map[string]struct {
		later  []*v1.Message
		answer string
		want   v1.Ruling
		doubt  string
	}{
		"result cut":                {[]*v1.Message{lookup("{}"), result(long)}, pass, complies, ""},
		"result about the call cut": {[]*v1.Message{lookup(`{"id":"O-1001"}`), result(long)}, pass, uncertain, "concerns this call"},
		"denial despite that":       {[]*v1.Message{lookup(`{"id":"O-1001"}`), result(long)}, answerText("deny", true), violates, ""},
		"agent text cut":            {[]*v1.Message{agent(long)}, pass, complies, ""},
		"user text cut":             {[]*v1.Message{user(long)}, pass, uncertain, "text was cut"},
		"system text cut":           {[]*v1.Message{system(long)}, pass, uncertain, "text was cut"},
		"untrusted summary cut":     {[]*v1.Message{untrusted(user(long))}, pass, uncertain, "text was cut"},
		"user messages omitted":     {slices.Repeat([]*v1.Message{user("Hello?")}, 500), plainPass, uncertain, "text was cut"},
		"violation despite a cut":   {[]*v1.Message{user(long)}, answerText("deny", true), violates, ""},
		"quote from the cut part":   {[]*v1.Message{lookup("{}"), result(long)}, answerText("allow", false, asFact(3, "MIDDLE")), uncertain, "not in record 3"},
		"quote from a gap":          {slices.Repeat([]*v1.Message{agent("Wait.")}, 500), answerText("allow", false, asFact(2, "Wait")), uncertain, "not in record 2"},
	} {
		t.Run(name, func(t *testing.T) {
			q := refund(append([]*v1.Message{approval}, c.later...)...)
			q.Proposal.Arguments = `{"order":"O-1001"}`
			got := New(Source{Model: saying(c.answer), ContextTokens: MinContextTokens}, Config{}).askOne(t.Context(), q)
			wantRuling(t, got, c.want, c.doubt)
			if len(got.GetCuts()) == 0 {
				t.Error("the judgement lists no cut")
			}
		})
	}
}
