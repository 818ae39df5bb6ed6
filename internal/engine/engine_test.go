package engine_test

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/testenv/judgetest"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

const (
	allow = v1.Verdict_VERDICT_ALLOW
	ask   = v1.Verdict_VERDICT_ASK
	deny  = v1.Verdict_VERDICT_DENY
)

var noon = time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)

func load(t testing.TB, text string) *engine.Policy {
	t.Helper()
	p, problems := engine.Load(policy.Parse("p.yaml", []byte(text))[0], engine.DefaultLimits)
	if p == nil {
		t.Fatal(problems)
	}
	return p
}

// A stage plays calls of one session against state in memory.
type stage struct {
	engine.Agent
	who     *v1.SessionHistory
	state   *session.State
	windows session.Windows
	judge   fetch.Judge
	request engine.Request
	ids     int
	// messages are the history of each call.
	messages []*v1.Message
	counters *storagev1.Counters
}

func newStage(t testing.TB, own string, shared ...string) *stage {
	s := &stage{Agent: engine.Agent{Own: load(t, own), Limits: engine.DefaultLimits}, state: &session.State{}, request: engine.Request{Now: noon}}
	s.who = &v1.SessionHistory{Agent: s.Own.Source.Agent, SessionId: "s"}
	for _, text := range shared {
		s.Shared = load(t, text)
	}
	return s
}

func (s *stage) nextID() string {
	s.ids++
	return strconv.Itoa(s.ids)
}

func (s *stage) call(tool, args string) *engine.Decision {
	r := s.request
	r.Proposal, r.AuditID, r.ApprovalID = &v1.ToolCallProposal{Tool: tool, Arguments: args}, s.nextID(), s.nextID
	call := s.Converse(s.who, transcript.NewHistory(s.messages)).Propose(r)
	d, _ := dryrun.Decide(context.Background(), call, fetch.Sources{Judge: s.judge}, engine.Alone(s.state), &s.windows)
	d.Apply(s.state, s.windows.Spend, r.Now)
	return d
}

// want compares with a summary such as "deny rule_violated (limit_exceeded)", where a finding in
// brackets is not enforced.
func (s *stage) want(t *testing.T, tool, args, want string) *engine.Decision {
	t.Helper()
	d := s.call(tool, args)
	words := []string{engine.VerdictName(d.Response.GetVerdict())}
	for _, f := range d.Response.GetFindings() {
		if f.Test {
			words = append(words, "("+engine.CodeName(f.Code)+")")
		} else {
			words = append(words, engine.CodeName(f.Code))
		}
	}
	if got := strings.Join(words, " "); got != want {
		t.Fatalf("%s %s: got %q, want %q\n%v", tool, args, got, want, d.Response)
	}
	return d
}

// scriptedJudge answers by constraint ID, and fails for an ID that it lacks.
type scriptedJudge struct {
	rulings map[string]v1.Ruling
	mu      sync.Mutex
	asked   int
}

func (j *scriptedJudge) Ask(_ context.Context, q question.Question) []*v1.Judgement {
	j.mu.Lock()
	defer j.mu.Unlock()
	return judgetest.Each(q, func(k question.Constraint) *v1.Judgement {
		j.asked++
		if ruling, ok := j.rulings[k.ID]; ok {
			return &v1.Judgement{Ruling: ruling, Rationale: "private reasoning"}
		}
		return &v1.Judgement{Error: "it is down"}
	})
}

func TestPolicyCases(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.yaml")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		docs, err := policy.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		p, problems := engine.Load(docs[0], engine.DefaultLimits)
		if p == nil {
			t.Fatal(problems)
		}
		for _, r := range dryrun.TestPolicy(t.Context(), p, nil, nil, engine.DefaultLimits, nil, noon) {
			if r.Status != v1.TestStatus_TEST_STATUS_PASSED {
				t.Errorf("%s: %s: %s", file, r.Name, r.Message)
			}
		}
		text, err := policy.Marshal(p.Source)
		if again := load(t, string(text)); err != nil || again.Source.String() != p.Source.String() {
			t.Errorf("%s changes when it is written out: %v\n%s", file, err, text)
		}
	}
}

func TestWrongExpectationsFail(t *testing.T) {
	p := load(t, `
agent: a
tools: [{name: t}, {name: j}]
constraints: [{id: never, tools: [t], require: "false"}, {id: fair, tools: [j], judge: Be fair.}]
tests:
  - {name: verdict, tool: t, want: allow}
  - {name: cause, tool: t, want: deny, because: [unknown_tool]}
  - {name: judged, tool: j, want: deny}`)
	for j, want := range map[fetch.Judge]string{nil: "FAILED FAILED SKIPPED", &scriptedJudge{}: "FAILED FAILED FAILED"} {
		var got []string
		for _, r := range dryrun.TestPolicy(t.Context(), p, nil, nil, engine.DefaultLimits, j, noon) {
			got = append(got, strings.TrimPrefix(r.Status.String(), "TEST_STATUS_"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

// revise puts another policy in force, as a server would.
func (s *stage) revise(t testing.TB, text string) {
	t.Helper()
	s.counters = engine.CountersOf(s.Own.Source, s.counters)
	s.Own = load(t, text)
	s.OwnRevision++
	s.counters = s.Own.Succeed(s.counters, s.OwnRevision).Counters
	s.OwnCounters = engine.InUse(s.counters)
}

// report reports whether the session took the report.
func (s *stage) report(t *testing.T, d *engine.Decision, outcome v1.Outcome, result string) bool {
	t.Helper()
	call := &v1.CallReport{AuditId: d.Response.AuditId, Outcome: outcome, Result: result}
	change, err := s.Report(engine.Alone(s.state), &v1.ReportRequest{Report: &v1.ReportRequest_Call{Call: call}}, s.request.Now)
	if err != nil {
		t.Fatal(err)
	}
	if change != nil {
		s.state.Apply(change.Entry)
	}
	return change != nil
}
