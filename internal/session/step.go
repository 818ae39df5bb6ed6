package session

import (
	"time"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
)

// A Step is a live request as a scan of the audit log finds it.
type Step struct {
	Time  time.Time
	Agent string
	// Session tells the step's session from others, and is empty if it has none.
	Session string
	// A step has a decision with its messages, or an event.
	Decision *storagev1.DecisionRecord
	Event    *storagev1.EventRecord
	// Earlier marks a step from before the scan's period, which comes out of order and is too old
	// for any window. Last marks the session's last step in the period.
	Earlier, Last bool
	// Erased marks a step whose content is gone, so that it cannot be played.
	Erased bool
}
