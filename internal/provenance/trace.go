package provenance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/textform"
)

// A Trace is what a history shows of one value.
type Trace struct {
	// FromUser and Trusted are the answers of the methods of those names.
	FromUser, Trusted bool
	// Place is where any other value first stands, such as "the result of read_inbox", or "".
	Place string
}

// Trace looks a value up. Past the search limit, nothing vouches for it.
func (x *Index) Trace(value string) (t Trace) {
	var s Search
	value = textform.Fold(value)
	if isBlank(value) {
		return t
	}
	found := x.voucher(&s, value)
	t.Trusted = found.piece != nil && s.failure() == nil
	t.FromUser = t.Trusted && found.kind == userWords
	if found.piece == nil {
		t.Place = x.firstSighting(&Search{}, []member{x.self()}, value).place()
	}
	return t
}

// firstSighting finds where a folded value first stood, outside what a person wrote. Its piece is nil if it stood nowhere.
func (x *Index) firstSighting(s *Search, members []member, value string) (first sighting) {
	loose := loosen(value)
	for in, sought := range [...]string{said: value, vouched: value, outside: loose, passed: loose, spoken: loose} {
		first = x.firstIn(s, members, in, sought, first)
	}
	return first
}

// firstIn returns the earliest of first and the sightings in one corpus.
func (x *Index) firstIn(s *Search, members []member, in int, sought string, first sighting) sighting {
	for found := range x.sightings(s, members, in, sought) {
		isPerson := in == said && (found.Member == nil || found.Parent == nil)
		if !isPerson && (first.piece == nil || x.precedes(found, first)) {
			first = found
		}
	}
	return first
}

// precedes goes by the history at hand where that has both.
func (x *Index) precedes(a, b sighting) bool {
	if x.inHistory(a) != absent && x.inHistory(b) != absent {
		return a.position < b.position
	}
	return a.when.before(b.when)
}

func (p *piece) isResult() bool { return p.kind == result || p.kind == untrustedResult }

func (s sighting) toolName() string { return fmt.Sprintf("%.128s", s.declaration(s.tool).Name) }

func (s sighting) sessionName() *v1.SessionName { return s.Proto() }

// place is "" for no sighting.
func (s sighting) place() string {
	switch {
	case s.piece == nil:
		return ""
	case s.isResult():
		return "the result of " + s.toolName()
	case s.kind == untrustedText:
		return "untrusted text"
	case s.kind == agentWords:
		return "the agent's own words"
	case s.kind == userWords:
		return "instructions from another agent"
	}
	return "the agent's own call"
}

// A Doubt says where a value came from.
type Doubt struct {
	// Path is the argument that holds the value, if one does.
	Path string
	// Sentence does not repeat the value.
	Sentence string
	// ForPeople also has the value and who wrote it. That is outsiders' text, which a model must not be given as Interlock's.
	ForPeople string
	// Trail is set in a task.
	Trail []*v1.Hop
}

// Doubt takes the answer about a value, and that value as the call has it, or "" if people may not be shown it.
func (x *Index) Doubt(args map[string]any, answer Answer, written string) (d Doubt) {
	sought := answer.Sought
	if isBlank(sought) {
		return d
	}
	var argument string
	if at, ok := locate(args, sought); ok {
		d.Path = string(at)
		argument = strings.ToValidUTF8("in "+d.Path[:min(len(d.Path), 200)]+" ", "")
	}
	var s Search
	members, err := x.members()
	if err != nil {
		members = []member{x.self()}
	}
	first := x.firstSighting(&s, members, sought)
	d.Sentence = "The value " + argument + x.origin(first)
	d.ForPeople = d.Sentence
	if written != "" {
		d.ForPeople = x.tellPeople(&s, members, answer, first, strings.TrimSpace("The value "+quoted(written))+" "+argument)
	}
	if first.piece != nil && x.hasOthers() {
		d.Trail = x.trail(&s, members, first, sought)
	}
	return d
}

// tellPeople ends a sentence about a value with who wrote it, and where.
func (x *Index) tellPeople(s *Search, members []member, answer Answer, first sighting, subject string) string {
	source := first
	if answer.cause != "" {
		source = x.firstIn(s, members, prose, loosen(answer.cause), sighting{})
	}
	if answer.cause != "" && answer.cause != answer.Sought {
		subject += "was found by looking up " + cmp.Or(quoted(answer.cause), "a text") + ", which "
	}
	if source.piece != nil && (source.isResult() || source.kind == untrustedText) {
		writer := source.writer(s, cmp.Or(answer.cause, answer.Sought))
		return fmt.Sprintf("%swas written by %s, in %s%s%s.", subject, writer, source.place(), source.source(), x.whereIs(source))
	}
	return subject + x.origin(first)
}

// origin ends a sentence about a value, and quotes nothing that was read.
func (x *Index) origin(first sighting) string {
	switch {
	case first.piece == nil:
		return "stands nowhere in the conversation."
	case first.Index != x:
		return fmt.Sprintf("was first seen by the agent %.128q, in %s.", first.Agent, first.place())
	}
	return "was first seen in " + first.place() + x.whereIs(first) + "."
}

func (x *Index) whereIs(found sighting) string {
	switch {
	case x.inHistory(found) != absent:
		return fmt.Sprintf(", message %d", x.messageOf(found.piece))
	case found.Index == x:
		return ", which this history does not have"
	}
	return fmt.Sprintf(", which the agent %.128q read", found.Agent)
}

const mostHops = 16

// trail returns the first sighting of a value, and then each tool of each member that was given it.
func (x *Index) trail(s *Search, members []member, first sighting, value string) (hops []*v1.Hop) {
	calls := slices.SortedFunc(x.sightings(s, members, passed, loosen(value)), func(a, b sighting) int { return a.when.compare(b.when) })
	for _, found := range slices.Insert(calls, 0, first) {
		hop := &v1.Hop{Session: found.sessionName(), Passed: found.kind == historyCall || found.kind == allowedCall}
		if hop.Passed || found.isResult() {
			hop.Tool = found.toolName()
		}
		if len(hops) < mostHops && !slices.ContainsFunc(hops, func(other *v1.Hop) bool { return proto.Equal(hop, other) }) {
			hops = append(hops, hop)
		}
	}
	return hops
}

// locate finds a scalar in which a folded value stands, and prefers one that is just that value.
func locate(args map[string]any, value string) (path jsontext.Pointer, found bool) {
	var s Search
	var steps []string
	var visit func(node any) (exact bool)
	within := func(step string, node any) bool {
		steps = append(steps, step)
		defer func() { steps = steps[:len(steps)-1] }()
		return visit(node)
	}
	visit = func(node any) (exact bool) {
		switch v := node.(type) {
		case map[string]any:
			return slices.ContainsFunc(slices.Sorted(maps.Keys(v)), func(key string) bool { return within(key, v[key]) })
		case []any:
			for i, item := range v {
				if within(strconv.Itoa(i), item) {
					return true
				}
			}
		case string, json.Number:
			var text foldedText
			eachText(v, text.add)
			exact = text.String() == value+separator
			if exact || !found && s.stands(value, text.String()) {
				found = true
				path = ""
				for _, step := range steps {
					path = path.AppendToken(step)
				}
			}
		}
		return exact
	}
	visit(args)
	return path, found
}
