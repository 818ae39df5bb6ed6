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
		leave, err := s.Admit(memory)
		if err != nil {
			if status.Code(err) != codes.Unavailable {
				t.Errorf("the refusal is %v", err)
			}
			return leaves
		}
		leaves = append(leaves, leave)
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
