package mcp

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	interlock "github.com/interlock-pdp/interlock/clients/go"
)

func TestAHistoryKeepsItsLatestCallsWithinItsRoom(t *testing.T) {
	c := newMemory(100)
	for i := range 50 {
		c.answered(&call{tool: "t"}, fmt.Sprintf("%09d", i), false)
	}
	if len(c.turns) != 10 || c.turns[0].messages[1].Text != "000000040" {
		t.Errorf("kept %d from %v", len(c.turns), c.turns[0].messages)
	}
	c.answered(&call{tool: readResource, decision: &interlock.Decision{}}, strings.Repeat("€", 100), false)
	if len(c.turns) != 3 || !strings.HasSuffix(c.turns[2].messages[0].Text, "€\ufffd") {
		t.Errorf("kept %v", c.turns)
	}
}

func TestOnlyAnIdleSessionGivesWayAndOnlyToAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sessions, made := newIdleMap[int](time.Hour, 1), 0
		for i, step := range []struct {
			after time.Duration
			key   string
			want  int
		}{{0, "a", 1}, {59 * time.Minute, "a", 1}, {59 * time.Minute, "a", 1}, {0, "b", 0}, {61 * time.Minute, "a", 1}, {61 * time.Minute, "b", 2}} {
			time.Sleep(step.after)
			if got, err := sessions.get(step.key, func() int { made++; return made }); got != step.want || (err != nil) != (got == 0) {
				t.Errorf("step %d: got %d, %v", i, got, err)
			}
		}
	})
}
