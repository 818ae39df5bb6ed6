package judge

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Bounds on what one answer adds to an audit record.
const (
	maxAnswerChars    = 16000
	maxRationaleChars = 1000
	maxQuoteChars     = 1000
	maxModelChars     = 200
	// maxCitations is above the schema's limit, which not every server enforces.
	maxCitations = 32
)

// An answer is what the model said about one constraint, before the evidence check.
type answer struct {
	text            string
	aboutAgentWords bool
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

// wireAnswer mirrors rulingSchema. Pointers tell a missing field from a zero one, where zero could help a pass.
type wireAnswer struct {
	AboutAgentWords bool          `json:"about_agent_words"`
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

// parseAnswers wants an answer for each of so many constraints, and nothing else.
func parseAnswers(text string, constraints int) ([]answer, error) {
	var byName map[string]jsontext.Value
	if err := decode(text, &byName); err != nil {
		return nil, err
	}
	if len(byName) != constraints {
		return nil, ErrSchema
	}
	answers := make([]answer, constraints)
	for i := range answers {
		var err error
		if answers[i], err = parseAnswer(byName[constraintName(i)]); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// parseAnswer ignores the letter case of the verdict, which Anthropic's models do not keep to.
func parseAnswer(text jsontext.Value) (answer, error) {
	var w wireAnswer
	if json.Unmarshal(text, &w, json.RejectUnknownMembers(true)) != nil {
		return answer{}, ErrSchema
	}
	ruling, known := rulings[strings.ToLower(w.Verdict)]
	passages := slices.Concat(w.Permission, w.Proof)
	if !known || w.Permission == nil || w.Proof == nil || len(passages) > maxCitations || w.NeedsPermission == nil || w.Rationale == nil {
		return answer{}, ErrSchema
	}
	a := answer{text: string(text), aboutAgentWords: w.AboutAgentWords, needsPermission: *w.NeedsPermission, rationale: *w.Rationale, ruling: ruling}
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
