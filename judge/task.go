package judge

import (
	"context"
	"fmt"
)

// A Task is work for the judge's model other than a ruling, such as drafting a rule.
type Task struct {
	Instructions string
	// Input is shown as one line of JSON, escaped as a history is.
	Input any
	// Schema is the JSON Schema of the answer. Some providers sort its keys, and need all of them required.
	Schema string
}

// A Worker takes on tasks, as a *Judge does.
type Worker interface {
	Do(ctx context.Context, t Task, into any) (Reply, error)
}

// Do decodes the model's answer into a value of the schema's shape. Nothing is cut: a task that
// does not fit the context is an error. An error is a *Failure, and may come with a Reply.
func (j *Judge) Do(ctx context.Context, t Task, into any) (Reply, error) {
	reply, err := j.exchange(ctx, nil, func(s Source) (Request, error) {
		r := Request{System: t.Instructions, User: []Part{{Text: jsonLine(t.Input)}}, Schema: []byte(t.Schema), ContextTokens: s.ContextTokens, AnswerTokens: s.AnswerTokens}
		if need := int(r.promptTokens()) + r.AnswerTokens; need > s.ContextTokens {
			return r, &Failure{Cause: fmt.Sprintf("the request needs about %d tokens, and the judge's context is %d", need, s.ContextTokens)}
		}
		return r, nil
	})
	if err != nil {
		return reply, explain(err)
	}
	return reply, decode(reply.Text, into)
}
