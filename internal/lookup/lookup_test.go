package lookup

import (
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"
)

func read(t *testing.T, text string, args ...any) (Sources, error) {
	file := filepath.Join(t.TempDir(), "sources.yaml")
	if err := os.WriteFile(file, fmt.Appendf(nil, text, args...), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadFile(file, slog.New(slog.DiscardHandler))
}

func open(t *testing.T, settings string, handler http.HandlerFunc) Sources {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	sources, err := read(t, "s: {url: '%s/things/{key}', %s}", server.URL, settings)
	if err != nil {
		t.Fatal(err)
	}
	return sources
}

func TestAKeyStaysInItsPlace(t *testing.T) {
	a, _ := parseAddress("https://orders.example/v1/{key}/total?for={key}&x=1")
	piece := rapid.SampledFrom([]string{"a", ".", "..", "/", `\`, "%2e", "%", "?", "#", "&x=2", "@", ":", ";", " ", "+", "／", "．", "é", "\n", "{key}"})
	part := rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(piece, 0, 3).Draw(t, "pieces"), "") })
	rapid.Check(t, func(t *rapid.T) {
		key := []string{part.Draw(t, "path"), part.Draw(t, "query")}
		link, err := a.with(key)
		if err != nil {
			return
		}
		u, err := url.Parse(link)
		if err != nil || u.Host != "orders.example" || u.Fragment != "" || u.Query().Get("for") != key[1] || len(u.Query()["x"]) != 1 {
			t.Fatalf("got %s", link)
		}
		if decoded := path.Clean(u.Path); decoded != "/v1/"+key[0]+"/total" || strings.Count(decoded, "/") != 3 {
			t.Fatalf("got %s", link)
		}
	})
	if link, err := a.with([]string{"#1001 é", "a/b"}); link != "https://orders.example/v1/%231001%20%C3%A9/total?for=a%2Fb&x=1" {
		t.Errorf("got %s, %v", link, err)
	}
}

func TestEachFailureIsNamedWithoutTheAddress(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"status 500":     func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(500) },
		"status 204":     func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(204) },
		"status 302":     func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/elsewhere", http.StatusFound) },
		"not valid JSON": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"limit of 10":    func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "12345678901") },
		"longer than":    func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"connection": func(w http.ResponseWriter, _ *http.Request) { // What arrives is JSON too.
			w.Header().Set("Content-Length", "4")
			fmt.Fprint(w, "10")
		},
	} {
		timeout := "30s"
		if want == "longer than" {
			timeout = "10ms"
		}
		got := open(t, "max_bytes: 10, timeout: "+timeout, handler).Look(t.Context(), "a", "s", []string{"k"})
		if cause := got.Record.Error; !strings.Contains(cause, want) || strings.Contains(cause, "127.0.0.1") || got.Value != nil || got.IsFinal {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestACacheKeepsAnswersForItsTimeAndNoFailure(t *testing.T) {
	for cache, want := range map[string]string{"1h": " 2 2 3", "1ns": " 2 3 4", "0s": " 2 3 4"} {
		var asked atomic.Int32
		sources := open(t, "timeout: 30s, cache: "+cache, func(w http.ResponseWriter, _ *http.Request) {
			if asked.Add(1) == 1 {
				w.WriteHeader(503)
			}
			fmt.Fprint(w, "\ufeff", asked.Load())
		})
		var got []string
		for _, key := range []string{"a", "a", "a", "b"} {
			got = append(got, sources.Look(t.Context(), "a", "s", []string{key}).Record.Json)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("a cache of %s: got %q", cache, got)
		}
	}
}

func TestASourceGetsItsCredentialOverTLS(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "%q", r.Header.Get("Authorization")) }))
	defer server.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TOKEN", "abc\n")
	sources, err := read(t, "s: {url: '%s/{key}', timeout: 30s, ca: %q, headers: {Authorization: 'Bearer ${TOKEN}'}}\nuntrusted: {url: '%[1]s/{key}'}", server.URL, authority)
	if err != nil {
		t.Fatal(err)
	}
	if got := sources.Look(t.Context(), "a", "s", []string{"k"}).Record; got.Json != `"Bearer abc"` {
		t.Errorf("got %v", got)
	}
	if got := sources.Look(t.Context(), "a", "untrusted", []string{"k"}).Record; got.Error == "" {
		t.Errorf("got %v", got)
	}
}

func TestBadSettingsAreRefusedAtStart(t *testing.T) {
	for settings, want := range map[string]string{
		"url: 'https://{key}.example/'": "only in the path", "url: 'https://example{key}'": "only in the path", "url: 'https://example:1{key}/'": "url must be",
		"url: 'https://example/#{key}'": "only in the path", "url: 'https://example/'": "needs {key}", "url: 'file:///{key}'": "url must be",
		"url: 'https://a:b@example/{key}'": "password", "url: 'https://example/{key}', timeout: 5": "time.Duration", "url: 'https://example/{key}', cash: 1s": "cash",
		"url: 'https://example/{key}', headers: {A: '${NOT_SET_ANYWHERE}'}": "not set", "url: 'https://example/{key}', agents: []": "agents is empty",
	} {
		if _, err := read(t, "s: {%s}", settings); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", settings, err, want)
		}
	}
}
