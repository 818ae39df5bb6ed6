package provenance

import (
	"hash/maphash"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/interlock-pdp/interlock/internal/script"
)

const (
	blockBytes = 4 << 10
	filterBits = 8 << 10
	// mostClues bounds the tokens of a value that are looked up.
	mostClues = 8
)

// A sieve tells where in a text a value may stand. For each block it has a Bloom filter of the tokens that start there.
type sieve struct {
	filters []filter
	// covered is the length of the text that it has read.
	covered int
}

type filter [filterBits / 64]uint64

var tokenSeed = maphash.MakeSeed()

// bitsOf returns the two that a token sets.
func bitsOf(token string) [2]uint32 {
	sum := maphash.String(tokenSeed, token)
	return [2]uint32{uint32(sum % filterBits), uint32(sum >> 32 % filterBits)}
}

func (f *filter) has(bits [2]uint32) bool {
	return f[bits[0]/64]&(1<<(bits[0]%64)) != 0 && f[bits[1]/64]&(1<<(bits[1]%64)) != 0
}

func (v *sieve) bytes() int { return cap(v.filters) * filterBits / 8 }

// extend takes the text that it has read, with more after a separator.
func (v *sieve) extend(text string) {
	blocks := (len(text) + blockBytes - 1) / blockBytes
	v.filters = append(v.filters, make([]filter, blocks-len(v.filters))...)
	for start, token := range tokens(text[v.covered:]) {
		f := &v.filters[(v.covered+start)/blockBytes]
		for _, bit := range bitsOf(token) {
			f[bit/64] |= 1 << (bit % 64)
		}
	}
	v.covered = len(text)
}

// A stretch is the places from start up to end.
type stretch struct{ start, end int }

// A clue is one token of a value.
type clue struct {
	offset, length int
	bits           [2]uint32
}

// sift returns in order the stretches in which a value may start.
func (v *sieve) sift(s *Search, value string) (stretches []stretch) {
	var clues []clue
	for offset, token := range tokens(value) {
		clues = append(clues, clue{offset, len(token), bitsOf(token)})
	}
	if clues == nil {
		return []stretch{{0, v.covered}}
	}
	slices.SortStableFunc(clues, func(a, b clue) int { return b.length - a.length }) // The longer, the rarer.
	longest, others := clues[0], clues[1:min(len(clues), mostClues)]
	s.spent += searchOverhead * len(v.filters)
	for block := range v.filters {
		if !v.filters[block].has(longest.bits) {
			continue
		}
		st := stretch{max(block*blockBytes-longest.offset, 0), (block+1)*blockBytes - longest.offset}
		if st.end > 0 && !slices.ContainsFunc(others, func(c clue) bool { return v.lacks(c, st) }) {
			stretches = append(stretches, st)
		}
	}
	return stretches
}

// lacks reports whether a clue is missing from where it would be if the value started within a stretch.
func (v *sieve) lacks(c clue, st stretch) bool {
	first, last := (st.start+c.offset)/blockBytes, (st.end-1+c.offset)/blockBytes
	for block := first; block <= min(last, len(v.filters)-1); block++ {
		if v.filters[block].has(c.bits) {
			return false
		}
	}
	return true
}

// tokens yields parts of a text with their places. If a value stands in a text, each part of the value is one of
// the text: a part is a word that no match can begin or end within, or two letters of a script without spaces.
func tokens(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(text); {
			r, size := script.At(text, at)
			end, next := at, at+size
			switch {
			case isPartOfToken(r):
				end = endOfToken(text, next)
				next = end
			case r >= utf8.RuneSelf && isUnspaced(r):
				if second, secondSize := script.At(text, next); isUnspaced(second) {
					end = next + secondSize
				}
			}
			if end > at && !yield(at, text[at:end]) {
				return
			}
			at = next
		}
	}
}

func endOfToken(text string, at int) int {
	for {
		r, size := script.At(text, at)
		if isJoiner(r) {
			following, followingSize := script.At(text, at+size)
			r, size = following, size+followingSize
		}
		if !isPartOfToken(r) {
			return at
		}
		at += size
	}
}

func isPartOfToken(r rune) bool { return 'a' <= r && r <= 'z' || script.Joins(r) && !isJoiner(r) }

func isUnspaced(r rune) bool { return script.IsWord(r) && !script.Joins(r) }
