package rules

import (
	"errors"
	"net/mail"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// These errors never repeat their input, which may be personal data.
var (
	errURL   = errors.New("not a URL with a host")
	errEmail = errors.New("not one mail address")

	hasAuthority = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*:)?//`)
	endsInNumber = regexp.MustCompile(`(^|\.)(0x[0-9a-f]*|[0-9]+)$`)
	hostMapping  = idna.New(idna.MapForLookup(), idna.StrictDomainName(false))
)

func parseURL(link string) (map[string]any, error) {
	bare := !hasAuthority.MatchString(link)
	if bare {
		link = "//" + link
	}
	u, err := url.Parse(link)
	// Read as a bare link, mailto:x@example.com would have a user and a host.
	if err != nil || bare && u.User != nil {
		return nil, errURL
	}
	host, ok := canonicalHost(u.Hostname())
	if !ok {
		return nil, errURL
	}
	_, written, _ := strings.Cut(link, "//")
	return map[string]any{
		"scheme": u.Scheme, "host": host, "port": u.Port(), "path": u.Path, "query": u.RawQuery,
		// Models add a scheme or a last slash to a link that they were given without.
		"bare": strings.TrimSuffix(written, "/"),
	}, nil
}

// canonicalHost gives a host the spelling that a resolver would use. It refuses forms such as
// 0x7f.1, which clients read as an address and a rule would read as a name.
func canonicalHost(host string) (string, bool) {
	if strings.ContainsFunc(host, func(r rune) bool { return r >= utf8.RuneSelf }) {
		var err error
		if host, err = hostMapping.ToUnicode(host); err != nil {
			return "", false
		}
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().String(), true
	}
	return host, host != "" && !endsInNumber.MatchString(host) && !strings.ContainsAny(host, `/\@:?#%,;"'<> `)
}

func parseEmail(address string) (map[string]any, error) {
	parsed, err := mail.ParseAddress(address)
	if err != nil || strings.ContainsAny(address, "\r\n") {
		return nil, errEmail
	}
	at := strings.LastIndexByte(parsed.Address, '@')
	domain, ok := canonicalHost(parsed.Address[at+1:])
	if at < 0 || !ok {
		return nil, errEmail
	}
	local := parsed.Address[:at]
	return map[string]any{"address": local + "@" + domain, "local": local, "domain": domain}, nil
}

func pathWithin(p, dir string) (bool, error) {
	if strings.ContainsRune(p, 0) {
		return false, errors.New("the path holds a NUL")
	}
	if !path.IsAbs(p) || !path.IsAbs(dir) {
		return false, nil
	}
	return strings.HasPrefix(path.Clean(p)+"/", strings.TrimSuffix(path.Clean(dir), "/")+"/"), nil
}
