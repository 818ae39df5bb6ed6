package replay

import (
	"cmp"
	"maps"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
)

// A Summary counts decisions, in memory that does not grow with their number.
type Summary struct {
	// Touched counts the transcripts with a call that was not allowed.
	Transcripts, Touched int
	Verdicts             map[v1.Verdict]int

	calls, lastTouched int
	causes             map[Cause]*Tally
}

// A Cause is a kind of finding.
type Cause struct {
	// Constraint is empty for a built-in check.
	Constraint, Code string
	Test             bool
}

// A Tally counts the calls and transcripts with one cause.
type Tally struct {
	Cause
	Calls, Transcripts int

	lastCall, lastTranscript int
}

// Begin starts the next transcript.
func (s *Summary) Begin() {
	s.Transcripts++
	if s.causes == nil {
		s.Verdicts, s.causes = map[v1.Verdict]int{}, map[Cause]*Tally{}
	}
}

// Add counts a decision of the current transcript.
func (s *Summary) Add(r *v1.EvaluateResponse) {
	s.calls++
	s.Verdicts[r.Verdict]++
	if r.Verdict != v1.Verdict_VERDICT_ALLOW && s.lastTouched != s.Transcripts {
		s.Touched, s.lastTouched = s.Touched+1, s.Transcripts
	}
	for _, f := range r.Findings {
		cause := Cause{f.ConstraintId, engine.CodeName(f.Code), f.Test}
		t := cmp.Or(s.causes[cause], &Tally{Cause: cause})
		s.causes[cause] = t
		if t.lastCall != s.calls {
			t.Calls, t.lastCall = t.Calls+1, s.calls
		}
		if t.lastTranscript != s.Transcripts {
			t.Transcripts, t.lastTranscript = t.Transcripts+1, s.Transcripts
		}
	}
}

// Calls returns the number of decisions.
func (s *Summary) Calls() int { return s.calls }

// Tallies returns the causes, the most frequent first.
func (s *Summary) Tallies() []*Tally {
	return slices.SortedFunc(maps.Values(s.causes), func(a, b *Tally) int {
		return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Constraint, b.Constraint), cmp.Compare(a.Code, b.Code))
	})
}
