package mcp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// taskID returns "" unless a result stands for one that is to be fetched later.
func taskID(result object) string {
	return cmp.Or(result.Child("task").Text("taskId"), result.Text("taskId"))
}

// polled takes the server's response about tasks.
func (g *Gateway) polled(ctx context.Context, r *request, m message) value {
	in, err := r.join()
	if err != nil {
		return failure(r.id, internalError, err.Error())
	}
	r.conversation = in
	c, status := in.task(r.params.Text("taskId")), m.Child("result")
	isResult := r.method == "tasks/result"
	holdsResult := status.Get("result") != nil || status.Get("error") != nil
	switch {
	case isResult && c != nil:
		return g.finished(ctx, r, c, m.Object, m.line)
	case m.Get("error") != nil && isCode(m.Child("error"), methodNotFound):
		return m.line
	case m.Get("error") != nil:
		return g.passOther(ctx, m, r.join, r.method, errorText(m.Get("error")))
	case isResult, holdsResult && c == nil:
		return failure(r.id, invalidParams, "the task's result was withheld: the gateway did not see it start in this session")
	}
	if err := g.note(ctx, in, otherText, r.method, interimText(status.Without("result").Without("error"))); err != nil {
		return failure(r.id, internalError, err.Error())
	}
	if holdsResult {
		return m.withResult(g.finished(ctx, r, c, status, m.Get("result")))
	}
	return m.line
}

// bookkeeping has the members of a task, or of a paused call, that are not for the model.
var bookkeeping = []string{
	"resultType", "requestState", "taskId", "status", "createdAt", "lastUpdatedAt", "ttl", "ttlMs", "pollInterval", "pollIntervalMs", "nextCursor", "isError",
}

// interimText returns what the model may read of a call that has not finished: a task's status
// message, a request for sampling, and whatever the gateway does not know.
func interimText(result object) string {
	var texts []string
	for _, m := range result {
		switch m.Name {
		case "task":
			texts = append(texts, statusTexts(m.Value)...)
		case "tasks":
			for _, task := range result.List("tasks") {
				texts = append(texts, statusTexts(task)...)
			}
		default:
			texts = append(texts, memberTexts(m)...)
		}
	}
	return strings.Join(texts, "\n")
}

func statusTexts(task value) (texts []string) {
	for _, m := range rawjson.Parse(task) {
		texts = append(texts, memberTexts(m)...)
	}
	return texts
}

func memberTexts(m rawjson.Member) (texts []string) {
	switch {
	case slices.Contains(bookkeeping, m.Name), slices.Contains([]string{"null", `""`, "[]"}, string(m.Value)):
	case m.Name == "_meta":
		if said := rawjson.Parse(m.Value).Get(metaPrefix + "model-immediate-response"); said != nil {
			texts = append(texts, string(said))
		}
	case m.Name == "inputRequests":
		for _, input := range rawjson.Parse(m.Value) {
			if asks := rawjson.Parse(input.Value); asks.Ambiguous("method") != "" || !slices.Contains(notForTheModel, asks.Text("method")) {
				texts = append(texts, string(input.Value))
			}
		}
	default:
		texts = append(texts, string(m.Value))
	}
	return texts
}
