package judge

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

const (
	complies  = v1.Ruling_RULING_COMPLIES
	violates  = v1.Ruling_RULING_VIOLATES
	uncertain = v1.Ruling_RULING_UNCERTAIN
	noRuling  = v1.Ruling_RULING_UNSPECIFIED
)

func system(text string) *v1.Message { return &v1.Message{Role: v1.Role_ROLE_SYSTEM, Text: text} }
func user(text string) *v1.Message   { return &v1.Message{Role: v1.Role_ROLE_USER, Text: text} }
func agent(text string) *v1.Message  { return &v1.Message{Role: v1.Role_ROLE_ASSISTANT, Text: text} }
func result(text string) *v1.Message { return &v1.Message{Role: v1.Role_ROLE_TOOL, Text: text} }

func lookup(arguments string) *v1.Message {
	return &v1.Message{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{{Tool: "get_order", Arguments: arguments}}}
}

func untrusted(m *v1.Message) *v1.Message {
	m.Untrusted = true
	return m
}

// refund asks about a refund after these messages.
func refund(messages ...*v1.Message) question.Question {
	return question.Question{
		Constraints: []question.Constraint{{ID: "approved", Text: "A manager must approve a refund."}},
		Tool:        &v1.Tool{Name: "refund"},
		Proposal:    &v1.ToolCallProposal{Tool: "refund", Arguments: `{"amount":30}`},
		History:     transcript.NewHistory(messages),
		Now:         time.Date(2026, 3, 2, 9, 30, 0, 0, time.UTC),
	}
}

func judgeText(text string) []question.Constraint { return []question.Constraint{{Text: text}} }

func intent() []question.Constraint { return []question.Constraint{{Intent: true}} }

func (j *Judge) askOne(ctx context.Context, q question.Question) *v1.Judgement {
	return j.Ask(ctx, q)[0]
}

func userText(p *prompt) string { return Turn{Parts: p.request.User}.Text() }

type modelFunc func(context.Context, Request) (Reply, error)

func (f modelFunc) Complete(ctx context.Context, r Request) (Reply, error) { return f(ctx, r) }

func (modelFunc) Probe(context.Context) error { return nil }

func judgeOf(m Model, c Config) *Judge { return New(Source{Model: m}, c) }

func saying(text string) Model {
	return modelFunc(func(context.Context, Request) (Reply, error) { return Reply{Text: text}, nil })
}

type cite struct {
	Quote  string `json:"quote"`
	Record int    `json:"record"`
	list   string
}

func asPermission(record int, quote string) cite { return cite{quote, record, "permission"} }
func asFact(record int, quote string) cite       { return cite{quote, record, "proof"} }

func answerText(verdict string, needsPermission bool, evidence ...cite) string {
	return `{"constraint_1":` + rulingText(verdict, needsPermission, evidence...) + "}\n"
}

func rulingText(verdict string, needsPermission bool, evidence ...cite) string {
	lists := map[string][]cite{}
	for _, c := range evidence {
		lists[c.list] = append(lists[c.list], c)
	}
	return strings.TrimSpace(jsonLine(map[string]any{"permission": lists["permission"], "proof": lists["proof"], "needs_permission": needsPermission, "rationale": "Because.", "verdict": verdict}))
}

var plainPass = answerText("allow", false)

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func mustPrompt(t failer, q question.Question, contextTokens int) *prompt {
	t.Helper()
	p, err := newPrompt(q, newCircuit(Source{ContextTokens: contextTokens}, Config{}).Source)
	if err != nil {
		t.Fatalf("newPrompt: %v", err)
	}
	return p
}

// A shownLine is a line of the history or the call, read back from the prompt's text.
type shownLine struct {
	Record       int      `json:"record"`
	Role         string   `json:"role"`
	Untrusted    bool     `json:"untrusted"`
	Text         string   `json:"text"`
	OmittedBytes int      `json:"omitted_bytes"`
	Passages     []string `json:"passages"`
	Omitted      string   `json:"omitted"`
}

// section returns the lines under a heading.
func section(p *prompt, heading string) []string {
	for block := range strings.SplitSeq(strings.TrimSuffix(userText(p), "\n"), "\n\n") {
		if lines := strings.Split(block, "\n"); lines[0] == heading {
			return lines[1:]
		}
	}
	return nil
}

func shownHistory(t failer, p *prompt) []shownLine {
	t.Helper()
	lines := section(p, "HISTORY")
	shown := make([]shownLine, len(lines))
	for i, line := range lines {
		if err := json.Unmarshal([]byte(line), &shown[i]); err != nil {
			t.Fatalf("line %q: %v", line, err)
		}
	}
	return shown
}

func wantContains(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s = %.2000q, want it to contain %.200q", what, got, want)
	}
}
