package admission

import "github.com/interlock-pdp/interlock/internal/refusal"

// placeBytes is how much of a request's memory counts as one more request.
const placeBytes = 64 << 10

// A Ticket has the places of one request. The zero value has none, and a nil one is never refused.
// It is not safe for concurrent use.
type Ticket struct {
	share  *Share
	places int
	// isWaiting means that its places count as waiting, and isKept that Wait no longer refuses it.
	isWaiting, isKept bool
}

// Admit takes places for so much memory while the agent has fewer at work than are free. One agent thus gets
// at most half, two get a third each, and there is room for a newcomer. s is the same each time.
func (t *Ticket) Admit(s *Share, memory int) error {
	if t == nil {
		return nil
	}
	all := s.all
	places := min(1+memory/placeBytes, (all.config.InFlight+1)/2)
	all.mu.Lock()
	defer all.mu.Unlock()
	if s.working >= all.free || places > all.free {
		return refusal.Overloaded("this agent has its whole share of the requests in progress")
	}
	t.share = s
	t.places += places
	s.working += places
	all.free -= places
	return nil
}

// Wait comes before something slow, such as the judge, and Resume after it. An agent's requests that wait
// have no more than half as many places as are free, and so leave room for those that rules alone decide.
// Past that, a request is refused. One that is kept goes on, and its places still count as at work.
func (t *Ticket) Wait() error {
	if t == nil || t.places == 0 {
		return nil
	}
	s := t.share
	s.all.mu.Lock()
	defer s.all.mu.Unlock()
	isFull := 2*s.waiting > s.all.free
	if isFull && !t.isKept {
		return refusal.Overloaded("this agent has its whole share of the requests that wait for the judge or a look-up")
	}
	t.isWaiting, t.isKept = !isFull, true
	if t.isWaiting {
		s.working -= t.places
		s.waiting += t.places
	}
	return nil
}

// Keep is for a request that has had an effect, which shedding it would not undo. One that has waited is kept too.
func (t *Ticket) Keep() {
	if t != nil {
		t.isKept = true
	}
}

// Resume undoes Wait.
func (t *Ticket) Resume() {
	if t == nil || !t.isWaiting {
		return
	}
	s := t.share
	s.all.mu.Lock()
	defer s.all.mu.Unlock()
	t.isWaiting = false
	s.waiting -= t.places
	s.working += t.places
}

// Leave gives the places back.
func (t *Ticket) Leave() {
	if t.places == 0 {
		return
	}
	s := t.share
	s.all.mu.Lock()
	defer s.all.mu.Unlock()
	s.working -= t.places
	s.all.free += t.places
	t.places = 0
}
