package provenance

import (
	"iter"
	"sort"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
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
	// prose is outside, less each short field of a record as a whole.
	prose
	// fields has the short fields of records, folded. Each has a separator before it too, so that it can be sought whole.
	fields
	// identifiers is fields, less those that a record's sender composes, such as its title and its people.
	identifiers
	// entries is fields for the names and addresses in directories.
	entries
	// written has the senders of messages and their own words, folded.
	written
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
	// names has the pieces with each long name among their keys. It counts only as a whole, or else
	// next_meeting_time would plant "Meeting".
	names map[string][]int
}

func (c *corpus) bytes() int {
	const perName = 128
	return c.text.Cap() + 16*cap(c.owners) + c.sieve.bytes() + perName*len(c.names)
}

// find yields each piece that has a value in one corpus. The pointer is valid until another text is met.
func (x *Index) find(s *Search, in int, value string) iter.Seq[*piece] {
	return func(yield func(*piece) bool) {
		c := x.corpus(in)
		for _, n := range append(c.holders(s, value), c.names[value]...) {
			if !yield(&x.list[n]) {
				return
			}
		}
	}
}

// corpus returns one that covers every piece.
func (x *Index) corpus(in int) *corpus {
	x.place()
	if x.corpora[in] == nil {
		x.corpora[in] = &corpus{names: map[string][]int{}}
	}
	c := x.corpora[in]
	for ; c.read < len(x.list); c.read++ {
		part := x.partOf(&x.list[c.read], in)
		if part.text != "" {
			c.text.WriteString(part.text)
			c.owners, c.ends = append(c.owners, c.read), append(c.ends, c.text.Len())
		}
		for _, name := range part.names {
			c.names[name] = append(c.names[name], c.read)
		}
	}
	return c
}

// A part is what one piece adds to a corpus.
type part struct {
	text  string
	names []string
}

func (x *Index) partOf(p *piece, in int) part {
	switch {
	case in == said && p.kind == userWords:
		return part{text: textform.Fold(p.text) + separator}
	case in == vouched && p.kind == result:
		return part{text: trustedText(x.declaration(p.tool), p.text)}
	case in == passed && (p.kind == historyCall || p.kind == allowedCall):
		var text looseText
		eachText(parseFields(p.text), text.add)
		return part{text: text.String()}
	case in == spoken && p.kind == agentWords:
		return part{text: whollyOutside(p.text).text}
	case in >= prose && x.returns(p) != v1.Returns_RETURNS_TEXT:
		return x.layoutOf(p).take(in)
	case in == outside, in == prose:
		return x.outsideTextOf(p)
	}
	return part{}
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
