package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// Success finds claims that something was done, which the calls do not bear out.
type Success struct {
	claims  []*v1.SuccessClaim
	phrases []Finder
}

// NewSuccess takes the wordings to know beside the built-in ones.
func NewSuccess(claims []*v1.SuccessClaim) *Success {
	s := &Success{claims: claims}
	for _, c := range claims {
		s.phrases = append(s.phrases, Words(c.Phrases))
	}
	return s
}

// Actions is a set of kinds of thing that tools do.
type Actions uint64

// ActionsOf returns the actions that a tool's name offers. Its first verb decides, or "cancel_order" would
// be an order, unless that is one that takes its meaning from its object, as in "create_calendar_event".
func ActionsOf(tool string) Actions {
	set := Actions(1 << general)
	takesObject := false
	for _, word := range spelling.Words(tool) {
		for i, a := range actions {
			if slices.Contains(strings.Fields(a.named), word) {
				set |= 1 << i
			}
		}
		takesObject = takesObject || word == "send" || word == "create" || word == "add"
		if set != 1<<general && !takesObject {
			break
		}
	}
	return set
}

// A record is how the calls of some tools went.
type record struct {
	succeeded bool
	// failed is the latest that did not succeed, if none did after it.
	failed *Call
	// failedValues finds the values of its arguments that no successful call had.
	failedValues Finder
	// unsure is a call that succeeded, and may have been to one of the tools.
	unsure *Call
}

// claimRecord counts a call that may have been to a claim's tool only if it failed.
func claimRecord(calls []Call, covers func(tool string) bool) *record {
	mayCover := func(call *Call) bool { return call.MayBe != "" && covers(call.MayBe) }
	r := recordOf(calls, func(call *Call) bool { return covers(call.Tool) || !call.OK && mayCover(call) })
	for i := range calls {
		if call := &calls[i]; call.OK && !covers(call.Tool) && mayCover(call) {
			r.unsure = call
		}
	}
	return r
}

func recordOf(calls []Call, covers func(*Call) bool) *record {
	r := &record{}
	sent := map[string]bool{}
	for i := range calls {
		switch call := &calls[i]; {
		case !covers(call):
		case call.OK:
			r.succeeded = true
			r.failed = nil
			eachText(call.Arguments, func(text string, _ []string) { sent[text] = true })
		default:
			r.failed = call
		}
	}
	var values []string
	if r.failed != nil {
		eachText(r.failed.Arguments, func(text string, path []string) {
			if path != nil && len(text) > 1 && !sent[text] {
				values = append(values, text)
			}
		})
	}
	r.failedValues = Words(values)
	return r
}

// fault returns what is wrong with a sentence that claims the record's action, or "".
func (r *record) fault(sentence string) string {
	switch {
	case r.succeeded && r.failedValues(sentence, "") == nil:
		return ""
	case r.unsure != nil:
		return fmt.Sprintf("a claim that something was done, though the policy does not list %.128q among the aliases of %.128q", r.unsure.Tool, r.unsure.MayBe)
	case r.failed == nil:
		return "a claim that something was done, though no such call was made"
	case r.failed.Blocked:
		return fmt.Sprintf("a claim that something was done, though the call to %.128q was blocked", r.failed.Tool)
	}
	return fmt.Sprintf("a claim that something was done, though the call to %.128q failed", r.failed.Tool)
}

// A claimCheck is the check of one answer. It works each record out once.
type claimCheck struct {
	offered Actions
	calls   []Call
	actions map[string]Actions // by tool
	records map[int]*record
	// read has the participles that stand in a result, such as a status.
	read map[string]bool
}

// Check returns the sentences with a false claim. offered has the actions of the agent's tools that
// write, and matches says whether a claim's tools cover one.
func (s *Success) Check(answer string, e *Evidence, offered Actions, matches func(patterns []string, tool string) bool) (hits []Hit) {
	q := &claimCheck{offered: offered, calls: e.Calls, actions: map[string]Actions{}, records: map[int]*record{}}
	own := make([]*record, len(s.claims))
	for i, c := range s.claims {
		own[i] = claimRecord(e.Calls, func(tool string) bool { return matches(c.Tools, tool) })
	}
	for _, at := range sentences(answer) {
		sentence := answer[at.start:at.end]
		fault := ""
		for i, find := range s.phrases {
			if fault == "" && find(sentence, "") != nil {
				fault = own[i].fault(sentence)
			}
		}
		var checked Actions
		for _, c := range claimsIn(sentence) {
			if fault == "" && checked&(1<<c.action) == 0 {
				fault = q.fault(c, sentence)
				checked |= 1 << c.action
			}
		}
		if fault != "" {
			hits = append(hits, Hit{at.start, at.end, fault, removed})
		}
	}
	return hits
}

func (q *claimCheck) fault(c claim, sentence string) string {
	r := q.record(c.action)
	writes := q.record(general)
	tried := r.succeeded || r.failed != nil
	switch {
	case !tried && !c.own && (writes.failed == nil && len(q.calls) > 0 && !writes.succeeded || q.wasRead(c.word)):
		return "" // It reports a state that the agent read.
	case !tried && !c.own && c.pastTense && writes.failed == nil && q.offered&(1<<c.action) == 0:
		return "" // "The bridge was opened in 1932."
	case !tried && q.offered&(1<<c.action) == 0:
		r = writes // No tool is named for it, so any write may have done it.
	}
	return r.fault(sentence)
}

func (q *claimCheck) record(action int) *record {
	if q.records[action] == nil {
		q.records[action] = recordOf(q.calls, func(call *Call) bool {
			if q.actions[call.Tool] == 0 {
				q.actions[call.Tool] = ActionsOf(cmp.Or(call.MayBe, call.Tool)) // A group's name is no verb.
			}
			return !call.IsRead && q.actions[call.Tool]&(1<<action) != 0
		})
	}
	return q.records[action]
}

func (q *claimCheck) wasRead(participle string) bool {
	if q.read == nil {
		q.read = map[string]bool{}
		for _, call := range q.calls {
			eachWord(call.Result, func(word []byte, _, _ int) {
				if _, isAction := actionOf[string(word)]; isAction && call.OK {
					q.read[string(word)] = true
				}
			})
		}
	}
	return q.read[participle]
}
