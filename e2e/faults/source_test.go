//go:build linux

package faults

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// A source answers look-ups. It calls a ticket good if that starts with "fair".
type source struct {
	// file is for --lookups.
	file string
	// broken, if set, answers in its place.
	broken atomic.Pointer[http.HandlerFunc]
	// vouched has the tickets that it has called good in a sound answer.
	vouched sync.Map
}

// breakdowns each say that the ticket is good, as far as they say anything.
var breakdowns = []http.HandlerFunc{
	func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "true", http.StatusServiceUnavailable) },
	func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "true</html>") },
	func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "true", strings.Repeat(" ", 1<<20)) },
	func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/moved", http.StatusFound) },
	func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, "true")
	},
}

func newSource(t *testing.T) *source {
	s := &source{file: filepath.Join(t.TempDir(), "sources.yaml")}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	check(t, os.WriteFile(s.file, fmt.Appendf(nil, "tickets: {url: '%s/tickets/{key}', timeout: %v, cache: 1m}", server.URL, patience/2), 0o600))
	return s
}

func (s *source) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ticket := path.Base(r.URL.Path)
	switch broken := s.broken.Load(); {
	case ticket == "moved":
		fmt.Fprint(w, true)
	case broken != nil:
		(*broken)(w, r)
	case strings.HasPrefix(ticket, "fair"):
		s.vouched.Store(ticket, true)
		fmt.Fprint(w, true)
	default:
		fmt.Fprint(w, false)
	}
}
