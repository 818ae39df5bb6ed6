package provenance

import (
	"cmp"
	"math"
	"sort"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A kind says who wrote a piece.
type kind uint8

const (
	userWords kind = iota // or the system's
	agentWords
	untrustedText
	untrustedResult
	result
	historyCall
	allowedCall
)

// A content is all that decides how a text is read.
type content struct {
	kind              kind
	isError, isSystem bool
	// tool is as the call named it. text is a message's, or a call's arguments.
	tool, text string
}

// A piece is one text of a session, however often it has stood in a history.
type piece struct {
	content
	// number is its place in the list of pieces.
	number int
	// arguments are those of the first call in a history that it answered.
	arguments string
	// position is the first place at which the history at hand has it, or absent.
	position int
	// seen is when a live request first showed it, or zero.
	seen moment

	// These are worked out on first use.
	failed  *bool
	answers []session.AnswerDigest
}

const absent = math.MaxInt

// A moment orders the texts of a task.
type moment struct {
	micros int64
	order  int
}

// never comes after all others.
var never = moment{math.MaxInt64, absent}

func (m moment) compare(other moment) int {
	return cmp.Or(cmp.Compare(m.micros, other.micros), cmp.Compare(m.order, other.order))
}

func (m moment) before(other moment) bool { return m.compare(other) < 0 }

func earlier(a, b moment) moment {
	if b.before(a) {
		return b
	}
	return a
}

// pieces has each text that an index has met.
type pieces struct {
	list       []piece
	byContent  map[content]int
	pieceBytes int

	// placed has the pieces of the history's first messages, and starts where those of each message begin.
	placed, starts []int
	// The first remembered of placed have been seen, and latest is the history of the latest live request.
	remembered int
	latest     *transcript.History
	moments    int
}

func (ps *pieces) intern(c content) int {
	if n, known := ps.byContent[c]; known {
		return n
	}
	if ps.byContent == nil {
		ps.byContent = map[content]int{}
	}
	const perPiece = 384
	ps.pieceBytes += perPiece + len(c.text)
	ps.byContent[c] = len(ps.list)
	ps.list = append(ps.list, piece{content: c, number: len(ps.list), position: absent})
	return len(ps.list) - 1
}

// place gives each text of the history at hand its position.
func (x *Index) place() {
	for i := len(x.starts); i < len(x.history.Messages); i++ {
		x.starts = append(x.starts, len(x.placed))
		m := x.history.Messages[i]
		if m.Text != "" {
			p := x.placeNext(x.contentOf(i))
			if call, isResult := x.history.CallOf(i); isResult {
				p.arguments = cmp.Or(p.arguments, call.Proposal.Arguments)
			}
		}
		for _, call := range m.ToolCalls {
			x.placeNext(content{kind: historyCall, tool: call.Tool, text: call.Arguments})
		}
	}
}

func (ps *pieces) placeNext(c content) *piece {
	n := ps.intern(c)
	ps.list[n].position = min(ps.list[n].position, len(ps.placed))
	ps.placed = append(ps.placed, n)
	return &ps.list[n]
}

func (x *Index) contentOf(message int) content {
	m := x.history.Messages[message]
	call, isResult := x.history.CallOf(message)
	switch isUntrusted := x.history.Untrusted(message); {
	case isResult && isUntrusted:
		return content{kind: untrustedResult, tool: call.Proposal.Tool, text: m.Text}
	case isResult:
		return content{kind: result, tool: call.Proposal.Tool, text: m.Text, isError: m.IsError}
	case isUntrusted:
		return content{kind: untrustedText, text: m.Text}
	case m.Role == v1.Role_ROLE_ASSISTANT:
		return content{kind: agentWords, text: m.Text}
	}
	return content{kind: userWords, text: m.Text, isSystem: m.Role == v1.Role_ROLE_SYSTEM}
}

// unplaceFrom forgets the positions of the texts from one message on.
func (ps *pieces) unplaceFrom(message int) {
	if message >= len(ps.starts) {
		return
	}
	kept := ps.starts[message]
	for _, n := range ps.placed[kept:] {
		if ps.list[n].position >= kept {
			ps.list[n].position = absent
		}
	}
	ps.placed, ps.starts, ps.remembered = ps.placed[:kept], ps.starts[:message], min(ps.remembered, kept)
}

// messageOf returns the first message of the history that has a piece, counted from 1, or else 0.
func (ps *pieces) messageOf(p *piece) int {
	if p.position == absent {
		return 0
	}
	return sort.SearchInts(ps.starts, p.position+1)
}

// Remember notes what a live request showed: a history, a call that was allowed or a result. Either may be nil.
func (x *Index) Remember(at time.Time, history *transcript.History, aside *v1.Message) {
	if history != nil {
		x.Show(history)
		x.place()
		for _, n := range x.placed[x.remembered:] {
			x.see(n, at)
		}
		x.remembered, x.latest = len(x.placed), history
	}
	if aside.GetRole() == v1.Role_ROLE_TOOL {
		x.see(x.intern(content{kind: result, tool: aside.Tool, text: aside.Text, isError: aside.IsError}), at)
	}
	for _, call := range aside.GetToolCalls() {
		x.see(x.intern(content{kind: allowedCall, tool: call.Tool, text: call.Arguments}), at)
	}
}

func (ps *pieces) see(n int, at time.Time) {
	if p := &ps.list[n]; p.seen == (moment{}) {
		ps.moments++
		p.seen = moment{at.UnixMicro(), ps.moments}
	}
}

// Recall is Remember for the requests that were stored, oldest first.
func (x *Index) Recall(showings []session.Showing) {
	var history *transcript.History
	for _, s := range showings {
		switch {
		case s.Messages == nil:
			x.Remember(s.Time, nil, s.Aside)
			continue
		case history != nil && transcript.CommonStart(history.Messages, s.Messages) == len(history.Messages):
			history.Append(s.Messages[len(history.Messages):]...)
		default:
			history = transcript.NewHistory(s.Messages)
		}
		x.Remember(s.Time, history, s.Aside)
	}
}
