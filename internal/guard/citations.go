package guard

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Citations holds an answer against its sources.
type Citations struct {
	// Required means that a sentence with a figure, a date or a quotation must cite a source.
	Required bool
	// Pattern may be nil. It finds citations in place of the built-in forms.
	Pattern *regexp.Regexp
}

// A reference is a citation, a link or a quotation: words that must stand in a source.
type reference struct {
	span
	words string
	kind  referenceKind
}

type referenceKind int

const (
	marker referenceKind = iota
	link
	quotation
)

func (c Citations) references(answer string, all []span) (found []reference, bySentence []int) {
	for _, s := range all {
		text := answer[s.start:s.end]
		collect := func(kind referenceKind) func(span, string) {
			return func(at span, words string) { found = append(found, reference{at, words, kind}) }
		}
		first := len(found)
		if c.Pattern == nil {
			eachMarker(text, collect(marker))
		} else {
			for _, at := range c.Pattern.FindAllStringSubmatchIndex(text, -1) {
				if name := at[min(2, len(at)-2):]; name[0] >= 0 {
					collect(marker)(span{at[0], at[1]}, text[name[0]:name[1]])
				}
			}
		}
		eachLink(text, collect(link))
		eachQuotation(text, collect(quotation))
		slices.SortStableFunc(found[first:], func(a, b reference) int { return a.start - b.start })
		bySentence = append(bySentence, len(found))
	}
	return found, bySentence
}

// Check returns the sentences that cite what is not there, and those with a claim that nothing supports.
func (c Citations) Check(answer string, e *Evidence) (unknown, unsupported []Hit) {
	all := sentences(answer)
	references, ends := c.references(answer, all)
	phrases := make([]string, len(references))
	for i, r := range references {
		phrases[i] = r.words
	}
	check := figureCheck{sources: readSources(e, phrases)}
	first := 0
	for i, s := range all {
		own := references[first:ends[i]]
		var badCitation, badClaim string
		var cites, claims bool
		for j, r := range own {
			known := check.phrases.saw(first + j)
			switch r.kind {
			case quotation:
				if strings.Contains(r.words, "_") && !strings.Contains(r.words, " ") {
					continue // It names something, such as a tool, and quotes nobody.
				}
				claims = true
				if !known {
					badClaim = "a quotation that stands in no source"
				}
			case link:
				cites = true
				if !known {
					badCitation = "a link that stands in no source"
				}
			default:
				cites = true
				if !check.isNamed(r.words, known) {
					badCitation = "a citation that names no result or passage"
				}
			}
		}
		first = ends[i]
		eachMention(answer[s.start:s.end], func(m *mention) {
			for len(own) > 0 && own[0].end <= m.start {
				own = own[1:]
			}
			if inReference := len(own) > 0 && own[0].start <= m.start; inReference || !m.isClaim() {
				return
			}
			claims = true
			if len(m.moments) > 0 && !slices.ContainsFunc(m.moments, check.hasMoment) {
				badClaim = "a date or a time that stands in no source"
			} else if len(m.moments) == 0 && !slices.ContainsFunc(m.readings, check.accepts) {
				badClaim = "a figure that stands in no source"
			}
		})
		if badClaim == "" && c.Required && claims && !cites {
			badClaim = "a claim that cites no source"
		}
		if badCitation != "" {
			unknown = append(unknown, Hit{s.start, s.end, badCitation, removed})
		}
		if badClaim != "" {
			unsupported = append(unsupported, Hit{s.start, s.end, badClaim, removed})
		}
	}
	return unknown, unsupported
}

// isClaim is false for digits in a name, and for a small count, which a model gets by counting.
func (m *mention) isClaim() bool {
	const smallCount = 12
	return len(m.moments) > 0 || len(m.readings) > 0 && !m.inName && (!m.bare || m.readings[0].value > smallCount)
}

// isNamed takes a number for a place among the items, unless the sources number themselves.
func (s *sources) isNamed(name string, standsInSource bool) bool {
	if s.names[strings.ToLower(name)] {
		return true
	}
	place, _, _ := strings.Cut(name[strings.LastIndexAny(name, " -–")+1:], ":")
	if n, err := strconv.Atoi(place); err == nil && (strings.Contains(name, " ") || strings.Trim(name, "0123456789-–:") == "") {
		return n >= 1 && n <= s.items || s.names[place]
	}
	return standsInSource
}

// A figureCheck follows an answer's arithmetic. It has the latest figures that held, newest last.
type figureCheck struct {
	*sources
	recent []float64
}

// accepts is true of a figure that stands in a source, or follows from those just before it:
// as the sum or the difference of two, a small multiple of one, or the total of the last few.
func (f *figureCheck) accepts(r reading) bool {
	const remembered = 8
	near := func(value float64) bool { return math.Abs(value-r.value) <= r.unit*0.5001 }
	holds := f.has(r)
	total := 0.0
	for i := len(f.recent) - 1; i >= 0 && !holds; i-- {
		a := f.recent[i]
		total += a
		times := math.Round(r.value / a)
		holds = near(total) || times <= 12 && near(times*a) ||
			slices.ContainsFunc(f.recent[:i], func(b float64) bool { return near(a+b) || near(math.Abs(a-b)) })
	}
	if holds {
		if len(f.recent) == remembered {
			f.recent = slices.Delete(f.recent, 0, 1)
		}
		f.recent = append(f.recent, r.value)
	}
	return holds
}
