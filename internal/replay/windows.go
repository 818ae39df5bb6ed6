package replay

import (
	"time"

	"github.com/interlock-pdp/interlock/internal/session"
)

// windows holds a backtest's counters across sessions. Each also takes, at its time, what was
// stored for the calls that the backtest cannot decide again.
type windows struct {
	session.Windows
	// unseen may be nil. err is its first failure.
	unseen func(counter []byte) ([]session.Spend, error)
	err    error
	// due has by counter the unseen spends whose time has not come.
	due map[string][]session.Spend
}

// Usage comes before each Spend, so spends are added in order of time.
func (w *windows) Usage(c session.Claim, now time.Time) session.Usage {
	due, known := w.due[string(c.Counter)]
	if !known && w.unseen != nil && w.err == nil {
		due, w.err = w.unseen(c.Counter)
	}
	for ; len(due) > 0 && due[0].Time.Before(now); due = due[1:] {
		w.Spend(session.Claim{Counter: c.Counter, Amount: due[0].Amount, Window: c.Window}, due[0].Time)
	}
	if w.due == nil {
		w.due = map[string][]session.Spend{}
	}
	w.due[string(c.Counter)] = due
	return w.Windows.Usage(c, now)
}
