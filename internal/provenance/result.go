package provenance

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/schema"
)

// Result returns a message's text, parsed if it is JSON. The caller must not change it.
func (x *Index) Result(message int) any {
	result, known := x.results[message]
	if !known {
		result = parseResult(x.history.Messages[message].Text)
		if x.results == nil {
			x.results = map[int]any{}
		}
		x.results[message] = result
		x.resultBytes += len(x.history.Messages[message].Text)
	}
	return result
}

// OK reports whether the result in a message is that of a call that ran and succeeded.
func (x *Index) OK(message int) bool {
	failed, known := x.failed[message]
	if !known {
		m := x.history.Messages[message]
		failed = m.IsError || showsFailure(m.Text)
		if x.failed == nil {
			x.failed = map[int]bool{}
		}
		x.failed[message] = failed
	}
	return !failed
}

// ok is OK for a piece.
func (p *piece) ok() bool {
	if p.failed == nil {
		failed := p.isError || showsFailure(p.text)
		p.failed = &failed
	}
	return !*p.failed
}

func showsFailure(result string) bool {
	return mayReportFailure(result) && (reportsFailure(result, maxWrappers) || mayBeFeedback(result) && feedback.Is(parseResult(result)))
}

func mayBeFeedback(result string) bool { return strings.Contains(result, "blocked_by") }

// IsFeedback reports whether a message claims to be Interlock's answer to a blocked call.
func (x *Index) IsFeedback(message int) bool {
	return mayBeFeedback(x.history.Messages[message].Text) && feedback.Is(x.Result(message))
}

func parseResult(text string) any {
	if value, ok := schema.ParseValue(text); ok {
		return value
	}
	return text
}

// parseFields takes a result with a repeated key for plain text. The model reads both values,
// and a parser keeps one.
func parseFields(result string) any {
	if !jsontext.Value(result).IsValid() {
		return result
	}
	return parseResult(result)
}
