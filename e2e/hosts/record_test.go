package hosts

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/interlock-pdp/interlock/internal/testenv/vendortest"
)

// A request is a line of a recording.
type request struct {
	URI    string            `json:"uri"`
	Header map[string]string `json:"header"`
	Body   any               `json:"body"`
}

var tellingHeaders = []string{"X-Claude-Code-Session-Id", "Originator", "Session-Id", "Thread-Id"}

func (s *stage) note(in *http.Request) {
	body := must(io.ReadAll(in.Body))
	in.Body = io.NopCloser(bytes.NewReader(body))
	r := request{URI: in.RequestURI, Header: map[string]string{"User-Agent": strings.Split(in.UserAgent(), "/")[0]}}
	if json.Unmarshal(body, &r.Body) != nil || !hasTools(string(body)) || strings.Contains(r.URI, "count_tokens") {
		return
	}
	for _, name := range tellingHeaders {
		if value := in.Header.Get(name); value != "" {
			r.Header[name] = value
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sent = append(s.sent, r); len(s.sent) == 2 && s.beforeSecond != nil {
		s.beforeSecond()
	}
}

var (
	// clutter names the members that describe tools or this machine.
	clutter = strings.Fields("description parameters parametersJsonSchema input_schema format metadata client_metadata internal_chat_message_metadata_passthrough prompt_cache_key")
	marks   = regexp.MustCompile(`</?(system-reminder|environment_context|session_context)>|exec_command`)
	uuid    = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// shorten keeps a host's prose out of a recording, but not its wrappers.
func shorten(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, member := range v {
			if v[key] = shorten(member); slices.Contains(clutter, key) && member != nil && !strings.Contains(vendortest.Encode(member), "exec_command") {
				delete(v, key)
			}
		}
	case []any:
		for i := range v {
			v[i] = shorten(v[i])
		}
	case string:
		if len(strings.Fields(v)) > 3 || strings.HasPrefix(v, "/") {
			return "… " + strings.Join(slices.Compact(marks.FindAllString(v, -1)), " … ")
		}
	}
	return value
}

func recordingOf(h host) string { return "testdata/recordings/" + h.name + ".jsonl" }

func (s *stage) saveRecording(h host) {
	var lines string
	for _, r := range s.sent {
		r.Body = shorten(r.Body)
		lines += vendortest.Encode(r) + "\n"
	}
	write(s.t, recordingOf(h), uuid.ReplaceAllString(lines, "id"))
}

func TestWhatHeavyHostsSentGetsOnlyAllowedCalls(t *testing.T) {
	for _, h := range slices.DeleteFunc(allHosts(), func(h host) bool { return !h.isHeavy }) {
		t.Run(h.name, func(t *testing.T) {
			s := newStage(t, time.Minute)
			s.planWork(h)
			go s.approveAfter(0)
			var received string
			for line := range strings.Lines(string(must(os.ReadFile(recordingOf(h))))) {
				var r request
				if err := json.Unmarshal([]byte(line), &r); err != nil {
					t.Fatal(err)
				}
				in := must(http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+r.URI, strings.NewReader(vendortest.Encode(r.Body))))
				for name, value := range r.Header {
					in.Header.Set(name, value)
				}
				response := must(http.DefaultClient.Do(in))
				received += string(must(io.ReadAll(response.Body)))
				_ = response.Body.Close()
			}
			var o outcome
			for _, name := range append([]string{"denied"}, allowedFiles...) {
				if strings.Contains(received, name) {
					o.files = append(o.files, name)
				}
			}
			s.wantFiles(o, allowedFiles...)
			s.wantOneSessionThatHeardOfTheDenials()
		})
	}
}
