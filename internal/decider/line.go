package decider

import (
	"context"
	"slices"
	"sync"

	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

// lines has, for each session, this replica's requests that wait for the judge, in order.
//
// The judge must see every call that is allowed before the one that it rules on. To ask it about one
// call at a time would be slow. So each is asked about at once, as if those ahead had been allowed,
// and is committed after them, or asked about again if they were not. A line only saves questions:
// the engine checks each answer against the session, so other replicas need no place in it.
type lines struct {
	mu        sync.Mutex
	bySession map[*store.Session][]*place
}

// A place is that of one request.
type place struct {
	lines   *lines
	session *store.Session
	// moved has a signal if something ahead has changed since the request last looked.
	moved chan struct{}
	// expected has the request's calls that are likely to be allowed. lines.mu guards it.
	expected []session.Allowed
}

func (l *lines) join(s *store.Session) *place {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.bySession == nil {
		l.bySession = map[*store.Session][]*place{}
	}
	p := &place{lines: l, session: s, moved: make(chan struct{}, 1)}
	l.bySession[s] = append(l.bySession[s], p)
	return p
}

// ahead returns the calls that are expected before the request's, less those that state has. p may be nil.
func (p *place) ahead(state *session.State) (calls []session.Allowed) {
	if p == nil {
		return nil
	}
	p.lines.mu.Lock()
	defer p.lines.mu.Unlock()
	line := p.lines.bySession[p.session]
	for _, other := range line[:slices.Index(line, p)] {
		calls = append(calls, other.expected...)
	}
	return slices.DeleteFunc(calls, func(a session.Allowed) bool {
		_, isCommitted := state.Call(a.AuditID)
		return isCommitted
	})
}

// expect tells those behind. p may be nil.
func (p *place) expect(calls []session.Allowed) {
	if p == nil {
		return
	}
	p.lines.mu.Lock()
	defer p.lines.mu.Unlock()
	isSame := slices.EqualFunc(calls, p.expected, func(a, b session.Allowed) bool { return a.Proposal == b.Proposal })
	p.expected = calls
	if !isSame {
		p.signalBehind()
	}
}

// leave takes a nil p.
func (p *place) leave() {
	if p == nil {
		return
	}
	l := p.lines
	l.mu.Lock()
	defer l.mu.Unlock()
	p.signalBehind()
	l.bySession[p.session] = slices.DeleteFunc(l.bySession[p.session], func(other *place) bool { return other == p })
	if len(l.bySession[p.session]) == 0 {
		delete(l.bySession, p.session)
	}
}

func (p *place) signalBehind() {
	line := p.lines.bySession[p.session]
	for _, other := range line[slices.Index(line, p)+1:] {
		select {
		case other.moved <- struct{}{}:
		default:
		}
	}
}

// await reports whether something ahead changed before ctx ended.
func (p *place) await(ctx context.Context) bool {
	select {
	case <-p.moved:
		return true
	case <-ctx.Done():
		return false
	}
}
