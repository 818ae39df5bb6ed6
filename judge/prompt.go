package judge

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/interlock-pdp/interlock/internal/question"
)

// templateTokens is room for the headings and for the provider's chat template.
const templateTokens = 256

// A prompt is a request together with what is needed to check its answer.
type prompt struct {
	request     Request
	constraints []constraintCard
	// call and history hold what the model is shown of each record.
	call    record
	history []record
	cuts    []string
	losses  losses
}

// newPrompt lays out q with the parts that change least first, so that a provider's cache holds
// more of it as a conversation grows. It fails if the call and the constraints do not fit whole.
func newPrompt(q question.Question, s Source) (*prompt, error) {
	q = withPlaceholders(q)
	p := &prompt{call: proposalRecord(q), history: historyRecords(q)}
	var constraints strings.Builder
	for i, k := range q.Constraints {
		card, err := newConstraintCard(i, k)
		if err != nil {
			return nil, err
		}
		p.constraints = append(p.constraints, card)
		constraints.WriteString(jsonLine(card))
	}
	now := jsonLine(map[string]string{"now": q.Now.Format("Monday, " + time.RFC3339)})

	room := size(s.ContextTokens-s.AnswerTokens-templateTokens)*token - sizeOf(wording) - p.call.size - sizeOf(now) - sizeOf(constraints.String())
	tool, toolCuts := describeTool(q.Tool, room/2)
	room -= sizeOf(tool)
	if room < gapSize(p.history) {
		return nil, &Failure{Cause: fmt.Sprintf("the call and its constraints do not fit the judge's context of %d tokens", s.ContextTokens)}
	}
	p.losses = trim(p.history, room, p.call.Calls[0])
	p.cuts = slices.Concat(toolCuts, describeCuts(p.history))

	parts := append(historyParts(p.history), Part{Text: afterHistory(tool, p.call.line, now, constraints.String())})
	p.request = Request{
		System: instructions, Examples: examples, User: parts, Schema: answerSchema(len(q.Constraints)),
		ContextTokens: s.ContextTokens, AnswerTokens: s.AnswerTokens,
	}
	return p, nil
}

// record returns nil for a number that no record has.
func (p *prompt) record(number int) *record {
	if number == 0 {
		return &p.call
	}
	i, found := slices.BinarySearchFunc(p.history, number, func(r record, number int) int { return r.Number - number })
	if !found {
		return nil
	}
	return &p.history[i]
}

const historyHeading = "HISTORY\n"

// afterHistory takes whole lines. An example has no time.
func afterHistory(tool, call, now, constraints string) string {
	if now != "" {
		now = "\nTIME\n" + now
	}
	return "\nTOOL\n" + tool + "\nCALL\n" + call + now + "\nCONSTRAINTS\n" + constraints
}

// historyParts has a part for each record that is shown, and one for each run of omitted ones.
//
// Some caches match only where both an earlier request and this one have a mark. So marks go at the
// end of the conversation, at its end before the agent's latest turn, and at a round place that many requests share.
func historyParts(history []record) []Part {
	const roundPlace = 16
	parts := []Part{{Text: historyHeading}}
	var end, beforeTurn int
	for i := 0; i < len(history); i++ {
		r := &history[i]
		if r.Role == roleAgent {
			beforeTurn = end
		}
		line := r.line
		if r.omitted {
			for i+1 < len(history) && history[i+1].omitted {
				i++
			}
			line = gapLine(r.Number, history[i].Number)
		}
		parts = append(parts, Part{Text: line})
		if r.Role != roleAllowed {
			end = len(parts) - 1
		}
	}
	for _, place := range []int{end, beforeTurn, end - end%roundPlace} {
		parts[place].Cache = place > 0
	}
	return parts
}

func gapLine(first, last int) string {
	return fmt.Sprintf(`{"omitted":"records %d to %d"}`+"\n", first, last)
}
