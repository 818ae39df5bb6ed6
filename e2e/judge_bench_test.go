package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/judgetest"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/server"
)

// A provider passes everything after a second. It counts what a cache of prompts' marked prefixes would hold.
type provider struct {
	sync.Mutex
	requests, tokens, cached int
	cache                    map[string]bool
}

func (p *provider) answer(r judge.Request) string {
	defer time.Sleep(time.Second)
	p.Lock()
	defer p.Unlock()
	prefix, hit := string(r.Schema)+r.System, 0
	for _, turn := range r.Turns() {
		for _, part := range turn.Parts {
			if prefix += part.Text; part.Cache && p.cache[prefix] {
				hit = len(prefix)
			} else if part.Cache {
				p.cache[prefix] = true
			}
		}
	}
	p.requests, p.tokens, p.cached = p.requests+1, p.tokens+len(prefix)/4, p.cached+hit/4
	return "allow"
}

// BenchmarkJudge has 20 constraints on one tool, and a history of 16 KB.
func BenchmarkJudge(b *testing.B) {
	policy := shop + "constraints:\n"
	for i := range 20 {
		policy += fmt.Sprintf("- {id: k%d, tools: [pay], judge: A payment must meet clause %d of the supplier's contract that the user gave.}\n", i, i)
	}
	history := []*v1.Message{user(strings.Repeat("The supplier delivers on time. ", 530))}
	runs := map[string]func(r *replica, session string){
		"one call": func(r *replica, session string) { r.want(allow, call(session, "pay", `{"amount": 1}`, history...)) },
		"ten in turn": func(r *replica, session string) {
			messages := history
			for i := range 10 {
				request := call(session, "pay", fmt.Sprintf(`{"amount": %d}`, i), messages...)
				r.want(allow, request)
				messages = append(messages, &v1.Message{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{request.Proposal}}, &v1.Message{Role: v1.Role_ROLE_TOOL, Text: "Paid."})
			}
		},
		"ten in a batch": func(r *replica, session string) {
			request := &v1.EvaluateBatchRequest{History: call(session, "", "", history...).History}
			for i := range 10 {
				request.Proposals = append(request.Proposals, pay("", i).Proposal)
			}
			for _, d := range must(r.EvaluateBatch(r.ctx, request)).Decisions {
				if d.Verdict != allow {
					b.Errorf("got %v", d)
				}
			}
		},
		"eight at once": func(r *replica, session string) {
			var calls sync.WaitGroup
			for i := range 8 {
				calls.Go(func() { r.want(allow, call(session, "pay", fmt.Sprintf(`{"amount": %d}`, i), history...)) })
			}
			calls.Wait()
		},
	}
	for name, run := range runs {
		b.Run(name, func(b *testing.B) {
			p := &provider{}
			r := start(b, pgtest.URL(b), func(c *server.Config) {
				c.Judge = judge.New(judge.Source{Model: judgetest.Model(p.answer), ContextTokens: 128000}, judge.Config{})
				c.JudgeConcurrency = judge.DefaultConcurrency
			})
			apply(policy, r)
			sessions := 0
			for b.Loop() {
				sessions++
				p.cache = map[string]bool{}
				run(r, fmt.Sprint(sessions))
			}
			b.ReportMetric(float64(p.requests)/float64(sessions), "requests/op")
			b.ReportMetric(float64(p.tokens)/float64(sessions), "tokens/op")
			b.ReportMetric(float64(p.cached)/float64(sessions), "cached/op")
		})
	}
}
