// Package vendortest is a model vendor that answers from a script, in any of the four APIs that the proxy speaks.
// Like the real ones, it refuses a conversation with an unanswered call, or with signed reasoning that has changed.
package vendortest

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Each reply uses so many tokens.
const (
	InputTokens  = 100
	OutputTokens = 10
)

// A Call is one that the model makes. Arguments is JSON.
type Call struct{ Tool, Arguments string }

// A Turn is one reply of the model.
type Turn struct {
	Thought, Text string
	Calls         []Call
	// Before runs before the reply, and Pause after each event of its stream.
	Before func()
	Pause  func(event string)
	// Edit changes the bytes of the whole reply.
	Edit func(reply string) string
	// Piece, if set, is how many bytes are sent at a time.
	Piece int
	// Raw answers in its place.
	Raw http.HandlerFunc
}

// A Request is one that the vendor has taken.
type Request struct {
	URI    string
	Header http.Header
	Body   string
}

// A Vendor says "Done." once its script is over.
type Vendor struct {
	URL string
	// IsAside, if set, picks the requests that get no turn of the script.
	IsAside func(Request) bool

	t        testing.TB
	mu       sync.Mutex
	script   []Turn
	requests []Request
	// stored has the IDs of all replies, each with those of its calls.
	stored map[string][]string
}

// Start serves on loopback. A request that a real vendor would refuse fails the test.
func Start(t testing.TB) *Vendor {
	v := &Vendor{t: t, stored: map[string][]string{}}
	server := httptest.NewServer(v)
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	v.URL = server.URL
	return v
}

// Plan adds to the script.
func (v *Vendor) Plan(turns ...Turn) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.script = append(v.script, turns...)
}

// Left counts the turns that have not been taken.
func (v *Vendor) Left() int {
	v.mu.Lock()
	defer v.mu.Unlock()
	return len(v.script)
}

// Requests returns all so far.
func (v *Vendor) Requests() []Request {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.requests)
}

// Last returns the latest request.
func (v *Vendor) Last() Request {
	requests := v.Requests()
	if len(requests) == 0 {
		v.t.Fatal("the vendor has had no request")
	}
	return requests[len(requests)-1]
}

// Forget drops the requests so far.
func (v *Vendor) Forget() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.requests = nil
}

// A reply is a turn with the number that its IDs are made from.
type reply struct {
	Turn
	number  int
	request Object
}

func (r reply) id(prefix string) string { return fmt.Sprintf("%s_%012d", prefix, r.number) }

func (r reply) callID(i int) string { return fmt.Sprint(r.id("call"), "_", i) }

type dialect interface {
	check(v *Vendor, request Object) error
	whole(r reply) Object
	// events returns each with the blank line that ends it.
	events(r reply) []string
}

func dialectOf(path string) dialect {
	switch {
	case strings.HasSuffix(path, "/chat/completions"):
		return chat{}
	case strings.HasSuffix(path, "/responses"):
		return responses{}
	case strings.HasSuffix(path, "/messages"):
		return anthropic{}
	case strings.HasSuffix(path, "enerateContent"):
		return gemini{}
	}
	return nil
}

func (v *Vendor) ServeHTTP(w http.ResponseWriter, in *http.Request) {
	if in.Header.Get("Upgrade") != "" { // Codex then uses HTTP.
		w.WriteHeader(http.StatusUpgradeRequired)
		return
	}
	body, _ := io.ReadAll(in.Body)
	d := dialectOf(in.URL.Path)
	r, err := v.take(d, Request{in.RequestURI, in.Header, string(body)})
	if err != nil {
		v.t.Errorf("the vendor refuses a request: %v\n%.3000s", err, body[max(0, len(body)-3000):])
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if r.Before != nil {
		r.Before()
	}
	w.Header().Set("Content-Type", "application/json")
	switch isGeminiStream := strings.HasSuffix(in.URL.Path, ":streamGenerateContent"); {
	case r.Raw != nil:
		r.Raw(w, in)
	case d == nil:
		fmt.Fprint(w, "{}")
	case isGeminiStream && in.URL.Query().Get("alt") != "sse":
		r.write(w, "["+Encode(d.whole(r))+"]")
	case isGeminiStream || r.request["stream"] == true:
		w.Header().Set("Content-Type", "text/event-stream")
		r.write(w, d.events(r)...)
	default:
		r.write(w, Encode(d.whole(r)))
	}
}

func (v *Vendor) take(d dialect, in Request) (r reply, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.requests = append(v.requests, in)
	if d == nil {
		return r, nil
	}
	if err := json.Unmarshal([]byte(in.Body), &r.request); err != nil {
		return r, err
	}
	if tools, has := r.request["tools"].([]any); has && len(tools) == 0 && d != (responses{}) {
		return r, errors.New("the list of tools is empty")
	}
	if err := d.check(v, r.request); err != nil {
		return r, err
	}
	r.Text = "Done."
	if v.IsAside != nil && v.IsAside(in) {
		return r, nil
	}
	if r.number = len(v.stored) + 1; len(v.script) > 0 {
		r.Turn, v.script = v.script[0], v.script[1:]
	}
	var calls []string
	for i := range r.Calls {
		calls = append(calls, r.callID(i))
	}
	v.stored[r.id("resp")] = calls
	return r, nil
}

func (r reply) write(w http.ResponseWriter, events ...string) {
	if r.Edit != nil {
		events = []string{r.Edit(strings.Join(events, ""))}
	}
	if r.Piece > 0 {
		whole := []byte(strings.Join(events, ""))
		events = nil
		for piece := range slices.Chunk(whole, r.Piece) {
			events = append(events, string(piece))
		}
	}
	for _, e := range events {
		fmt.Fprint(w, e)
		_ = http.NewResponseController(w).Flush()
		if r.Pause != nil {
			r.Pause(e)
		}
	}
}

// sign stands for a vendor's signature of some reasoning.
func sign(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.StdEncoding.EncodeToString(sum[:12])
}

// pieces cuts a text as a model's tokens would.
func pieces(text string) (all []string) {
	for piece := range slices.Chunk([]rune(text), 7) {
		all = append(all, string(piece))
	}
	return all
}

// pending has the calls that await their results.
type pending []string

func (p *pending) answer(id string) error {
	at := slices.Index(*p, id)
	if at < 0 {
		return fmt.Errorf("the result for %q has no call", id)
	}
	*p = slices.Delete(slices.Clone(*p), at, at+1)
	return nil
}

func (p *pending) settled() error {
	if len(*p) > 0 {
		return fmt.Errorf("the calls %q have no result", *p)
	}
	return nil
}
