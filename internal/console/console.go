// Package console serves the web console. It is static files, which use only the public API.
package console

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

//go:embed web
var web embed.FS

// Trusted Types make the browser refuse any attempt to turn text into markup or script.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

var headers = map[string]string{
	"Content-Security-Policy":      contentSecurityPolicy,
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Permissions-Policy":           "camera=(), geolocation=(), microphone=(), payment=(), usb=()",
	"Referrer-Policy":              "no-referrer",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
	// The browser asks each time, so no page mixes the files of two releases.
	"Cache-Control": "no-cache",
	"Vary":          "Accept-Encoding",
}

// The system's own table of types may say anything, and a browser runs no module of the wrong type.
var types = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml",
}

type file struct {
	contentType, tag string
	plain, gzipped   []byte
}

func newFile(contentType string, plain []byte) file {
	var gzipped bytes.Buffer
	z := gzip.NewWriter(&gzipped)
	_, _ = z.Write(plain) // A buffer takes all.
	_ = z.Close()
	return file{contentType, fmt.Sprintf(`W/"%.12x"`, sha256.Sum256(plain)), plain, gzipped.Bytes()}
}

// readFiles returns each by the path of its URL.
func readFiles(policySchema []byte) map[string]file {
	all := map[string]file{}
	_ = fs.WalkDir(web, "web", func(name string, _ fs.DirEntry, _ error) error { // Embedded files can always be read.
		if contentType := types[path.Ext(name)]; contentType != "" {
			plain, _ := web.ReadFile(name)
			all["/console"+strings.TrimPrefix(name, "web")] = newFile(contentType, plain)
		}
		return nil
	})
	all["/console/policy.schema.json"] = newFile("application/json", policySchema)
	all["/"] = all["/console/index.html"]
	delete(all, "/console/index.html")
	return all
}

// Handler serves the page at / and its files under /console/. All links are relative, so a proxy may add a prefix.
// The editor completes keys from policySchema.
func Handler(policySchema []byte) http.Handler {
	files := sync.OnceValue(func() map[string]file { return readFiles(policySchema) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(w, r, files()) })
}

func serve(w http.ResponseWriter, r *http.Request, files map[string]file) {
	h := w.Header()
	for name, value := range headers {
		h.Set(name, value)
	}
	f, ok := files[r.URL.Path]
	if !ok {
		http.Error(w, "There is no such file. The console is at /.", http.StatusNotFound)
		return
	}
	h.Set("Content-Type", f.contentType)
	h.Set("ETag", f.tag)
	body := f.plain
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") && r.Header.Get("Range") == "" {
		h.Set("Content-Encoding", "gzip")
		body = f.gzipped
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}
