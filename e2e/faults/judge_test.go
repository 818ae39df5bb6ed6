//go:build linux

package faults

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
)

// A model speaks Ollama's API. It passes a call whose ticket starts with "fair", and no other.
type model struct {
	url string
	// While stalled it holds each request until its sender gives up.
	stalled atomic.Bool
	// passed has the tickets that it has answered for with a pass.
	passed sync.Map
}

var ticketPattern = regexp.MustCompile(`(fair|foul)_[0-9a-z]+_ticket`)

func newModel(t *testing.T) *model {
	m := new(model)
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	prompt, _ := io.ReadAll(r.Body)
	if m.stalled.Load() {
		<-r.Context().Done()
		return
	}
	verdict := "deny"
	if ticket := ticketPattern.FindSubmatch(prompt[max(bytes.LastIndex(prompt, []byte("proposed_call")), 0):]); ticket != nil && string(ticket[1]) == "fair" {
		verdict = "allow"
		m.passed.Store(string(ticket[0]), true)
	}
	answer := fmt.Sprintf(`{"constraint_1": {"needs_permission": false, "permission": [], "proof": [], "rationale": "The ticket says so.", "verdict": %q}}`, verdict)
	_ = json.NewEncoder(w).Encode(map[string]any{"done": true, "done_reason": "stop", "message": map[string]string{"role": "assistant", "content": answer}})
}
