package provenance

import (
	"errors"
	"iter"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
)

// The reasons why a question that needs a session's memory has no answer.
var (
	// ErrNotRecalled means that the caller must fetch it, and ask again.
	ErrNotRecalled = errors.New("what the session has shown is not at hand")
	ErrForgotten   = errors.New("the session or its task has read more than the server remembers, or part of it was erased")
)

// A Memory returns the index of a member, once that has all that the member has shown. Otherwise it returns one of the errors above.
type Memory func(*session.Member) (*Index, error)

// A taskView is an index's task, for one decision.
type taskView struct {
	// Task is nil if the index knows only its history.
	*session.Task
	memory Memory
	// recalled has every member, the index's own first, once a question has needed them.
	recalled []member
}

// A member is one session of the task. Its Member is nil if the index knows only its history.
type member struct {
	*session.Member
	*Index
}

// Situate says which task the index's session is in, until the next call.
func (x *Index) Situate(t *session.Task, memory Memory) {
	x.task, x.tainted = taskView{Task: t, memory: memory}, false
}

// IsChild reports whether an agent may have written the history's user and system messages.
func (x *Index) IsChild() bool { return x.task.Task != nil && x.task.Self.Parent != nil }

func (x *Index) self() member {
	if x.task.Task == nil {
		return member{Index: x}
	}
	return member{x.task.Self, x}
}

func (x *Index) hasOthers() bool {
	return x.task.Task != nil && (len(x.task.Members) > 1 || x.task.Erased)
}

// members returns each with all that it has shown, the index's own first.
func (x *Index) members() (all []member, err error) {
	t := &x.task
	if t.Task == nil {
		return []member{x.self()}, nil
	}
	if t.recalled != nil {
		return t.recalled, nil
	}
	all = append(make([]member, 0, len(t.Members)), x.self())
	for _, m := range t.Members {
		index, missing := t.memory(m) // It goes on after an error, so that one fetch gets them all.
		if missing != nil {
			err = missing
		} else if m != t.Self {
			all = append(all, member{m, index})
		}
	}
	if err != nil {
		return nil, err
	}
	t.recalled = all
	return all, nil
}

// A sighting is a piece of one member in which a value stands.
type sighting struct {
	member
	*piece
	when moment
}

// sightings yields where a value stands in one corpus of some members. A text counts if a live request
// has shown it, or the history at hand has it. A child's answer does not count.
func (x *Index) sightings(s *Search, members []member, in int, value string) iter.Seq[sighting] {
	return func(yield func(sighting) bool) {
		for _, m := range members {
			for p := range m.find(s, in, value) {
				when := p.seen
				switch isNew := when == (moment{}); {
				case isNew && (m.Index != x || p.position == absent):
					continue
				case isNew:
					when = moment{never.micros, p.position}
				}
				if p.kind == result && x.isAnswer(m, p, when) {
					continue
				}
				if !yield(sighting{m, p, when}) {
					return
				}
			}
		}
	}
}

// inHistory returns the sighting's position in the history at hand, or absent.
func (x *Index) inHistory(s sighting) int {
	if s.Index != x {
		return absent
	}
	return s.position
}

// isAnswer reports whether a result is what a child had answered by then. A page that a child repeats later stays a page.
func (x *Index) isAnswer(m member, p *piece, read moment) bool {
	if x.task.Task == nil || !x.task.HasAnswers(m.Member) {
		return false
	}
	if p.answers == nil {
		p.answers = asAnswers(p.text)
	}
	return slices.ContainsFunc(p.answers, func(d session.AnswerDigest) bool {
		at, found := x.task.Answered(m.Member, d)
		return found && at.UnixMicro() < read.micros
	})
}

// IsAnswer reports whether a result that a session has just got is the answer of a child in its task, which may be nil.
func IsAnswer(t *session.Task, result string) bool {
	return t != nil && t.HasAnswers(t.Self) && slices.ContainsFunc(asAnswers(result), func(d session.AnswerDigest) bool {
		_, found := t.Answered(t.Self, d)
		return found
	})
}

// DigestAnswer takes what a child has answered.
func DigestAnswer(text string) session.AnswerDigest {
	return session.DigestAnswer(strings.TrimSpace(text))
}

// Carries reports whether a result would be taken for an answer.
func Carries(result, answer string) bool {
	return slices.Contains(asAnswers(result), DigestAnswer(answer))
}

// asAnswers returns the answers that a result may be: its text, or the one text that it holds as JSON or in a wrapper.
func asAnswers(text string) []session.AnswerDigest {
	digests := []session.AnswerDigest{DigestAnswer(text)}
	value := parseFields(text)
	if object, isObject := value.(map[string]any); isObject && len(object) == 1 {
		value = object[wrappedAt(object)]
	}
	if inner, isText := value.(string); isText && inner != text {
		digests = append(digests, DigestAnswer(inner))
	}
	return digests
}

// people returns the members whose user and system messages are a person's, each with its latest history at hand.
// The index's own is not among them.
func (x *Index) people() (people []member, err error) {
	if !x.hasOthers() {
		return nil, nil
	}
	members, err := x.members()
	for _, m := range members {
		if m.Index != x && m.Parent == nil && m.latest != nil {
			m.Show(m.latest)
			people = append(people, m)
		}
	}
	return people, err
}

// WordsOfOthers returns what the user and the system have written in the task's other sessions.
func (x *Index) WordsOfOthers() (words []*v1.Message, err error) {
	people, err := x.people()
	for _, m := range people {
		for _, message := range m.history.Messages {
			isPerson := message.Role == v1.Role_ROLE_USER || message.Role == v1.Role_ROLE_SYSTEM
			if isPerson && !message.Untrusted && message.Text != "" {
				words = append(words, message)
			}
		}
	}
	return words, err
}
