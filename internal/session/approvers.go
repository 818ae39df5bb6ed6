package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// These refuse an answer to an approval that has quorums.
var (
	ErrNotEligible = errors.New("you cannot answer this approval")
	ErrHasAnswered = errors.New("you have approved this already, and it awaits others")
)

// An Approver is who a key names. Person is empty if it names nobody.
type Approver struct {
	Person string
	Groups []string
}

func isIn(q *v1.Quorum, groups []string) bool {
	return slices.ContainsFunc(q.Groups, func(group string) bool { return slices.Contains(groups, group) })
}

// Check says why they may not answer a pending approval. Names are compared in any letter case, as mail addresses are.
func (by Approver) Check(stored *storagev1.Approval) error {
	switch a := stored.Approval; {
	case a.Quorums == nil:
		return nil
	case by.Person == "":
		return fmt.Errorf("%w: it needs named people, and this key names nobody", ErrNotEligible)
	case strings.EqualFold(by.Person, stored.PrincipalId), strings.EqualFold(by.Person, stored.Requester):
		return fmt.Errorf("%w: the call is your own", ErrNotEligible)
	case slices.ContainsFunc(a.Answers, func(answer *v1.Answer) bool { return strings.EqualFold(answer.Person, by.Person) }):
		return ErrHasAnswered
	case !slices.ContainsFunc(a.Quorums, func(q *v1.Quorum) bool { return isIn(q, by.Groups) }):
		return fmt.Errorf("%w: you are in none of its groups", ErrNotEligible)
	}
	return nil
}

// Meet gives each quorum its people, and reports whether all are full. An answer counts for one quorum, and moves to
// another of its person's groups if that makes room. So the order of the answers does not matter.
func Meet(quorums []*v1.Quorum, answers []*v1.Answer) bool {
	seated := make([][]*v1.Answer, len(quorums))
	var seat func(answer *v1.Answer, tried []bool) bool
	seat = func(answer *v1.Answer, tried []bool) bool {
		for i, q := range quorums {
			if tried[i] || !isIn(q, answer.Groups) {
				continue
			}
			tried[i] = true
			if len(seated[i]) < int(q.Count) {
				seated[i] = append(seated[i], answer)
				return true
			}
			for place, other := range seated[i] {
				if seat(other, tried) {
					seated[i][place] = answer
					return true
				}
			}
		}
		return false
	}
	for _, answer := range answers {
		seat(answer, make([]bool, len(quorums)))
	}
	areFull := true
	for i, q := range quorums {
		q.People = nil
		for _, answer := range seated[i] {
			q.People = append(q.People, answer.Person)
		}
		areFull = areFull && len(q.People) == int(q.Count)
	}
	return areFull
}

// Awaited describes who must still approve, such as "1 more of finance or audit".
func Awaited(a *v1.Approval) (awaited []string) {
	for _, q := range a.Quorums {
		if missing := int(q.Count) - len(q.People); missing > 0 && len(q.People) > 0 {
			awaited = append(awaited, fmt.Sprintf("%d more of %s", missing, strings.Join(q.Groups, " or ")))
		} else if missing > 0 {
			awaited = append(awaited, fmt.Sprintf("%d of %s", missing, strings.Join(q.Groups, " or ")))
		}
	}
	return awaited
}

// GroupsOf returns all that an approval names, sorted.
func GroupsOf(a *v1.Approval) []string {
	groups := []string{}
	for _, q := range a.Quorums {
		groups = append(groups, q.Groups...)
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// AsksAlike reports whether two quorums need the same people.
func AsksAlike(a, b *v1.Quorum) bool { return a.Count == b.Count && slices.Equal(a.Groups, b.Groups) }

// ApprovedBy returns the named approvers who have agreed so far, in order.
func ApprovedBy(a *v1.Approval) (people []string) {
	for _, answer := range a.Answers {
		people = append(people, answer.Person)
	}
	return people
}
