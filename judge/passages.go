package judge

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/guard"
)

// A fullText is a record's text or a call's arguments, and the places in it that name a value of the proposed call.
type fullText struct {
	text     string
	mentions []guard.Hit
}

// relate notes what each record has to do with the proposed call.
func relate(history []record, proposed call) {
	find := guard.NewPhrases(valuesOf(proposed.arguments())).Finder("", "")
	// What the agent passed to each tool, by the number of its record.
	passedValue := map[int]map[string]bool{}
	for i := range history {
		r := &history[i]
		r.full = []fullText{{r.Text, find.In(r.Text, "")}}
		r.answersAboutCall = passedValue[r.Answers][r.Tool]
		r.aboutCall = r.answersAboutCall || len(r.full[0].mentions) > 0
		for _, c := range r.Calls {
			arguments := c.arguments()
			mentions := find.In(arguments, "")
			r.full = append(r.full, fullText{arguments, mentions})
			r.likeCall = r.likeCall || c.Tool == proposed.Tool
			if len(mentions) == 0 {
				continue
			}
			r.aboutCall = true
			if passedValue[r.Number] == nil {
				passedValue[r.Number] = map[string]bool{}
			}
			passedValue[r.Number][c.Tool] = true
		}
	}
}

// valuesOf returns the values in a call's arguments that say what it acts on: names, IDs, amounts and
// addresses. Of a long text it takes the words that look like those.
func valuesOf(arguments string) (values []string) {
	const longestName, mostValues = 200, 1000
	in := jsontext.NewDecoder(strings.NewReader(arguments))
	for len(values) < mostValues {
		container, count := in.StackIndex(in.StackDepth())
		t, err := in.ReadToken()
		if err != nil {
			break
		}
		if isKey := container == '{' && count%2 == 0; isKey || t.Kind() != '"' && t.Kind() != '0' {
			continue
		}
		text := t.String()
		if len(text) <= longestName && isTelling(text) {
			values = append(values, text)
		}
		for word := range strings.FieldsSeq(text) {
			if len(word) >= 5 && len(word) <= longestName && strings.ContainsAny(word, "0123456789@") && len(values) < mostValues {
				values = append(values, word)
			}
		}
	}
	return values
}

// isTelling is false of what would stand all over any text: a short code, a small number or a plain word.
func isTelling(value string) bool {
	if !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLower(r) }) {
		return false
	}
	return len(value) >= 4 || len(value) == 3 && strings.ContainsFunc(value, unicode.IsDigit)
}

// shorten brings r down to limit, if it can. relate has seen it.
func (r *record) shorten(limit size) {
	const fewestBytes = 64
	longest := slices.MaxFunc(r.full, func(a, b fullText) int { return len(a.text) - len(b.text) })
	// No byte takes less than a third of a token.
	for keep := min(len(longest.text), int(limit/(token/3))); ; keep -= keep / 4 {
		short := r.keeping(max(keep, fewestBytes))
		if short.size > limit && keep > fewestBytes {
			continue
		}
		if short.size < r.size {
			*r = short
		}
		return
	}
}

// keeping returns a copy of r with about n bytes of its text and of each call's arguments.
func (r *record) keeping(n int) record {
	short := *r
	short.Calls, short.shortened = slices.Clone(r.Calls), true
	for i, full := range r.full {
		if len(full.text) <= n {
			continue
		}
		passages, omitted, lostValue := full.passages(n)
		short.lostValue = short.lostValue || lostValue
		if i == 0 {
			short.Text, short.Passages, short.OmittedBytes = "", passages, omitted
		} else {
			short.Calls[i-1] = call{Tool: r.Calls[i-1].Tool, Passages: passages, OmittedBytes: omitted}
		}
	}
	short.render()
	return short
}

// A span is a stretch of a text, in bytes.
type span struct{ start, end int }

// passages keeps about n bytes: what stands around the mentions, the rarest first, and then the start and the end.
func (f fullText) passages(n int) (passages []string, omitted int, lostValue bool) {
	around := min(300, n/4)
	var kept []span
	left := n
	for _, m := range f.rarestFirst() {
		s := span{max(m.Start-around, 0), min(m.End+around, len(f.text))}
		if len(kept) > 0 && kept[len(kept)-1].holds(m) {
			continue
		}
		if left-(s.end-s.start) < n/4 {
			break
		}
		kept = append(kept, s)
		left -= s.end - s.start
	}
	kept = joinSpans(append(kept, span{0, left - left/4}, span{len(f.text) - left/4, len(f.text)}))

	omitted = len(f.text)
	for _, s := range kept {
		passage := f.text[charStart(f.text, s.start):charStart(f.text, s.end)]
		passages = append(passages, passage)
		omitted -= len(passage)
	}
	lostValue = slices.ContainsFunc(f.mentions, func(m guard.Hit) bool {
		return !slices.ContainsFunc(kept, func(s span) bool { return s.holds(m) })
	})
	return passages, omitted, lostValue
}

func (s span) holds(h guard.Hit) bool { return s.start <= h.Start && h.End <= s.end }

// rarestFirst keeps a value that stands everywhere from pushing out one that stands once.
func (f fullText) rarestFirst() []guard.Hit {
	counts := map[string]int{}
	for _, m := range f.mentions {
		counts[f.text[m.Start:m.End]]++
	}
	return slices.SortedFunc(slices.Values(f.mentions), func(a, b guard.Hit) int {
		return cmp.Or(counts[f.text[a.Start:a.End]]-counts[f.text[b.Start:b.End]], a.Start-b.Start)
	})
}

func joinSpans(spans []span) (joined []span) {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && s.start <= joined[last].end {
			joined[last].end = max(joined[last].end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}
