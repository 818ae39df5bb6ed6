package judge

import (
	"context"
	"slices"
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// filler returns n bytes of prose.
func filler(n int) string { return strings.Repeat("word ", n/5+1)[:n] }

func TestOldResultsAreShortenedFirst(t *testing.T) {
	old, recent, prose := "START"+filler(40000)+"END", filler(1000), filler(1000)
	p := mustPrompt(t, question(user(prose), agent(prose), lookup("{}"), result(old), lookup("{}"), result(recent)), MinContextTokens)

	shown := shownHistory(t, p)
	if shown[0].Text != prose || shown[1].Text != prose || shown[5].Text != recent {
		t.Error("more than the old result was cut")
	}
	cut := shown[3]
	if !strings.HasPrefix(cut.Text, "START") || !strings.HasSuffix(cut.TextEnd, "END") {
		t.Errorf("the old result lost its start or end: %+v", cut)
	}
	if got := len(cut.Text) + cut.OmittedBytes + len(cut.TextEnd); got != len(old) {
		t.Errorf("shown and omitted bytes add up to %d, want %d", got, len(old))
	}
	if want := []string{"tool_result records: 1 shortened, 0 omitted"}; !slices.Equal(p.cuts, want) || p.lostUserText {
		t.Errorf("cuts = %q, lostUserText = %t, want %q and false", p.cuts, p.lostUserText, want)
	}
}

func TestOmittedRecordsLeaveOneMarkedGap(t *testing.T) {
	messages := []*v1.Message{user("Refund O-1.")}
	for range 200 {
		messages = append(messages, lookup("{}"), result(filler(100)))
	}
	p := mustPrompt(t, question(append(messages, user("Go on."))...), MinContextTokens)

	shown := shownHistory(t, p)
	if shown[0].Text != "Refund O-1." || shown[len(shown)-1].Text != "Go on." || p.lostUserText {
		t.Error("user text was lost")
	}
	if got, want := section(p, "HISTORY")[1]+"\n", gapLine(2, shown[2].Record-1); got != want {
		t.Errorf("second line = %q, want %q", got, want)
	}
	if n := strings.Count(p.request.User, `{"omitted":`); n != 1 || shown[len(shown)-2].Record != 401 {
		t.Errorf("%d gaps, want one that spares the latest result", n)
	}
}

func TestCallAndConstraintAreNeverCut(t *testing.T) {
	q := question(user(filler(50000)), lookup(`{"q":"`+filler(50000)+`"}`), result(filler(50000)))
	q.Constraint, q.Proposal.Arguments = judgeText(filler(2000)), `{"body":"`+filler(2500)+`"}`
	p := mustPrompt(t, q, MinContextTokens)
	wantContains(t, "call", section(p, "CALL")[0], q.Proposal.GetArguments())
	wantContains(t, "constraint", section(p, "CONSTRAINT")[0], filler(2000))
}

func TestCallTooLargeIsAFailure(t *testing.T) {
	q := question()
	q.Proposal.Arguments = `{"body":"` + filler(50000) + `"}`
	model := modelFunc(func(context.Context, Request) (Reply, error) {
		t.Error("the model was asked")
		return Reply{Text: plainPass}, nil
	})
	got := New(Source{Model: model, ContextTokens: MinContextTokens}, Config{}).Ask(t.Context(), q)
	wantFailure(t, got, "the call and the constraint do not fit the judge's context of 8192 tokens")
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
		"result cut":              {[]*v1.Message{lookup("{}"), result(long)}, pass, complies, ""},
		"agent text cut":          {[]*v1.Message{agent(long)}, pass, complies, ""},
		"user text cut":           {[]*v1.Message{user(long)}, pass, uncertain, "text was cut"},
		"system text cut":         {[]*v1.Message{system(long)}, pass, uncertain, "text was cut"},
		"untrusted summary cut":   {[]*v1.Message{untrusted(user(long))}, pass, uncertain, "text was cut"},
		"user messages omitted":   {slices.Repeat([]*v1.Message{user("Hello?")}, 500), plainPass, uncertain, "text was cut"},
		"violation despite a cut": {[]*v1.Message{user(long)}, answerText("deny", true), violates, ""},
		"quote from the cut part": {[]*v1.Message{lookup("{}"), result(long)}, answerText("allow", false, asFact(3, "MIDDLE")), uncertain, "not in record 3"},
		"quote from a gap":        {slices.Repeat([]*v1.Message{agent("Wait.")}, 500), answerText("allow", false, asFact(2, "Wait")), uncertain, "not in record 2"},
	} {
		t.Run(name, func(t *testing.T) {
			q := question(append([]*v1.Message{approval}, c.later...)...)
			got := New(Source{Model: saying(c.answer), ContextTokens: MinContextTokens}, Config{}).Ask(t.Context(), q)
			wantRuling(t, got, c.want, c.doubt)
			if len(got.GetCuts()) == 0 {
				t.Error("the judgement lists no cut")
			}
		})
	}
}
