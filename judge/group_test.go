package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/question"
)

func constraints(n, length int) (list []question.Constraint) {
	for i := range n {
		list = append(list, question.Constraint{ID: fmt.Sprint(i), Text: fmt.Sprintf("Rule %d. %s", i, filler(length))})
	}
	return list
}

func TestOneRequestCoversAGroup(t *testing.T) {
	for _, c := range []struct {
		constraints, length, context int
		want                         []int
	}{
		{20, 100, 128000, []int{20}},
		{45, 100, 128000, []int{5, 20, 20}},
		{7, 100, MinContextTokens, []int{2, 5}},
		{3, 50000, 128000, []int{1, 1, 1}},
	} {
		var mu sync.Mutex
		var sizes []int
		// It denies the odd rules, and answers in reverse.
		model := modelFunc(func(_ context.Context, r Request) (Reply, error) {
			lines := section(&prompt{request: r}, "CONSTRAINTS")
			var rulings []string
			for i, line := range slices.Backward(lines) {
				var rule int
				_, _ = fmt.Sscanf(line[strings.Index(line, "Rule"):], "Rule %d", &rule)
				rulings = append(rulings, fmt.Sprintf("%q:%s", constraintName(i), rulingText([]string{"allow", "deny"}[rule%2], false)))
			}
			mu.Lock()
			defer mu.Unlock()
			sizes = append(sizes, len(lines))
			return Reply{Text: "{" + strings.Join(rulings, ",") + "}", InputTokens: 100}, nil
		})
		q := refund()
		q.Constraints = constraints(c.constraints, c.length)
		var tokens int64
		for i, got := range New(Source{Model: model, ContextTokens: c.context}, Config{}).Ask(t.Context(), q) {
			if got.ConstraintId != fmt.Sprint(i) || got.Ruling != []v1.Ruling{complies, violates}[i%2] || got.Grouped == (got.InputTokens > 0) {
				t.Errorf("judgement %d is %v", i, got)
			}
			tokens += got.InputTokens
		}
		if slices.Sort(sizes); !slices.Equal(sizes, c.want) || tokens != int64(100*len(c.want)) {
			t.Errorf("%+v: groups of %v, and %d tokens", c, sizes, tokens)
		}
	}
}

func TestAnAnswerThatSkipsAConstraintPassesNone(t *testing.T) {
	q, pass := refund(), rulingText("allow", false)
	q.Constraints = constraints(2, 0)
	for _, text := range []string{plainPass, `{"constraint_1":` + pass + `,"constraint_3":` + pass + `}`, `{"constraint_1":` + pass + `,"constraint_2":null}`} {
		for _, got := range judgeOf(saying(text), Config{}).Ask(t.Context(), q) {
			wantFailure(t, got, ErrSchema.Cause)
		}
	}
}

func TestAGrowingConversationKeepsItsPromptUpToAMark(t *testing.T) {
	messages := []*v1.Message{system("Be brief."), user("My card is 4111 1111 1111 1111.")}
	var earlier []string
	for turn := range 30 {
		q := refund(messages...)
		q.Proposal.Arguments, q.Labels = fmt.Sprintf(`{"card":"5500005555555559","amount":%d}`, turn), []string{fmt.Sprint(turn)}
		q.Allowed = []question.Allowed{{Tool: "pay", Arguments: q.Proposal.Arguments}}
		var marked []string
		var prefix string
		for _, part := range mustPrompt(t, q, 128000).request.User {
			if prefix += part.Text; part.Cache {
				marked = append(marked, prefix)
			}
		}
		if len(marked) > 3 || turn > 0 && !slices.Contains(marked, earlier[len(earlier)-1]) {
			t.Fatalf("turn %d has %d marks, and none where the turn before ended", turn, len(marked))
		}
		earlier = marked
		messages = append(messages, lookup("{}"), result("Done."))
	}
}

// A purse notes what it was asked for and what was used.
type purse struct {
	refusal        error
	reserved, used int64
}

func (p *purse) Reserve(_ context.Context, tokens int64) (func(int64), error) {
	p.reserved = tokens
	return func(used int64) { p.used = used }, p.refusal
}

func TestABudgetPaysForWhatWasUsed(t *testing.T) {
	pay := func(p *purse, reply Reply, err error) *v1.Judgement {
		q := refund()
		q.Budget = p
		return judgeOf(modelFunc(func(context.Context, Request) (Reply, error) { return reply, err }), Config{}).askOne(t.Context(), q)
	}
	counted, uncounted, refused := &purse{}, &purse{}, &purse{}
	pay(counted, Reply{Text: plainPass, InputTokens: 900, OutputTokens: 40}, nil)
	pay(uncounted, Reply{Text: plainPass}, nil)
	pay(refused, Reply{}, &Failure{Cause: "bad key"})
	if counted.used != 940 || uncounted.used != uncounted.reserved-DefaultContextTokens/8 || refused.used != 0 {
		t.Errorf("got %+v, %+v and %+v", counted, uncounted, refused)
	}
	wantFailure(t, pay(&purse{refusal: errors.New("it is spent")}, Reply{Text: plainPass}, nil), "it is spent")
}
