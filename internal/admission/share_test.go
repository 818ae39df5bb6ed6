package admission

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// fill admits requests until one is refused.
func fill(t *testing.T, s *Share, memory int) (leaves []func()) {
	for {
		var ticket Ticket
		if err := ticket.Admit(s, memory); err != nil {
			if status.Code(err) != codes.Unavailable {
				t.Errorf("the refusal is %v", err)
			}
			return leaves
		}
		leaves = append(leaves, ticket.Leave)
	}
}

func TestAFloodLeavesRoomForOthers(t *testing.T) {
	all := NewShares(Config{InFlight: 64})
	flood := fill(t, all.Of("flood"), 0)
	if second := fill(t, all.Of("second"), 0); len(flood) != 32 || len(second) != 16 {
		t.Errorf("the agents got %d and %d places", len(flood), len(second))
	}
	for _, leave := range flood {
		leave()
	}
	if large := fill(t, all.Of("flood"), 7*placeBytes); len(large) != 3 {
		t.Errorf("%d requests of eight places got in", len(large))
	}
}

func TestRequestsThatWaitLeaveEachAgentRoomForOthers(t *testing.T) {
	all := NewShares(Config{InFlight: 4096})
	agents := []string{"a", "b", "c", "d", "e"}
	var waiting []*Ticket
	for _, agent := range agents {
		for range 1000 {
			ticket := new(Ticket)
			if err := ticket.Admit(all.Of(agent), 800<<10); err != nil {
				t.Fatalf("%s: %v", agent, err)
			}
			if ticket.Wait() != nil {
				ticket.Leave()
			} else {
				waiting = append(waiting, ticket)
			}
		}
	}
	for _, agent := range agents {
		leaves := fill(t, all.Of(agent), 0)
		if len(leaves) < 200 {
			t.Errorf("%s has room for %d requests", agent, len(leaves))
		}
		for _, leave := range leaves {
			leave()
		}
	}
	for _, ticket := range waiting {
		ticket.Resume()
		ticket.Leave()
	}
	if n := len(fill(t, all.Of("a"), 0)); n != 2048 {
		t.Errorf("afterwards there is room for %d", n)
	}
}

func TestAFullGateShedsInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := make(Gate, 1)
		g.TryEnter()
		if err := g.Enter(t.Context(), "it is full"); !strings.Contains(status.Convert(err).Message(), "it is full") {
			t.Errorf("got %v", err)
		}
		time.AfterFunc(maxQueueing/2, g.Leave)
		if err := g.Enter(t.Context(), "it is full"); err != nil {
			t.Errorf("a turn that came in time gave %v", err)
		}
	})
}
