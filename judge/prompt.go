package judge

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// The answer gets an eighth of the context, within these bounds. Hidden reasoning counts too.
	minAnswerTokens, maxAnswerTokens = 512, 8192
	// templateTokens is room for the headings and for the provider's chat template.
	templateTokens = 256
	// A constraint is charged in steps of this size, so that the constraints on one call mostly
	// get the same history, which the provider can then cache.
	constraintStep = 256 * token
)

// A prompt is a request together with what is needed to check its answer.
type prompt struct {
	request Request
	// records is indexed by record number, and holds what the model is shown of each.
	records []record
	cuts    []string
	// lostUserText says that some of a user or system message is missing.
	lostUserText bool
	intent       bool
}

// newPrompt lays out q with the parts that change least first. It fails if the call and the
// constraint do not fit whole.
func newPrompt(q Question, contextTokens int) (*prompt, error) {
	constraint, err := constraintLine(q)
	if err != nil {
		return nil, err
	}
	p := &prompt{records: newRecords(q), intent: q.Constraint.GetIntent()}
	call, history := p.records[0].line, p.records[1:]
	now := jsonLine(map[string]string{"now": q.Now.Format("Monday, " + time.RFC3339)})

	answerTokens := answerRoom(contextTokens)
	room := size(contextTokens-answerTokens-templateTokens)*token - sizeOf(wording) -
		sizeOf(call) - sizeOf(now) - (sizeOf(constraint)/constraintStep+1)*constraintStep
	tool, cuts := describeTool(q.Tool, room/2)
	room -= sizeOf(tool)
	if room < gapSize(history) {
		return nil, &Failure{Cause: fmt.Sprintf("the call and the constraint do not fit the judge's context of %d tokens", contextTokens)}
	}
	trim(history, room)
	p.cuts, p.lostUserText = slices.Concat(cuts, losses(history)), lostUserText(history)

	var user strings.Builder
	writeHistory(&user, history)
	p.request = Request{
		System: instructions, Examples: examples, User: layOut(user.String(), tool, call, now, constraint), Schema: []byte(answerSchema),
		ContextTokens: contextTokens, AnswerTokens: answerTokens,
	}
	return p, nil
}

// layOut takes whole lines. An example has no time.
func layOut(history, tool, call, now, constraint string) string {
	if now != "" {
		now = "\nTIME\n" + now
	}
	return "HISTORY\n" + history + "\nTOOL\n" + tool + "\nCALL\n" + call + now + "\nCONSTRAINT\n" + constraint
}

func answerRoom(contextTokens int) int {
	return min(max(contextTokens/8, minAnswerTokens), maxAnswerTokens)
}

func constraintLine(q Question) (string, error) {
	text := q.Constraint.GetJudge()
	if q.Constraint.GetIntent() {
		text = intentConstraint
	}
	if strings.TrimSpace(text) == "" {
		return "", &Failure{Cause: "the constraint has no text for the judge"}
	}
	return jsonLine(map[string]string{"constraint": text}), nil
}

// writeHistory writes a line for each record that is shown, and one for each run of omitted ones.
func writeHistory(w *strings.Builder, history []record) {
	for i := 0; i < len(history); i++ {
		if !history[i].omitted {
			w.WriteString(history[i].line)
			continue
		}
		first := i
		for i+1 < len(history) && history[i+1].omitted {
			i++
		}
		w.WriteString(gapLine(history[first].Number, history[i].Number))
	}
}

func gapLine(first, last int) string {
	return fmt.Sprintf(`{"omitted":"records %d to %d"}`+"\n", first, last)
}
