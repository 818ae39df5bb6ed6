package proxy

import (
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/interlock-pdp/interlock/internal/guard"
	"github.com/interlock-pdp/interlock/internal/guard/personal"
)

func TestGuardsRedactEachSentenceBeforeItIsShown(t *testing.T) {
	eachWay(t, policy+"output: {redact: [email]}\n", func(t *testing.T, r *rig, a *agent) {
		arrived := make(chan struct{})
		once := sync.OnceFunc(func() { close(arrived) })
		a.onLine = func(line string) {
			if strings.Contains(line, "I found it.") {
				once()
			}
		}
		turn := calls("look")
		turn.Thought, turn.Text = "It may be kim@example.com", "I found it. Write to kim@example.com today. That is all"
		turn.Pause = func(event string) {
			if a.isStream && strings.Contains(event, "oday") {
				select {
				case <-arrived:
				case <-time.After(time.Minute):
					t.Error("the first sentence was held")
				}
			}
		}
		r.Plan(turn)
		a.items = append(a.items, a.user("Who?"))
		if err := a.step(); err != nil || a.last.text != "I found it. Write to [EMAIL] today. That is all" {
			t.Fatalf("the client has %q, and %v", a.last.text, err)
		}
		wantNotIn(t, a.received.String(), "kim")
		a.tell("Thanks.") // The vendor checks that its reasoning is as it signed it.
	})
}

func TestAGuardThatCanDenyHoldsAllText(t *testing.T) {
	const guarded = "output: {words: [{words: [darn], action: deny}], refusal: I cannot say.}\n"
	eachWay(t, policy+guarded, func(t *testing.T, r *rig, a *agent) {
		r.Plan(says{Text: "Fine. So far. But darn it."}, says{Text: "Fine. All of it."})
		if said := a.tell("Speak."); said != "I cannot say." {
			t.Errorf("the client has %q", said)
		}
		wantNotIn(t, a.received.String(), "Fine", "darn")
		first := a.session
		if said := a.tell("Again."); said != "Fine. All of it." || a.session != first {
			t.Errorf("the client has %q in %s", said, a.session)
		}

		defer r.failing.Store(nil)
		r.failing.Store(new("CheckOutput"))
		r.Plan(says{Text: "Unchecked."})
		if a.try("Once more.") == nil {
			t.Error("an answer passed with no check")
		}
		wantNotIn(t, a.received.String(), "Uncheck")
	})
}

func TestAGuardThatOnlyFlagsIsRecorded(t *testing.T) {
	eachWay(t, policy+"output: {words: [{words: [darn], action: flag}]}\n", func(t *testing.T, r *rig, a *agent) {
		r.Plan(says{Text: "Well, darn it."})
		wantIn(t, a.tell("Speak."), "darn")
		wantIn(t, r.eventsOf(a), "CODE_LISTED_WORD")
	})
}

func TestRedactingBySentenceRemovesAllThatRedactingWholeWould(t *testing.T) {
	find := guard.Personal(personal.All)
	redact := func(text string) (string, error) { return guard.Remove(text, find(text, "")), nil }
	values := []string{"kim.lee@example.com", "4111 1111 1111 1111", "415.555.0132", "hunter2hunter2", "10.1.2.3", "MIIEvQIBADANBgkq", "123456789"}
	phrases := []string{
		"Write to kim.lee@example.com", "The card is 4111 1111 1111 1111", "Tel. 415.555.0132", "password: hunter2hunter2", "It is at 10.1.2.3",
		`{"value": "hunter2hunter2", "note": "Old. Keep it", "name": "DB_PASSWORD"}`, "- value: hunter2hunter2\n  name: DB_PASSWORD\n", "SSN no. 123456789",
		"-----BEGIN PRIVATE KEY-----\n\nMIIEvQIBADANBgkq\n-----END PRIVATE KEY-----\n", "So it goes", "承知しました", "It costs 3.50",
	}
	rapid.Check(t, func(t *rapid.T) {
		var text string
		for range rapid.IntRange(1, 4).Draw(t, "phrases") {
			text += rapid.SampledFrom(phrases).Draw(t, "phrase") + rapid.SampledFrom([]string{". ", "! ", "\n", "\n\n", "。"}).Draw(t, "stop")
		}
		var s sentences
		var shown string
		for rest := []rune(text); len(rest) > 0; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "piece")
			shown, rest = shown+must(s.add(string(rest[:n]), n == len(rest), redact)), rest[n:]
		}
		whole := must(redact(text))
		for _, value := range values {
			if strings.Count(shown, value) > strings.Count(whole, value) {
				t.Fatalf("by sentence %q, and whole %q", shown, whole)
			}
		}
		if whole == text && shown != text {
			t.Fatalf("%q became %q", text, shown)
		}
	})
}
