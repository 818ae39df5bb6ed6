package phrase

import "time"

type timeUnit struct {
	name string
	size time.Duration
}

// timeUnits has the largest first.
var timeUnits = []timeUnit{{"year", 365 * 24 * time.Hour}, {"day", 24 * time.Hour}, {"hour", time.Hour}, {"minute", time.Minute}}

func (u timeUnit) count(d time.Duration) string { return Count(int64((d+u.size-1)/u.size), u.name) }

var second = timeUnit{"second", time.Second}

// Wait words a duration in one unit, such as "3 hours". It rounds up, so that nobody comes back too soon.
func Wait(d time.Duration) string {
	for _, unit := range timeUnits {
		if d >= 2*unit.size || d == unit.size {
			return unit.count(d)
		}
	}
	return second.count(d)
}

// Span words a duration in the largest unit that measures it exactly, such as "90 minutes".
func Span(d time.Duration) string {
	for _, unit := range timeUnits {
		if d%unit.size == 0 {
			return unit.count(d)
		}
	}
	return second.count(d)
}
