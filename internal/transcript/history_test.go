package transcript

import (
	"slices"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// wantResults takes the index of each call's result.
func wantResults(t fataler, h *History, want ...int) {
	t.Helper()
	var got []int
	for _, c := range h.Calls {
		got = append(got, c.Result)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%q: the results are at %v, want %v", describe(h.Messages), got, want)
	}
	checkPairing(t, h)
}

// checkPairing checks that calls and results point at each other, and that a call comes first.
func checkPairing(t fataler, h *History) {
	t.Helper()
	for _, c := range h.Calls {
		if c.Result == none {
			continue
		}
		if back, _ := h.CallOf(c.Result); back != c || c.Result <= c.Message || h.Messages[c.Result].GetRole() != tool {
			t.Fatalf("%q: call %+v is paired wrongly", describe(h.Messages), c)
		}
	}
	for i, m := range h.Messages {
		c, paired := h.CallOf(i)
		isStray := !paired || m.GetTool() == "" && differ(m.GetCallId(), c.Proposal.GetCallId())
		if paired && c.Result != i && !m.GetRunning() || h.Untrusted(i) != (m.GetUntrusted() || m.GetRole() == tool && isStray) {
			t.Fatalf("%q: message %d has call %+v, and untrusted is %t", describe(h.Messages), i, c, h.Untrusted(i))
		}
	}
}

func TestPairing(t *testing.T) {
	f1, g2, f, g := call("1", "f", ""), call("2", "g", ""), call("", "f", ""), call("", "g", "")
	for name, tc := range map[string]struct {
		messages []*v1.Message
		want     []int
	}{
		"by ID":                  {[]*v1.Message{calls(f1, g2), answer("2", ""), answer("1", "")}, []int{2, 1}},
		"by name":                {[]*v1.Message{calls(f, g, f), answer("", "g"), answer("", "f"), answer("", "f")}, []int{2, 1, 3}},
		"by order":               {[]*v1.Message{calls(f, g), answer("", ""), answer("", "")}, []int{1, 2}},
		"by order if none fits":  {[]*v1.Message{calls(f1, g2), answer("9", "")}, []int{1, none}},
		"another ID and name":    {[]*v1.Message{calls(f1), answer("9", "h"), answer("1", "f")}, []int{2}},
		"another name":           {[]*v1.Message{calls(f), answer("", "h")}, []int{none}},
		"name without its group": {[]*v1.Message{calls(call("", "crm.f", "")), answer("", "f")}, []int{1}},
		"ID before name":         {[]*v1.Message{calls(f1, g2), answer("2", "f")}, []int{none, 1}},
		"ID reused in a turn":    {[]*v1.Message{calls(f1, call("1", "g", "")), answer("1", "g"), answer("1", "")}, []int{2, 1}},
		"ID reused across turns": {[]*v1.Message{calls(f1), calls(f1), answer("1", "")}, []int{none, 2}},
		"late result":            {[]*v1.Message{calls(f1), says(user, "?"), calls(g2), answer("1", "")}, []int{3, none}},
		"late, without an ID":    {[]*v1.Message{calls(f), says(assistant, "."), answer("", "f")}, []int{none}},
		"running only later":     {[]*v1.Message{calls(f1), calls(), {Role: tool, CallId: "1", Running: true}, answer("", "f")}, []int{3}},
		"second result":          {[]*v1.Message{calls(f1), answer("1", ""), answer("1", "")}, []int{1}},
		"result before its call": {[]*v1.Message{answer("1", ""), calls(f1)}, []int{none}},
	} {
		t.Run(name, func(t *testing.T) { wantResults(t, NewHistory(tc.messages), tc.want...) })
	}
}

func TestUntrusted(t *testing.T) {
	h := NewHistory([]*v1.Message{
		says(user, "a"), {Role: user, Untrusted: true}, calls(call("1", "f", "")), answer("1", ""), answer("1", ""),
	})
	for i, want := range []bool{false, true, false, false, true} {
		if h.Untrusted(i) != want {
			t.Errorf("message %d: want %t", i, want)
		}
	}
}

func TestAResultWithOnlyAnotherIDIsUntrusted(t *testing.T) {
	for _, tc := range []struct {
		callID, resultID, name string
		want                   bool
	}{{"1", "9", "", true}, {"1", "9", "f", false}, {"", "9", "", false}, {"1", "", "", false}} {
		h := NewHistory([]*v1.Message{calls(call(tc.callID, "f", "")), answer(tc.resultID, tc.name)})
		wantResults(t, h, 1)
		if h.Untrusted(1) != tc.want {
			t.Errorf("%+v: untrusted is %t", tc, !tc.want)
		}
	}
}

func TestAppendLeavesTheCallersSliceAlone(t *testing.T) {
	first, second := says(user, "a"), says(user, "b")
	messages := []*v1.Message{first, second}
	NewHistory(messages[:1]).Append(says(user, "c"))
	if messages[1] != second {
		t.Errorf("got %q", describe(messages))
	}
}
