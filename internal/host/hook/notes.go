package hook

import (
	"github.com/go-json-experiment/json"

	interlock "github.com/interlock-pdp/interlock/clients/go"
)

// notes spare later processes work. One that is lost or cannot be written is worked out again.
type notes struct{ shelf }

func (h *Hook) notes() notes { return notes{h.shelf("notes")} }

// setUnwritten spares later calls the wait for a transcript that Claude Code does not keep.
func (n notes) setUnwritten(transcript string) { _ = n.write(n.file("unwritten", transcript), nil) }

func (n notes) isUnwritten(transcript string) bool {
	_, found := n.read(n.file("unwritten", transcript))
	return found
}

// setSent may overwrite the note of a parallel hook. Either will do: a note that the history does not continue is not used.
func (n notes) setSent(s *interlock.Session) {
	if sent := s.Sent(); sent != nil {
		_ = n.write(n.file("sent", s.Name().Agent, s.ID()), sent)
	}
}

func (n notes) sent(name interlock.SessionName) []byte {
	sent, _ := n.read(n.file("sent", name.Agent, name.ID))
	return sent
}

func (n notes) setPlace(subagentID string, p place) {
	text, _ := json.Marshal(p, lenient) // It has only text.
	_ = n.write(n.file("place", subagentID), text)
}

func (n notes) place(subagentID string) (p place, found bool) {
	text, _ := n.read(n.file("place", subagentID))
	err := json.Unmarshal(text, &p, lenient)
	return p, err == nil
}

func (n notes) setHandled(a answer) { _ = n.write(n.file("answer", a.subagentID, a.text), nil) }

func (n notes) isHandled(a answer) bool {
	_, found := n.read(n.file("answer", a.subagentID, a.text))
	return found
}

// sweep is for a session's end, since it looks at the notes of all.
func (n notes) sweep() {
	for _, path := range n.paths() {
		removeIfStale(path)
	}
}
