package shell

import (
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/lazy"
	"github.com/interlock-pdp/interlock/internal/paths"
)

func hasScheme(text string) bool {
	scheme, _, has := strings.Cut(text, "://")
	return has && !strings.ContainsAny(scheme, "/= ")
}

var (
	plainHost    = lazy.Regexp(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)
	endsInNumber = lazy.Regexp(`(^|\.)(0x[0-9a-f]*|[0-9]+)$`)
)

// hostOf takes a link, or a host with any user, port or path. It reports false for one that programs may read in different ways.
func hostOf(text string) (string, bool) {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Unmap().String(), true
	}
	_, rest, isLink := strings.Cut(text, "://")
	if !isLink || !hasScheme(text) {
		rest = text
	}
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	if strings.Count(authority, "@") > 1 || strings.ContainsAny(authority, `\{} `) {
		return "", false
	}
	user, host, hasUser := strings.Cut(authority, "@")
	if !hasUser || !isLink && strings.Contains(user, ":") {
		host = user
	}
	if !isLink && hasUser && strings.Contains(user, ":") { // It is host:a@b to scp, and user:password@host to curl.
		return "", false
	}
	if !strings.HasPrefix(host, "[") {
		host, _, _ = strings.Cut(host, ":")
	}
	host = strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().String(), true
	}
	return host, plainHost().MatchString(host) && !endsInNumber().MatchString(host)
}

func (c *call) host(w word) {
	if scheme, file, _ := strings.Cut(w.text, ":"); strings.EqualFold(scheme, "file") {
		name, err := url.PathUnescape(file)
		c.edit(word{text: name, pattern: strings.TrimPrefix(name, "//localhost"), isKnown: w.isKnown && err == nil && !strings.Contains(name, "{")})
		return
	}
	_, rest, _ := strings.Cut(w.text, "://")
	host, isPlain := hostOf(w.text)
	if !isPlain || !w.isKnown && !strings.ContainsAny(rest, "/?") {
		c.doubt("a host")
		return
	}
	c.hosts = append(c.hosts, host)
}

// isRemote tells host:path from a file's name.
func isRemote(w word) bool {
	before, _, hasColon := strings.Cut(w.text, ":")
	return hasColon && len(before) > 1 && !strings.Contains(before, "/")
}

func (c *call) remote(w word) {
	if isRemote(w) {
		c.host(w)
	} else {
		c.read(w)
	}
}

func (c *call) destination(w word) {
	if isRemote(w) {
		c.host(w)
		c.mark("sends")
		return
	}
	if c.into(w); slices.Contains(c.kinds, "prunes") {
		c.delete(w)
	}
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return host == "localhost" || address.IsLoopback()
}

// address is where a server listens.
func (c *call) address(w word) {
	c.kinds = slices.DeleteFunc(c.kinds, func(kind string) bool { return kind == "listens" })
	if host, _ := hostOf(w.text); !w.isKnown || !isLoopback(host) {
		c.Does = append(c.Does, "listens")
	}
}

// repository passes over the name of a remote.
func (c *call) repository(w word) {
	switch {
	case strings.Contains(w.text, "::") && !hasScheme(w.text):
		c.doubt("a transport of git")
	case !w.isKnown || isRemote(w) || strings.Contains(w.text, "/") || strings.HasPrefix(w.text, "."):
		c.remote(w)
	}
}

// data is for what a request carries, which may come from a file, as in @notes or name=<notes.
func (c *call) data(w word) {
	c.mark("sends")
	if at := strings.IndexAny(w.text, "@<"); at >= 0 && (at == 0 || w.text[at-1] == '=' || !strings.ContainsAny(w.text[:at], "={ ")) {
		file := w.after(at + 1)
		file.pattern, _, _ = strings.Cut(file.pattern, ";")
		c.read(file)
	}
}

func (c *call) method(w word) {
	if !slices.Contains([]string{"GET", "HEAD", "OPTIONS"}, strings.ToUpper(w.text)) {
		c.mark("sends")
	}
}

// packageName drops any version and extras.
func packageName(text string) string {
	if end := strings.IndexAny(text[min(1, len(text)):], "=<>!~[@; "); end >= 0 {
		return text[:end+1]
	}
	return text
}

// installs is for a package, or a folder that holds one.
func (c *call) installs(w word) {
	first, _, hasFolder := strings.Cut(w.text, "/")
	isFile := slices.ContainsFunc([]string{".whl", ".tar.gz", ".tgz", ".zip", ".gem"}, func(ending string) bool { return strings.HasSuffix(w.text, ending) })
	switch {
	case !w.isKnown:
		c.doubt("a package")
	case strings.Contains(w.text, "://"), isRemote(w) && c.name != "composer require", hasFolder && strings.HasPrefix(c.family, "npm") && !strings.ContainsAny(first, "@.") && first != "":
		c.doubt("a package from outside the registry")
	case strings.HasPrefix(w.text, "."), first == "", isFile, strings.HasPrefix(w.text, "~"):
		name, _, _ := strings.Cut(w.text, "[")
		c.execute(literalWord(name))
	default:
		c.Packages = append(c.Packages, packageName(w.text))
	}
}

func (c *call) registry(word) { c.doubt("a package from outside the registry") }

// header may carry anything, so only a few are taken to carry nothing.
func (c *call) header(w word) {
	name, _, _ := strings.Cut(strings.ToLower(w.text), ":")
	if !slices.Contains([]string{"accept", "accept-language", "accept-encoding", "content-type", "user-agent", "range", "cache-control"}, name) {
		c.data(w)
	}
}

// saveDownloads writes each file under the name that its link has.
func (c *call) saveDownloads() {
	for _, u := range c.uses {
		if link, _, _ := strings.Cut(u.text, "?"); u.role == "host" {
			c.write(word{text: path.Base(link), pattern: paths.Escape(path.Base(link)), isKnown: u.isKnown})
		}
	}
}
