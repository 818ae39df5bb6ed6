package judge

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Bounds on what one answer adds to an audit record.
const (
	maxAnswerChars    = 16000
	maxRationaleChars = 1000
	maxQuoteChars     = 1000
	// maxCitations is above the schema's limit, which not every server enforces.
	maxCitations = 32
)

// An answer is what the model said, before the evidence check.
type answer struct {
	citations       []citation
	needsPermission bool
	rationale       string
	ruling          v1.Ruling
}

type citation struct {
	record int32
	quote  string
	// permission says that the model offers the quote as the permission for the call.
	permission bool
}

var rulings = map[string]v1.Ruling{
	"complies":  v1.Ruling_RULING_COMPLIES,
	"violates":  v1.Ruling_RULING_VIOLATES,
	"uncertain": v1.Ruling_RULING_UNCERTAIN,
}

// wireAnswer mirrors answerSchema. Pointers tell a missing field from a zero one.
type wireAnswer struct {
	Evidence []struct {
		Quote  *string `json:"quote"`
		Record *int32  `json:"record"`
		Shows  string  `json:"shows"`
	} `json:"evidence"`
	NeedsPermission *bool   `json:"needs_permission"`
	Rationale       *string `json:"rationale"`
	Verdict         string  `json:"verdict"`
}

var (
	errEmpty   = &Failure{Cause: "the answer is empty"}
	errNotJSON = &Failure{Cause: "the answer is not JSON"}
	errSchema  = &Failure{Cause: "the answer does not follow the schema"}
)

// parseAnswer accepts one whole JSON object of the schema, bare or in a code fence. It does not
// look for JSON within prose, where an object may be a quotation from the history.
func parseAnswer(text string) (answer, error) {
	text = unfence(strings.TrimSpace(text))
	if text == "" {
		return answer{}, errEmpty
	}
	var w wireAnswer
	if err := json.Unmarshal([]byte(text), &w, json.RejectUnknownMembers(true)); err != nil {
		if _, ok := errors.AsType[*json.SemanticError](err); ok {
			return answer{}, errSchema
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return answer{}, ErrCutOff
		}
		return answer{}, errNotJSON
	}
	ruling, known := rulings[w.Verdict]
	if !known || w.Evidence == nil || len(w.Evidence) > maxCitations || w.NeedsPermission == nil || w.Rationale == nil {
		return answer{}, errSchema
	}
	a := answer{needsPermission: *w.NeedsPermission, rationale: *w.Rationale, ruling: ruling}
	for _, e := range w.Evidence {
		if e.Quote == nil || e.Record == nil || e.Shows != "permission" && e.Shows != "fact" {
			return answer{}, errSchema
		}
		a.citations = append(a.citations, citation{record: *e.Record, quote: *e.Quote, permission: e.Shows == "permission"})
	}
	return a, nil
}

// unfence returns the inside of a Markdown code fence that is the whole text.
func unfence(text string) string {
	inside, opened := strings.CutPrefix(text, "```")
	inside, closed := strings.CutSuffix(inside, "```")
	if !opened || !closed {
		return text
	}
	if len(inside) >= 4 && strings.EqualFold(inside[:4], "json") {
		inside = inside[4:]
	}
	return strings.TrimSpace(inside)
}
