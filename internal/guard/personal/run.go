package personal

import (
	"net/netip"
	"strings"

	"github.com/interlock-pdp/interlock/internal/script"
)

// A group is digits with nothing visible between them.
type group struct {
	// start and end are bytes of the text, and from and to places in the run's digits.
	start, end, from, to int
	// joint is what stands before it: ' ', '-', '.' or '/', or 0 in the first.
	joint     byte
	bracketed bool
}

func (g group) len() int { return g.to - g.from }

// A run is groups of digits with only separators between them, such as "+44 (0)20 7946-0958".
type run struct {
	groups []group
	digits []byte
}

// longestRun bounds the groups that are read at once, so that a table of numbers takes no memory.
const longestRun = 512

func (s *scan) numbers() {
	var r run
	for i := script.NextDigit(s.text, 0); i < len(s.text); {
		next := r.read(s.text, i)
		if len(r.digits) >= 4 {
			s.classify(&r)
		}
		if len(r.groups) == longestRun { // A value may lie across the cut.
			next = r.groups[longestRun-2*mostGroups].start
		}
		i = script.NextDigit(s.text, next)
	}
}

// read takes the run that starts at i, and returns its end.
func (r *run) read(text string, i int) (end int) {
	r.groups = r.groups[:0]
	r.digits = r.digits[:0]
	for joint := byte(0); len(r.groups) < longestRun; {
		g := group{start: i, from: len(r.digits), joint: joint}
		for c, size := script.At(text, i); script.Digit(c) != 0 || script.IsHidden(c); c, size = script.At(text, i) {
			i += size
			if script.Digit(c) != 0 {
				r.digits = append(r.digits, script.Digit(c))
				g.end = i
			}
		}
		g.to = len(r.digits)
		g.bracketed = strings.HasSuffix(strings.TrimSuffix(text[:g.start], "+"), "(") && i < len(text) && text[i] == ')'
		r.groups = append(r.groups, g)
		end = i
		if g.bracketed {
			i++
		}
		joint, i = separator(text, i)
		if joint == 0 {
			break
		}
	}
	return end
}

// separator returns the joint at i and the start of the digits after it, or 0 if none follow.
func separator(text string, i int) (joint byte, next int) {
	joint = ' '
	for gaps, marks := 0, 0; gaps <= 2 && marks <= 1; {
		c, size := script.At(text, i)
		switch {
		case script.Digit(c) != 0:
			if gaps > 0 && joint != '-' && marks > 0 { // "12. 5" ends a sentence.
				return 0, i
			}
			return joint, i
		case script.IsGap(c):
			gaps++
		case script.IsDash(c):
			joint = '-'
			marks++
		case c == '.' || c == '/':
			joint = byte(c)
			marks++
		case c == '(' && isAreaCode(text[i:]):
		default:
			return 0, i
		}
		i += size
	}
	return 0, i
}

func isAreaCode(text string) bool {
	end := while(text, 1, isDigit)
	return end > 1 && end <= 6 && end < len(text) && text[end] == ')'
}

// mostGroups is the most that any value has: a card's number, with each digit spaced.
const mostGroups = 19

// classify takes out of a run the values whose form is certain. What is left between them may be a phone number.
func (s *scan) classify(r *run) {
	rest := 0
	for i := 0; i < len(r.groups); {
		n := s.cardAt(r, i)
		kind := card
		if n == 0 {
			n = s.addressAt(r, i)
			kind = ip
		}
		if n == 0 {
			n = s.socialAt(r, i)
			kind = ssn
		}
		if n == 0 {
			i++
			continue
		}
		s.phones(r, r.groups[rest:i])
		s.add(kind, r.groups[i].start, r.groups[i+n-1].end)
		i += n
		rest = i
	}
	s.phones(r, r.groups[rest:])
}

func (r *run) digitsOf(groups []group) []byte {
	return r.digits[groups[0].from:groups[len(groups)-1].to]
}

// stands reports whether n groups from i on are a token of their own: no letter touches them, and
// only a space parts them from the rest of their run.
func (s *scan) stands(r *run, i, n int) bool {
	g := r.groups
	return i+n <= len(g) && g[i].joint <= ' ' && (i+n == len(g) || g[i+n].joint == ' ') && !s.wordBefore(g[i].start) && !s.wordAfter(g[i+n-1].end)
}

// addressAt returns the number of groups of an IPv4 address at i, or 0.
func (s *scan) addressAt(r *run, i int) int {
	g := r.groups[i:]
	if len(g) < 4 || g[0].joint == '.' || g[1].joint != '.' || g[2].joint != '.' || g[3].joint != '.' || len(g) > 4 && g[4].joint == '.' ||
		s.wordBefore(g[0].start) || s.wordAfter(g[3].end) {
		return 0
	}
	a, err := netip.ParseAddr(s.text[g[0].start:g[3].end])
	if err != nil || !isSomeones(a) || s.isVersion(a, g[0].start, g[3].end) {
		return 0
	}
	return 4
}

// socialAt returns the number of groups of a Social Security number at i, or 0. Written any other
// way than 123-45-6789, it needs a word that says what it is.
func (s *scan) socialAt(r *run, i int) int {
	g := r.groups[i:]
	n := 1
	if len(g) >= 3 && g[0].len() == 3 && g[1].len() == 2 {
		n = 3
	}
	d := string(r.digitsOf(g[:n]))
	if len(d) != 9 || !s.stands(r, i, n) {
		return 0
	}
	hint := s.hintBefore(g[0].start, farHint)
	issued := d[:3] != "000" && d[:3] != "666" && d[3:5] != "00" && d[5:] != "0000"
	inCode := strings.HasSuffix(s.text[:g[0].start], "-") && s.wordBefore(g[0].start-1) // "A-123-45-6789"
	if hint == ssnHint || issued && !inCode && n == 3 && g[1].joint == '-' && g[2].joint == '-' && s.hintBefore(g[0].start, 1) != otherHint {
		return n
	}
	return 0
}
