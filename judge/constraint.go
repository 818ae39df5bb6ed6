package judge

import (
	"strings"

	"github.com/interlock-pdp/interlock/internal/question"
)

// MaxGroup is the most constraints that one request covers.
const MaxGroup = 20

// rulingTokens is the room that one ruling needs in an answer.
const rulingTokens = 200

// A constraintCard is a constraint as the model sees it.
type constraintCard struct {
	Name        string           `json:"name"`
	Text        string           `json:"constraint"`
	Permissions []permissionCard `json:"permission_from,omitempty"`

	intent bool
}

// A permissionCard is a field of a result that can show a permission.
type permissionCard struct {
	Record int    `json:"record"`
	Field  string `json:"field"`
	Value  string `json:"value"`
}

func newConstraintCard(index int, k question.Constraint) (constraintCard, error) {
	card := constraintCard{Name: constraintName(index), Text: k.Text, intent: k.Intent}
	if k.Intent {
		card.Text = intentConstraint
	}
	if strings.TrimSpace(card.Text) == "" {
		return card, &Failure{Cause: "the constraint has no text for the judge"}
	}
	for _, p := range k.Permissions {
		card.Permissions = append(card.Permissions, permissionCard{Record: p.Message + 1, Field: p.Field, Value: p.Value})
	}
	return card, nil
}

// group divides constraints among requests, in order. A group's texts leave three quarters of the context.
func group(constraints []question.Constraint, most, contextTokens int) (groups [][]question.Constraint) {
	room := size(contextTokens/4) * token
	var used size
	for _, k := range constraints {
		used += sizeOf(k.Text)
		if len(groups) == 0 || len(groups[len(groups)-1]) >= most || used > room {
			groups = append(groups, nil)
			used = sizeOf(k.Text)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], k)
	}
	return groups
}
