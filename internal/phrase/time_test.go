package phrase

import (
	"testing"
	"time"
)

func TestAWaitIsNeverShorterThanItIs(t *testing.T) {
	for d, want := range map[time.Duration]string{
		time.Second: "1 second", 90 * time.Second: "90 seconds", 121 * time.Second: "3 minutes", time.Hour: "1 hour", 24*time.Hour - time.Second: "24 hours", 87600 * time.Hour: "10 years",
	} {
		if got := Wait(d); got != want {
			t.Errorf("%v: got %q", d, got)
		}
	}
}
