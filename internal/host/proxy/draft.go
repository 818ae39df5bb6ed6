package proxy

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/host/proxy/wire"
)

const (
	draftPath = "/interlock/draft"
	// mostSeenBytes is within the size of a policy.
	mostSeenBytes = 4 << 20
)

// seenTools has those of the requests that found no policy, by name.
type seenTools struct {
	mu    sync.Mutex
	tools map[string]wire.Tool
	bytes int
}

func (s *seenTools) add(tools []wire.Tool) (count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tools == nil {
		s.tools = map[string]wire.Tool{}
	}
	sizeOf := func(t wire.Tool) int { return len(t.Name) + len(t.Description) + len(t.Parameters) }
	for _, t := range tools {
		if bytes := s.bytes + sizeOf(t) - sizeOf(s.tools[t.Name]); t.Name != "" && bytes <= mostSeenBytes {
			s.tools[t.Name], s.bytes = t, bytes
		}
	}
	return len(s.tools)
}

func (s *seenTools) all() []wire.Tool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.tools), func(a, b wire.Tool) int { return strings.Compare(a.Name, b.Name) })
}

func (x *exchange) withoutPolicy() *refusal {
	if x.seen.add(x.tools) == 0 {
		return refuse(final, "no_policy", "The agent %q has no policy, so nothing passes. Send a request with its tools, and the proxy can draft one.", x.Agent)
	}
	address := "http://" + x.in.Host + draftPath
	if x.in.TLS != nil {
		address = "https://" + x.in.Host + draftPath
	}
	const format = "The agent %q has no policy, so nothing passes. Draft one from the tools that the proxy has seen, read it, and apply it: " +
		"curl -fsS %s > policy.yaml && interlock apply policy.yaml"
	return refuse(final, "no_policy", format, x.Agent, address)
}

// serveDraft leaves out the tools that the vendor runs, since to name one is to let it run unchecked.
func (p *Proxy) serveDraft(w http.ResponseWriter, r *http.Request) {
	seen := p.seen.all()
	if len(seen) == 0 {
		http.Error(w, "The proxy has seen no tools. It notes those of each request for which the agent has no policy.", http.StatusNotFound)
		return
	}
	var tools []*v1.Tool
	var advice string
	for _, t := range seen {
		if t.Runner == wire.Client {
			tools = append(tools, &v1.Tool{Name: t.Name, Description: t.Description, Parameters: t.Parameters})
		} else {
			advice += fmt.Sprintf("# The vendor runs %+q, so no rule can stop it. It is left out of requests unless you add it to the tools.\n", t.Name)
		}
	}
	draft, err := p.Draft(r.Context(), tools, r.URL.Query()["domain"])
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = w.Write(append([]byte(advice), draft...))
}
