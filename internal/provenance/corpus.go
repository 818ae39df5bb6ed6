package provenance

import (
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/interlock-pdp/interlock/internal/textform"
)

// Each corpus has one part of every piece.
const (
	// said has the user's and the system's words, folded.
	said = iota
	// vouched has the trusted fields of results, folded. They count only if the result is ok.
	vouched
	// outside has what outsiders may have written, loosened.
	outside
	// passed has the arguments of calls, loosened.
	passed
	// spoken has the agent's own words, loosened.
	spoken
	kindsOfCorpus
)

// A corpus is texts end to end, each closed by a separator.
type corpus struct {
	text strings.Builder
	// owners has the piece of each text, and ends the place after it.
	owners, ends []int
	// read counts the pieces that it covers.
	read     int
	searches int
	sieve    sieve
}

func (c *corpus) bytes() int { return c.text.Cap() + 16*cap(c.owners) + c.sieve.bytes() }

// find yields each piece that has a value in one corpus. The pointer is valid until another text is met.
func (x *Index) find(s *Search, in int, value string) iter.Seq[*piece] {
	return func(yield func(*piece) bool) {
		x.place()
		if x.corpora[in] == nil {
			x.corpora[in] = &corpus{}
		}
		c := x.corpora[in]
		for ; c.read < len(x.list); c.read++ {
			if text := x.partOf(c.read, in); text != "" {
				c.text.WriteString(text)
				c.owners, c.ends = append(c.owners, c.read), append(c.ends, c.text.Len())
			}
		}
		owners := c.holders(s, value)
		if in == outside {
			owners = slices.Concat(owners, x.names[value])
		}
		for _, n := range owners {
			if !yield(&x.list[n]) {
				return
			}
		}
	}
}

// partOf returns what a piece adds to one corpus.
func (x *Index) partOf(n, in int) string {
	switch p := &x.list[n]; {
	case in == said && p.kind == userWords:
		return textform.Fold(p.text) + separator
	case in == vouched && p.kind == result:
		return trustedText(x.declaration(p.tool), p.text)
	case in == passed && (p.kind == historyCall || p.kind == allowedCall):
		var text looseText
		eachText(parseFields(p.text), text.add)
		return text.String()
	case in == spoken && p.kind == agentWords:
		return whollyOutside(p.text).text
	case in == outside:
		text := x.outsideTextOf(p)
		for _, name := range text.names {
			if x.names == nil {
				x.names = map[string][]int{}
			}
			x.names[name] = append(x.names[name], n)
		}
		return text.text
	}
	return ""
}

// A sieve costs as much as many searches, so it is made only for a corpus that has had a few, and is large.
const (
	searchesBeforeSieve = 4
	bytesBeforeSieve    = 4 * blockBytes
)

// holders returns the pieces in whose texts a value stands.
func (c *corpus) holders(s *Search, value string) (owners []int) {
	text := c.text.String()
	if text == "" {
		return nil
	}
	stretches := []stretch{{0, len(text)}}
	if c.searches++; c.searches > searchesBeforeSieve && len(text) > bytesBeforeSieve {
		c.sieve.extend(text)
		stretches = c.sieve.sift(s, value)
	}
	from := 0
	for _, st := range stretches {
		for at := s.next(value, text, max(from, st.start), st.end); at >= 0; at = s.next(value, text, from, st.end) {
			i := sort.SearchInts(c.ends, at+1)
			owners, from = append(owners, c.owners[i]), c.ends[i]
		}
	}
	return owners
}
