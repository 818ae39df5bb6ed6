package console

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

var handler = Handler([]byte("{}"))

func get(path string, headers ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	handler.ServeHTTP(w, r)
	return w
}

func TestOnlyTheConsolesFilesAreServedAndAllUnderItsPolicy(t *testing.T) {
	for path, want := range map[string]string{
		"/": "text/html", "/console/app.js": "text/javascript", "/console/css/base.css": "text/css", "/console/icon.svg": "image/svg+xml",
		"/console/": "", "/console/lib": "", "/console/../console.go": "", "/console/package.json": "",
	} {
		w := get(path)
		if (w.Code == http.StatusOK) != (want != "") || !strings.HasPrefix(w.Header().Get("Content-Type"), want) {
			t.Errorf("%s: got %d, %s", path, w.Code, w.Header().Get("Content-Type"))
		}
		if policy := w.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", path, policy)
		}
	}
}

func TestAFileIsCompressedAndSentOnce(t *testing.T) {
	plain, packed := get("/console/app.js"), get("/console/app.js", "Accept-Encoding", "gzip, br")
	z, err := gzip.NewReader(packed.Body)
	if err != nil {
		t.Fatal(err)
	}
	if text, _ := io.ReadAll(z); string(text) != plain.Body.String() || packed.Header().Get("Content-Encoding") != "gzip" {
		t.Errorf("got %.100q", text)
	}
	if again := get("/console/app.js", "If-None-Match", plain.Header().Get("ETag")); again.Code != http.StatusNotModified {
		t.Errorf("got %d", again.Code)
	}
}
