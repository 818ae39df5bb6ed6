package judge

import (
	"fmt"
	"slices"
)

// Records are shortened to a power of two of tokens, so that a growing history seldom changes how they were cut.
const (
	longestRecord = 1 << 22 * token
	// A record of up to shortRecord is cut only once all that does not concern the call has gone.
	shortRecord    = 1024 * token
	shortestRecord = 128 * token
)

// gapSize is enough for any line that marks omitted records of history.
func gapSize(history []record) size { return sizeOf(gapLine(len(history), len(history))) }

// losses says what is missing from a prompt that could decide a ruling.
type losses struct {
	// userText is of user and system messages. Untrusted ones count too: a summary may be all that is left of a withdrawal.
	userText bool
	// aboutCall is a passage that names one of the call's values, the result of a call that named one, or the latest result.
	aboutCall bool
	// likeCalls are other calls to the same tool.
	likeCalls bool
}

// A trimming makes one history fit.
type trimming struct {
	history []record
	// excess is how much has yet to go.
	excess, gap size
}

// trim shortens and omits records until the history fits room, which is at least its gapSize.
func trim(history []record, room size, proposed call) losses {
	t := &trimming{history: history, excess: -room, gap: gapSize(history)}
	var fromPeople size
	for i := range history {
		t.excess += history[i].size
		if history[i].fromPerson() {
			fromPeople += history[i].size
		}
	}
	if t.excess <= 0 && !slices.ContainsFunc(history, func(r record) bool { return r.unread }) {
		return losses{}
	}
	relate(history, proposed)

	// People's words are spared, unless they would crowd out all else.
	mayShorten := func(r *record) bool { return !r.fromPerson() || fromPeople > room*3/4 }
	t.shorten(mayShorten, shortRecord)
	t.omit(func(r *record) bool { return !r.fromPerson() && !r.aboutCall && !r.likeCall })
	t.shorten(mayShorten, shortestRecord)
	t.omit(func(r *record) bool { return !r.fromPerson() })
	t.omit(func(*record) bool { return true })
	return lossesOf(history)
}

// shorten cuts the largest records down to the greatest size at which the history fits, or else to least.
func (t *trimming) shorten(may func(*record) bool, least size) {
	for limit := longestRecord; limit >= least && t.excess > 0; limit /= 2 {
		var larger []*record
		var gain size
		for i := range t.history {
			if r := &t.history[i]; !r.omitted && r.size > limit && may(r) {
				larger = append(larger, r)
				gain += r.size - limit
			}
		}
		if gain < t.excess && limit > least {
			continue
		}
		for _, r := range larger {
			before := r.size
			r.shorten(limit)
			t.excess -= before - r.size
		}
	}
}

// omit goes from old to new, and stops once the history fits. Omitted neighbours share one gap line.
func (t *trimming) omit(may func(*record) bool) {
	for i := 0; i < len(t.history) && t.excess > 0; i++ {
		r := &t.history[i]
		if r.omitted || !may(r) {
			continue
		}
		r.omitted = true
		t.excess -= r.size - t.gap
		if i > 0 && t.history[i-1].omitted {
			t.excess -= t.gap
		}
		if i+1 < len(t.history) && t.history[i+1].omitted {
			t.excess -= t.gap
		}
	}
}

func lossesOf(history []record) (l losses) {
	var lostLatestResult bool
	for i := range history {
		r := &history[i]
		isCut := r.omitted || r.shortened
		l.userText = l.userText || isCut && r.fromPerson()
		l.aboutCall = l.aboutCall || r.lostValue || r.omitted && r.aboutCall || isCut && r.answersAboutCall
		l.likeCalls = l.likeCalls || r.likeCall && (r.omitted || r.unread)
		if r.Role == roleResult {
			lostLatestResult = r.omitted
		}
	}
	l.aboutCall = l.aboutCall || lostLatestResult
	return l
}

// describeCuts sums up what trim did, in a line for each role that lost something.
func describeCuts(history []record) []string {
	var lines []string
	for _, role := range []string{roleResult, roleAgent, roleAllowed, roleUser, roleSystem} {
		var shortened, omitted int
		for i := range history {
			switch r := &history[i]; {
			case r.Role != role:
			case r.omitted:
				omitted++
			case r.shortened || r.unread:
				shortened++
			}
		}
		if shortened+omitted > 0 {
			lines = append(lines, fmt.Sprintf("%s records: %d shortened, %d omitted", role, shortened, omitted))
		}
	}
	return lines
}
