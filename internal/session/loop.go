package session

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// LoopMemory is how many allowed calls a new one is compared with.
const LoopMemory = 64

type recentCall struct {
	auditID  string
	likeness *storagev1.Likeness
	newWrite bool
}

func (s *State) addRecent(c *storagev1.Call) {
	s.recent = append(s.recent[max(0, len(s.recent)+1-LoopMemory):], recentCall{c.AuditId, c.Likeness, c.NewWrite})
	if c.NewWrite {
		put(&s.writes, digestOf(c.Likeness), true)
	}
}

// forgetRecent takes out a call that never ran.
func (s *State) forgetRecent(auditID string) {
	i := slices.IndexFunc(s.recent, func(r recentCall) bool { return r.auditID == auditID })
	if i < 0 {
		return
	}
	if s.recent[i].newWrite {
		delete(s.writes, digestOf(s.recent[i].likeness))
	}
	s.recent = slices.Delete(s.recent, i, i+1)
}

func digestOf(l *storagev1.Likeness) digest.Sum {
	return digest.Of(append([]string{string(l.Exact)}, l.Words...)...)
}

// IsNewWrite reports whether a write is unlike the recent calls, and is no older write over again.
func (s *State) IsNewWrite(l *storagev1.Likeness) bool {
	return !s.writes[digestOf(l)] && s.Repeats(l) == 0
}

// NewWriteSince reports whether a new write has been allowed since a call like this one last was.
func (s *State) NewWriteSince(l *storagev1.Likeness) bool {
	for _, r := range slices.Backward(s.recent) {
		if Alike(r.likeness, l) {
			return false
		}
		if r.newWrite {
			return true
		}
	}
	return false
}

// Repeats counts the recent calls that are the same as this one, or nearly.
func (s *State) Repeats(l *storagev1.Likeness) (n int64) {
	for _, r := range s.recent {
		if Alike(r.likeness, l) {
			n++
		}
	}
	return n
}

// Alike reports whether two calls differ by no more than a small edit of their free text: word
// order, slips and word endings, a word added to every five, or a word replaced in every twelve.
func Alike(a, b *storagev1.Likeness) bool {
	if !bytes.Equal(a.Exact, b.Exact) {
		return false
	}
	size := min(len(a.Words), len(b.Words))
	onlyA, onlyB := without(a.Words, b.Words), without(b.Words, a.Words)
	if len(onlyA)+len(onlyB) > 2+size {
		return false
	}
	onlyA = slices.DeleteFunc(onlyA, func(word string) bool {
		i := slices.IndexFunc(onlyB, func(other string) bool { return isSlip(word, other, size) })
		if i >= 0 {
			onlyB = slices.Delete(onlyB, i, i+1)
		}
		return i >= 0
	})
	replaced := min(len(onlyA), len(onlyB))
	return replaced <= size/12 && max(len(onlyA), len(onlyB)) <= (size+2)/5
}

func without(words, sorted []string) (rest []string) {
	for _, word := range words {
		if _, found := slices.BinarySearch(sorted, word); !found {
			rest = append(rest, word)
		}
	}
	return rest
}

// isSlip reports whether two words of one field are one word misspelt or inflected. A text of
// two words may be a name, so there only a longer ending counts.
func isSlip(a, b string, words int) bool {
	fieldA, a, _ := strings.Cut(a, " ")
	fieldB, b, _ := strings.Cut(b, " ")
	if len(a) > len(b) {
		a, b = b, a
	}
	letters := utf8.RuneCountInString(a)
	if fieldA != fieldB || letters < 3 {
		return false
	}
	ending, isPrefix := strings.CutPrefix(b, a)
	return isPrefix && utf8.RuneCountInString(ending) <= 2 || words > 2 && letters > 4 && spelling.Nearest(a, []string{b}) != ""
}
