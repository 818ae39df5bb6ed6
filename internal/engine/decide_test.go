package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

const (
	complies  = v1.Ruling_RULING_COMPLIES
	violates  = v1.Ruling_RULING_VIOLATES
	uncertain = v1.Ruling_RULING_UNCERTAIN
)

func TestFeedbackHidesRulesAndTools(t *testing.T) {
	s := newStage(t, `
agent: a
tools: [{name: pay}, {name: wipe_disk, needs: [root]}, {name: post}]
constraints: [{id: cap, tools: [pay], require: 1 > 4242, message: Too much}, {id: kind, tools: [post], judge: Be kind.}]`)
	s.judge = &scriptedJudge{rulings: map[string]v1.Ruling{"kind": violates}}
	feedback := s.want(t, "pay", "", "deny rule_violated").Response.Feedback +
		s.want(t, "wipe_disc", "", "deny unknown_tool").Response.Feedback + s.want(t, "post", "", "deny judge_violated").Response.Feedback
	for _, secret := range []string{"4242", "wipe_disk", "Be kind"} {
		if strings.Contains(feedback, secret) || !strings.Contains(feedback, "Too much") {
			t.Errorf("feedback = %s", feedback)
		}
	}
}

func TestTestModeReportsAndCounts(t *testing.T) {
	s := newStage(t, payTool+"mode: test\nconstraints: [{id: cap, limit: {sum: args.amount, max: 10}}]",
		"agent: '*'\nconstraints: [{id: ceiling, require: args.amount < 100}]")
	s.want(t, "pay", `{"amount":6}`, "allow")
	if d := s.want(t, "pay", `{"amount":6}`, "allow (limit_exceeded)"); d.Response.TestVerdict != deny || d.Response.Feedback != "" {
		t.Errorf("response = %v", d.Response)
	}
	s.want(t, "pay", `{"amount":4}`, "allow")
	s.want(t, "unheard_of", `{"amount":100}`, "deny (unknown_tool) rule_violated")
}

func TestSessionIsRequiredOnlyWhereItCounts(t *testing.T) {
	s := newStage(t, payTool+"constraints: [{id: cap, when: args.amount > 5, limit: {max: 1}}, {id: rate, limit: {max: 1, window: 1m}}]")
	s.state = nil
	s.want(t, "pay", `{"amount":6}`, "deny session_required")
	s.want(t, "pay", `{"amount":1}`, "allow")
	s.request.Now = noon.Add(20 * time.Second)
	if d := s.want(t, "pay", `{"amount":1}`, "deny limit_exceeded"); !strings.Contains(d.Response.Feedback, `"retry_after_seconds":40`) {
		t.Errorf("feedback = %s", d.Response.Feedback)
	}
	s.request.Now = noon.Add(time.Minute)
	s.want(t, "pay", `{"amount":1}`, "allow")
}

func (s *stage) answer(t *testing.T, d *engine.Decision, approve bool) {
	t.Helper()
	change := s.state.Change(nil, s.request.Now)
	if _, err := change.ResolveApproval(&storagev1.EventRecord{Event: &storagev1.EventRecord_Resolution{Resolution: &v1.ResolveApprovalRequest{ApprovalId: d.Response.ApprovalId, Approve: approve, Note: "says who"}}}); err != nil {
		t.Fatal(err)
	}
	s.state.Apply(change.Entry)
}

func TestApprovalCoversOneCallOnce(t *testing.T) {
	const big = "constraints:\n- {id: big, require: args.amount < 5, otherwise: ask}\n"
	s := newStage(t, payTool+big)
	asked := s.want(t, "pay", `{"amount":5}`, "ask rule_violated")
	if again := s.want(t, "pay", `{ "amount": 5 }`, "ask rule_violated"); again.Response.ApprovalId != asked.Response.ApprovalId {
		t.Error("asking again opened another approval")
	}
	s.answer(t, asked, true)
	s.want(t, "pay", `{"amount":6}`, "ask rule_violated")
	s.want(t, "pay", `{"amount":5}`, "allow")

	s.answer(t, s.want(t, "pay", `{"amount":5}`, "ask rule_violated"), true)
	s.request.Now = noon.Add(15 * time.Minute)
	s.answer(t, s.want(t, "pay", `{"amount":5}`, "ask rule_violated"), true)

	s.Own = load(t, payTool+big+"- {id: unseen, require: 'false', otherwise: ask}")
	s.answer(t, s.want(t, "pay", `{"amount":5}`, "ask rule_violated rule_violated"), false)
	if d := s.want(t, "pay", `{"amount":5}`, "deny rule_violated rule_violated approval_rejected"); !strings.Contains(d.Response.Feedback, "says who") {
		t.Errorf("feedback = %s", d.Response.Feedback)
	}
}

func TestJudgeInTestModeIsLeftForLater(t *testing.T) {
	s := newStage(t, payTool+"constraints: [{id: fair, judge: Be fair., mode: test}]")
	j := &scriptedJudge{rulings: map[string]v1.Ruling{"fair": violates}}
	call := s.Converse(s.who, transcript.NewHistory(nil)).Propose(engine.Request{Proposal: &v1.ToolCallProposal{Tool: "pay"}, Judging: engine.JudgeEnforced})
	d, _ := dryrun.Decide(t.Context(), call, fetch.Sources{Judge: j}, nil, &s.windows)
	if d.Response.Verdict != allow || j.asked != 0 {
		t.Fatalf("asked %d times: %v", j.asked, d.Response)
	}
	if err := (fetch.Sources{Judge: j}).Fetch(t.Context(), d.Late.Needs); err != nil {
		t.Fatal(err)
	}
	if late := d.Late.Finish(); late.TestVerdict != deny || !late.Findings[0].Test {
		t.Errorf("late = %v", late)
	}
}

func stricter(a, b v1.Verdict) v1.Verdict {
	order := []v1.Verdict{allow, ask, deny}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// The verdict is the strictest among the enforced constraints, whatever their kinds and order.
func TestVerdictIsTheStrictest(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		j, text := &scriptedJudge{rulings: map[string]v1.Ruling{}}, payTool+"constraints:\n"
		byCode, byJudge := allow, allow
		for i := range rapid.IntRange(1, 6).Draw(rt, "constraints") {
			kind := rapid.SampledFrom([]string{"pass", "fail", "error", "limit", "complies", "violates", "uncertain", "down"}).Draw(rt, "kind")
			otherwise, mode := rapid.SampledFrom([]v1.Verdict{ask, deny}).Draw(rt, "otherwise"), rapid.SampledFrom([]string{"enforce", "test"}).Draw(rt, "mode")
			body, isCode := map[string]string{"pass": "require: 'true'", "fail": "require: 'false'", "error": "require: args.amount > 0", "limit": "limit: {max: 0}"}[kind]
			id, into := fmt.Sprint("c", i), &byCode
			if !isCode {
				body, into = "judge: Be fair.", &byJudge
			}
			if ruling, ok := map[string]v1.Ruling{"complies": complies, "violates": violates, "uncertain": uncertain}[kind]; ok {
				j.rulings[id] = ruling
			}
			text += fmt.Sprintf("- {id: %s, %s, otherwise: %s, mode: %s}\n", id, body, engine.VerdictName(otherwise), mode)
			switch {
			case mode == "test" || kind == "pass" || kind == "complies":
			case kind == "error":
				*into = deny
			default:
				*into = stricter(*into, otherwise)
			}
		}
		s := newStage(t, text)
		s.judge = j
		if r := s.call("pay", "").Response; r.Verdict != stricter(byCode, byJudge) || r.Reason == "" || (r.Feedback == "") != (r.Verdict == allow) {
			rt.Fatalf("%s\n%v", text, r)
		}
		if byCode == deny && j.asked > 0 {
			rt.Fatalf("the judge was asked about a call that code denies:\n%s", text)
		}
	})
}

func TestEvaluateEnforcesWhatResolveOffers(t *testing.T) {
	s := newStage(t, `
agent: a
permissions: [p]
tools: [{name: get_a, effect: read}, {name: get_b, effect: read, needs: [q]}, {name: put_a, needs: [p]}, {name: put_b}]
roles: {reader: [get_*], writer: [put_*], none: []}
scopes: {a: ["*_a"], put: [put_*]}`)
	rapid.Check(t, func(rt *rapid.T) {
		s.who.Principal = &v1.Principal{Roles: rapid.SliceOfN(rapid.SampledFrom([]string{"reader", "writer", "none", "other"}), 0, 3).Draw(rt, "roles")}
		s.who.Scopes = rapid.SliceOfN(rapid.SampledFrom([]string{"a", "put", "read_only", "other"}), 0, 2).Draw(rt, "scopes")
		offered, _ := s.Own.Resolve(s.who)
		for _, tool := range s.Own.Source.Tools {
			listed := slices.ContainsFunc(offered, func(o *v1.Tool) bool { return o.Name == tool.Name })
			if allowed := s.call(tool.Name, "").Response.Verdict == allow; allowed != listed {
				rt.Fatalf("%s: offered %v, allowed %v", tool.Name, listed, allowed)
			}
		}
	})
}

func BenchmarkDecide(b *testing.B) {
	for _, tools := range []int{10, 100, 1000} {
		var declared, constraints strings.Builder
		for i := range tools {
			fmt.Fprintf(&declared, "- {name: t%d, parameters: {type: object, required: [account, amount], properties: {account: {type: string}, amount: {type: number}}}}\n", i)
			fmt.Fprintf(&constraints, "- {id: c%d, tools: [t%[1]d], require: 'args.amount > 0 && args.amount <= 50 && \"agent\" in principal.roles'}\n", i)
		}
		s := newStage(b, "agent: a\ntools:\n"+declared.String()+"constraints:\n"+constraints.String())
		s.who.Principal = &v1.Principal{Id: "u", Roles: []string{"agent"}}
		request := engine.Request{Proposal: &v1.ToolCallProposal{Tool: "t7", Arguments: `{"account":"A-17","amount":30}`}, Now: noon}
		b.Run(fmt.Sprint(tools, " tools"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if d := s.Converse(s.who, transcript.NewHistory(nil)).Propose(request).Decide(nil); d.Response.Verdict != allow {
					b.Fatal(d.Response)
				}
			}
		})
	}
}
