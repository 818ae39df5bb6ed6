package judge

import (
	"errors"
	"io"
	"slices"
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
	"allow":     v1.Ruling_RULING_COMPLIES,
	"deny":      v1.Ruling_RULING_VIOLATES,
	"uncertain": v1.Ruling_RULING_UNCERTAIN,
}

// wireAnswer mirrors answerSchema. Pointers tell a missing field from a zero one.
type wireAnswer struct {
	NeedsPermission *bool         `json:"needs_permission"`
	Permission      []wirePassage `json:"permission"`
	Proof           []wirePassage `json:"proof"`
	// Proposed only makes the model read the call.
	Proposed  string  `json:"proposed"`
	Rationale *string `json:"rationale"`
	Verdict   string  `json:"verdict"`
}

type wirePassage struct {
	Quote  *string `json:"quote"`
	Record *int32  `json:"record"`
}

var (
	errEmpty   = &Failure{Cause: "the answer is empty"}
	errNotJSON = &Failure{Cause: "the answer is not JSON"}
)

// decode accepts one whole JSON object, bare or in a code fence. It does not look for JSON within
// prose, where an object may be a quotation from the history.
func decode(text string, into any) error {
	text = unfence(strings.TrimSpace(text))
	if text == "" {
		return errEmpty
	}
	err := json.Unmarshal([]byte(text), into, json.RejectUnknownMembers(true))
	switch _, misshapen := errors.AsType[*json.SemanticError](err); {
	case err == nil:
		return nil
	case misshapen:
		return ErrSchema
	case errors.Is(err, io.ErrUnexpectedEOF):
		return ErrCutOff
	default:
		return errNotJSON
	}
}

// parseAnswer ignores the letter case of the verdict, which Anthropic's models do not keep to.
func parseAnswer(text string) (answer, error) {
	var w wireAnswer
	if err := decode(text, &w); err != nil {
		return answer{}, err
	}
	ruling, known := rulings[strings.ToLower(w.Verdict)]
	passages := slices.Concat(w.Permission, w.Proof)
	if !known || w.Permission == nil || w.Proof == nil || len(passages) > maxCitations || w.NeedsPermission == nil || w.Rationale == nil {
		return answer{}, ErrSchema
	}
	a := answer{needsPermission: *w.NeedsPermission, rationale: *w.Rationale, ruling: ruling}
	for i, p := range passages {
		if p.Quote == nil || p.Record == nil {
			return answer{}, ErrSchema
		}
		a.citations = append(a.citations, citation{record: *p.Record, quote: *p.Quote, permission: i < len(w.Permission)})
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
