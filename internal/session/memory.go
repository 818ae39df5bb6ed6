package session

import (
	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
)

// A Reading is what a request shows that its session must remember, however the history is trimmed later.
type Reading struct {
	Tainted   bool
	Sensitive []*storagev1.SensitiveValue
}

type sensitiveKey struct{ tool, field, value string }

func keyOf(v *storagev1.SensitiveValue) sensitiveKey { return sensitiveKey{v.Tool, v.Field, v.Value} }

func (s *State) addSensitive(v *storagev1.SensitiveValue) {
	put(&s.sensitive, keyOf(v), true)
	s.Sensitive = append(s.Sensitive, v)
}

// Remember adds what is new in a reading, and reports whether anything is. A change takes one reading.
func (c *Change) Remember(r Reading) (isNew bool) {
	var added map[sensitiveKey]bool
	for _, v := range r.Sensitive {
		if key := keyOf(v); !c.state.sensitive[key] && !added[key] {
			put(&added, key, true)
			c.Entry.NewSensitiveValues = append(c.Entry.NewSensitiveValues, v)
		}
	}
	newlyTainted := r.Tainted && !c.Entry.Totals.Tainted
	if newlyTainted {
		c.Entry.Totals.Tainted = true
	}
	return newlyTainted || len(added) > 0
}
