package judge

import (
	"fmt"
	"slices"
)

// minKeptBytes is what shortening leaves of a text at the least.
const minKeptBytes = 400

// trimSteps says what gives way first. Each step goes from old to new and stops once the history fits.
var trimSteps = []struct {
	omit  bool
	roles []string
}{
	{roles: []string{roleResult}},
	{roles: []string{roleAgent}},
	{roles: []string{roleResult, roleAgent}, omit: true},
	{roles: []string{roleUser, roleSystem}},
	{roles: []string{roleUser, roleSystem}, omit: true},
}

// gapSize is enough for any line that marks omitted records of history.
func gapSize(history []record) size { return sizeOf(gapLine(len(history), len(history))) }

// trim shortens and omits records until the history fits room, which is at least its gapSize.
func trim(history []record, room size) {
	excess, gap := -room, gapSize(history)
	for i := range history {
		excess += history[i].size
	}
	for _, step := range trimSteps {
		for i := 0; i < len(history) && excess > 0; i++ {
			switch {
			case !slices.Contains(step.roles, history[i].Role):
			case step.omit:
				excess -= omit(history, i, gap)
			default:
				excess -= shorten(&history[i], excess)
			}
		}
	}
}

// omit leaves a record out and returns the room gained. Omitted neighbours share one gap line.
func omit(history []record, i int, gap size) size {
	history[i].omitted = true
	gained := history[i].size - gap
	if i > 0 && history[i-1].omitted {
		gained += gap
	}
	if i+1 < len(history) && history[i+1].omitted {
		gained += gap
	}
	return gained
}

// shorten cuts r by about as much as is wanted, if it can, and returns the room gained.
func shorten(r *record, wanted size) size {
	longest := len(r.Text)
	for _, c := range r.Calls {
		longest = max(longest, len(c.Arguments)+len(c.ArgumentsText))
	}
	if longest <= minKeptBytes {
		return 0
	}
	for keep := int(size(longest) * max(r.size-wanted, 0) / r.size); ; keep -= keep / 8 {
		short := r.keeping(max(keep, minKeptBytes))
		gained := r.size - short.size
		if gained < wanted && keep > minKeptBytes {
			continue
		}
		if gained <= 0 {
			return 0
		}
		*r = short
		return gained
	}
}

// keeping returns a copy of r with about n bytes of its text and of each call's arguments.
func (r *record) keeping(n int) record {
	short := *r
	if len(r.Text) > n {
		head, tail := charStart(r.Text, n-n/4), charStart(r.Text, len(r.Text)-n/4)
		short.Text, short.OmittedBytes, short.TextEnd = r.Text[:head], tail-head, r.Text[tail:]
	}
	short.Calls = slices.Clone(r.Calls)
	for i, c := range r.Calls {
		if arguments := c.arguments(); len(arguments) > n {
			head := charStart(arguments, n)
			short.Calls[i] = call{Tool: c.Tool, ArgumentsText: arguments[:head], OmittedBytes: len(arguments) - head}
		}
	}
	short.shortened = true
	short.render()
	return short
}

// losses sums up what trim did, in a line for each role that lost something.
func losses(history []record) []string {
	var lines []string
	for _, role := range []string{roleResult, roleAgent, roleUser, roleSystem} {
		var shortened, omitted int
		for i := range history {
			switch r := &history[i]; {
			case r.Role != role:
			case r.omitted:
				omitted++
			case r.shortened:
				shortened++
			}
		}
		if shortened+omitted > 0 {
			lines = append(lines, fmt.Sprintf("%s records: %d shortened, %d omitted", role, shortened, omitted))
		}
	}
	return lines
}

// lostUserText counts untrusted messages too: a summary may be all that is left of a withdrawal.
func lostUserText(history []record) bool {
	return slices.ContainsFunc(history, func(r record) bool { return r.fromPerson() && (r.shortened || r.omitted) })
}
