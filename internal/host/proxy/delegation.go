package proxy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
)

// Most frameworks give a sub-agent its parent's words in the user's role, and nothing in the request says so. But
// those words were an argument of a call that the proxy has allowed, and that has no result yet.

const (
	// A text of fewer bytes or words may stand in a user's message by chance. Only the start of a long one is kept.
	shortestDelegated, fewestDelegatedWords, longestDelegated = 16, 3, 200
	mostDelegations, mostDelegatedTexts                       = 1024, 8
	// delegationLasts bounds the wait for a call that is never answered, such as one that only gives an answer its form.
	delegationLasts = 30 * time.Minute
	// deepestChild is well within the levels that a task may have.
	deepestChild = 8
)

// A delegation is a running call whose arguments may be a sub-agent's orders.
type delegation struct {
	auditID, session string
	// owner is a digest of its caller's credential and principal.
	owner digest.Sum
	texts []string
	made  time.Time
}

// delegations are by audit ID.
type delegations = lru.Cache[string, *delegation]

func newDelegations() *delegations {
	cache, _ := lru.New[string, *delegation](mostDelegations) // Its size is positive.
	return cache
}

func (c caller) owner() digest.Sum { return digest.Of(string(c.credential[:]), c.verified.ID) }

// noteDelegations passes over the user's own words, which are the user's in a sub-agent too.
func (x *exchange) noteDelegations(a *attempt) {
	isUsers := func(text string) bool {
		return x.options.Parent.ID == "" && slices.ContainsFunc(x.history, func(m *v1.Message) bool {
			return m.Role == v1.Role_ROLE_USER && !m.Untrusted && strings.Contains(m.Text, text)
		})
	}
	for _, c := range a.allowed() {
		var arguments any
		_ = json.Unmarshal([]byte(c.Proposal.Arguments), &arguments) // Those that are no JSON hold no text.
		texts := sentencesIn(arguments)
		slices.SortFunc(texts, func(a, b string) int { return len(b) - len(a) })
		texts = slices.DeleteFunc(texts[:min(len(texts), mostDelegatedTexts)], isUsers)
		for i, text := range texts {
			texts[i] = strings.Clone(text[:min(len(text), longestDelegated)])
		}
		if id := c.decision.AuditId; len(texts) > 0 {
			x.delegations.Add(id, &delegation{auditID: id, session: x.session.ID(), owner: x.caller.owner(), texts: texts, made: time.Now()})
		}
	}
}

func sentencesIn(value any) (texts []string) {
	switch v := value.(type) {
	case string:
		if v = strings.TrimSpace(v); len(v) >= shortestDelegated && (strings.Count(v, " ")+1 >= fewestDelegatedWords || len(v) > 2*len([]rune(v))) {
			return []string{v}
		}
	case []any:
		for _, item := range v {
			texts = append(texts, sentencesIn(item)...)
		}
	case map[string]any:
		for _, member := range v {
			texts = append(texts, sentencesIn(member)...)
		}
	}
	return texts
}

// delegationOf returns the latest whose text stands in the conversation before the model's first turn, or nil.
func (x *exchange) delegationOf() *delegation {
	if x.delegations.Len() == 0 {
		return nil
	}
	opening := x.conversation.messages
	if turns := x.conversation.answered(); len(turns) > 0 {
		opening = opening[:turns[0].message]
	}
	owner := x.caller.owner()
	for _, d := range slices.Backward(x.delegations.Values()) {
		holds := func(m *v1.Message) bool {
			return m.Role == v1.Role_ROLE_USER && slices.ContainsFunc(d.texts, func(text string) bool { return strings.Contains(m.Text, text) })
		}
		switch {
		case time.Since(d.made) > delegationLasts:
			x.delegations.Remove(d.auditID)
		case d.owner == owner && (d.session != x.options.ID || x.isFresh()) && slices.ContainsFunc(opening, holds):
			return d
		}
	}
	return nil
}

// startChildOf gives a retry of the sub-agent's first request the same session.
func (x *exchange) startChildOf(d *delegation) {
	if strings.Count(d.session, "/") >= deepestChild {
		x.isDelegated = true
		return
	}
	name := fmt.Sprintf("%.5x", digest.Of(d.auditID, string(x.conversation.sum[:])))
	x.options.ID, x.options.Parent, x.options.TaskID = childID(d.session, name), x.nameOf(d.session), ""
}
