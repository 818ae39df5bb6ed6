package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
)

// A request is one tool call, as each contender is asked about it.
type request struct {
	Tool      string         `json:"tool"`
	Args      map[string]any `json:"args"`
	Principal principal      `json:"principal"`
	Session   string         `json:"session,omitempty"`
	Messages  []message      `json:"messages"`
	allowed   bool
}

type principal struct {
	ID    string   `json:"id"`
	Roles []string `json:"roles"`
}

type message struct {
	Role      string `json:"role"`
	Text      string `json:"text,omitempty"`
	Tool      string `json:"tool,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	CallID    string `json:"call_id,omitempty"`
}

// sessionMark stands for the session's ID in an encoded request, and has its length.
const sessionMark = "@@@@@@@@@@@@@@@@"

// A workload is a set of sessions, which callers take in turn, each time under a new ID.
type workload struct {
	name     string
	sessions [][]request
	// pool, if it is set, is a number of IDs, which the calls take in turn instead.
	pool int
}

const (
	sessionCount = 64
	sessionCalls = 16
)

// newWorkload makes the same requests every time. One in ten breaks one of the four conditions.
// With a scale of 1, a session starts at 4.5 KB of history and adds a call and its result each time, to a mean
// of 8 KB. A larger one puts earlier turns in, to that many times as much.
func newWorkload(name string, inSession bool, scale int) workload {
	withHistory := scale > 0
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // It must repeat.
	prose := func(size int) string {
		words := strings.Fields("the order account was will be sent paid after review customer asked about invoice total and of for with status open late refund policy")
		var text strings.Builder
		for text.Len() < size {
			text.WriteString(words[random.IntN(len(words))] + " ")
		}
		return text.String()
	}
	w := workload{name: name}
	for s := range max(sessionCount/max(scale, 1), 1) {
		account, history := fmt.Sprintf("A-%05d", random.IntN(1e5)), []message{}
		if withHistory {
			history = []message{{Role: "system", Text: prose(4100)}, {Role: "user", Text: prose(300) + "My account is " + account + "."}}
			for range 16 * (scale - 1) {
				history = append(history, message{Role: "user", Text: prose(120)}, message{Role: "assistant", Text: prose(380)})
			}
		}
		var session []request
		for n := range sessionCalls {
			tool := s%4 + 4*random.IntN(tools/4)
			r := request{Principal: principal{fmt.Sprint("u-", s), []string{roleOf(tool)}}, Messages: history}
			r.Args = map[string]any{"account": account, "amount": float64(random.IntN(100*capOf(tool))) / 100, "region": "eu", "note": prose(30)}
			switch fault := random.IntN(40); {
			case fault == 0:
				tool = (tool + 1) % tools
			case fault == 1:
				r.Args["region"] = "ap"
			case fault == 2 && withHistory:
				r.Args["account"] = "A-other"
			case fault <= 3:
				r.Args["amount"] = float64(capOf(tool)) + 0.01
			default:
				r.allowed = true
			}
			r.Tool = toolName(tool)
			if inSession {
				r.Session = sessionMark
			}
			session = append(session, r)
			if withHistory {
				id, result := fmt.Sprint("call_", n), map[string]any{"status": "done", "id": random.IntN(1e9), "summary": prose(340)}
				history = append(history[:len(history):len(history)],
					message{Role: "assistant", Tool: r.Tool, Arguments: asJSON(r.Args), CallID: id}, message{Role: "tool", Text: asJSON(result), CallID: id})
			}
		}
		w.sessions = append(w.sessions, session)
	}
	return w
}

// historyBytes is the mean size of the text in a request's messages.
func (w workload) historyBytes() (n int) {
	for _, session := range w.sessions {
		for _, r := range session {
			for _, m := range r.Messages {
				n += len(m.Text) + len(m.Tool) + len(m.Arguments) + len(m.CallID)
			}
		}
	}
	return n / (len(w.sessions) * sessionCalls)
}

func asJSON(v any) string {
	text, _ := json.Marshal(v) // It is given only text and numbers.
	return string(text)
}
