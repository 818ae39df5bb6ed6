package store

import (
	"cmp"
	"slices"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Texts is what a replica keeps of a session's text between requests. It may be dropped whenever the session is not in use.
type Texts struct {
	// Parsed is the caller's own. It holds the same strings as the messages.
	Parsed interface{ Bytes() int }

	// messages has some of the log's, by number.
	messages     []*v1.Message
	messageBytes int
	// latest is the history that this replica committed last.
	latest *History
}

// Texts has the session keep its text from now on. They are valid for as long as its state is.
func (sess *Session) Texts() *Texts {
	if sess.texts == nil {
		sess.texts = &Texts{}
	}
	return sess.texts
}

// Parsed returns the caller's own part of some texts, which it makes on first use.
func Parsed[T any, P interface {
	*T
	Bytes() int
}](t *Texts) P {
	if t.Parsed == nil {
		t.Parsed = P(new(T))
	}
	return t.Parsed.(P)
}

// KeptTexts returns nil unless the session keeps any.
func (sess *Session) KeptTexts() *Texts { return sess.texts }

func (t *Texts) keep(number int32, m *v1.Message) {
	if more := int(number) + 1 - len(t.messages); more > 0 {
		t.messages = append(t.messages, make([]*v1.Message, more)...)
	}
	if t.messages[number] == nil {
		t.messages[number] = m
		t.messageBytes += sizeOf(t.messages[number : number+1])
	}
}

// missing returns the runs of the messages that it lacks, each message once.
func (t *Texts) missing(ranges []*storagev1.Range) (runs []*storagev1.Range) {
	var reached int32
	for _, r := range slices.SortedFunc(slices.Values(ranges), func(a, b *storagev1.Range) int { return cmp.Compare(a.First, b.First) }) {
		for n := max(r.First, reached); n < r.First+r.Count; n++ {
			switch last := len(runs) - 1; {
			case int(n) < len(t.messages) && t.messages[n] != nil:
			case last >= 0 && runs[last].First+runs[last].Count == n:
				runs[last].Count++
			default:
				runs = append(runs, &storagev1.Range{First: n, Count: 1})
			}
		}
		reached = max(reached, r.First+r.Count)
	}
	return runs
}

// weight estimates their memory.
func (t *Texts) weight() int {
	const perMessage = 256
	n := t.messageBytes
	if t.Parsed != nil {
		n = max(n, t.Parsed.Bytes())
	}
	if t.latest != nil { // A caller that sends its history whole sends a copy.
		n += t.latest.Bytes
	}
	return n + perMessage*(1+len(t.messages))
}
