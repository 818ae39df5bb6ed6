package policy

import (
	"fmt"
	"strconv"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// maxProblems keeps the report on a file that is no policy at all to a readable, sendable size.
const maxProblems = 1000

// reader reads one document and collects its problems, each under the path being read.
type reader struct {
	file   string
	open   func(string) ([]byte, error) // nil if files may not be read
	growth *allowance

	imports      bool // the document has tools_from or include
	importFailed bool // and some of what they name is missing
	// included has the path of each included file as it was first written, and toolFiles each of tools_from, by their real paths.
	included  map[string]string
	toolFiles map[string]bool

	path     []step
	problems []*v1.Problem
	reported map[report]bool
	overflow *v1.Problem // stands for the problems beyond maxProblems
}

// step is one part of a path: an index into a list, or a key.
type step struct {
	key    string
	index  int
	inList bool
}

func item(index int) step { return step{index: index, inList: true} }

// report identifies a problem, so that a faulty value used in many places is reported once.
type report struct {
	node   *node
	format string
}

func (r *reader) within(s step, read func()) {
	r.path = append(r.path, s)
	read()
	r.path = r.path[:len(r.path)-1]
}

func (r *reader) errorf(n *node, format string, args ...any) { r.report(n, false, format, args...) }

func (r *reader) warnf(n *node, format string, args ...any) { r.report(n, true, format, args...) }

func (r *reader) report(n *node, warning bool, format string, args ...any) {
	if r.reported[report{n, format}] {
		return
	}
	if len(r.problems) >= maxProblems {
		if r.overflow == nil {
			r.overflow = n.at.problem(fmt.Sprintf("there are more problems; only the first %d are listed", maxProblems))
			r.overflow.Warning = true
		}
		r.overflow.Warning = r.overflow.Warning && warning
		return
	}
	if r.reported == nil {
		r.reported = map[report]bool{}
	}
	r.reported[report{n, format}] = true
	p := n.at.problem(fmt.Sprintf(format, args...))
	p.Path, p.Warning = r.pathText(), warning
	r.problems = append(r.problems, p)
}

func (r *reader) pathText() string {
	var b strings.Builder
	for i, s := range r.path {
		switch {
		case s.inList:
			fmt.Fprintf(&b, "[%d]", s.index)
		case i > 0:
			b.WriteString("." + clip(s.key, 200))
		default:
			b.WriteString(clip(s.key, 200))
		}
	}
	return b.String()
}

// subject names the value being read, for the start of a message.
func (r *reader) subject() string {
	for i := len(r.path) - 1; i >= 0; i-- {
		if r.path[i].inList {
			continue
		}
		if i < len(r.path)-1 {
			return "an item of " + quote(r.path[i].key)
		}
		return quote(r.path[i].key)
	}
	return "a policy"
}

// expect reports whether n is a list or a mapping, as wanted, and records a problem if not.
func (r *reader) expect(n *node, want kind) bool {
	switch {
	case n.kind == want:
		return true
	case want == kindList && n.isText():
		r.errorf(n, "%s must be a list; write [%s]", r.subject(), quote(n.text))
	case want == kindList:
		r.mismatch(n, "a list")
	default:
		r.mismatch(n, "a mapping of keys to values")
	}
	return false
}

// mismatch records that n is not what its field takes.
func (r *reader) mismatch(n *node, want string) {
	got := quote(n.text)
	switch n.kind {
	case kindFault:
		r.errorf(n, "%s", n.text)
		return
	case kindNull:
		r.errorf(n, "%s has no value; give it %s, or remove it", r.subject(), want)
		return
	case kindList:
		got = "a list"
	case kindMapping:
		got = "a mapping"
	case kindString:
		got = "the text " + got
	case kindBool, kindNumber:
	}
	r.errorf(n, "%s must be %s, not %s", r.subject(), want, got)
}

// entries returns a mapping's entries, less those whose key is repeated or is not text, which it
// records as problems.
func (r *reader) entries(n *node) []entry {
	sound := make([]entry, 0, len(n.entries))
	first := make(map[string]*node, len(n.entries))
	for _, e := range n.entries {
		switch earlier := first[e.key.text]; {
		case e.key.kind == kindFault:
			r.errorf(e.key, "%s", e.key.text)
		case e.key.kind == kindList || e.key.kind == kindMapping:
			r.errorf(e.key, "a key must be text; put a value that starts with { or [ in quotes if it is text")
		case earlier != nil:
			r.within(step{key: e.key.text}, func() {
				r.errorf(e.key, "the key %s is repeated; it is first on line %d", quote(e.key.text), earlier.at.line)
			})
		default:
			first[e.key.text] = e.key
			sound = append(sound, e)
		}
	}
	return sound
}

// quote shows a value from the document in a message.
func quote(s string) string { return strconv.Quote(clip(s, 80)) }

func clip(s string, runes int) string {
	for i := range s {
		runes--
		if runes < 0 {
			return s[:i] + "…"
		}
	}
	return s
}
