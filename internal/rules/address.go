package rules

import (
	"errors"
	"net/mail"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	"cel.dev/cel-go/common/types"
	"golang.org/x/net/idna"

	"github.com/interlock-pdp/interlock/internal/textform"
)

var (
	// errEmail never repeats its input, which may be personal data.
	errEmail = errors.New("not one mail address")

	endsInNumber = regexp.MustCompile(`(^|\.)(0x[0-9a-f]*|[0-9]+)$`)
	hostMapping  = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
	// Mail servers may send eve%other.example@, other.example!eve@ and an encoded word on to another domain.
	routedLocal = regexp.MustCompile(`%.*\.|\..*!|=\?.*\?=`)
)

// canonicalHost gives a host one spelling, in Unicode. It refuses forms such as 0x7f.1, which clients
// read as an address and a rule would read as a name.
func canonicalHost(host string) (string, bool) {
	const maxBytes = 1024 // No resolver takes as much, and Punycode takes quadratic time.
	if len(host) > maxBytes {
		return "", false
	}
	if !textform.IsASCII(host) || strings.Contains(strings.ToLower(host), "xn--") {
		var err error
		host, err = hostMapping.ToUnicode(host)
		if err != nil {
			return "", false
		}
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return address.WithZone("").Unmap().String(), true
	}
	hasEmptyLabel := slices.Contains(strings.Split(host, "."), "")
	return host, !hasEmptyLabel && !endsInNumber.MatchString(host) && !strings.ContainsAny(host, `/\@:?#%,;"'<> `)
}

// parseEmail is email.
func (s *Scope) parseEmail(text string) (map[string]any, error) {
	parsed, err := mail.ParseAddress(text)
	if err != nil || strings.ContainsAny(text, "\r\n") || hidesAddress(text, parsed.Address) {
		return nil, errEmail
	}
	at := strings.LastIndexByte(parsed.Address, '@')
	domain, ok := canonicalHost(parsed.Address[at+1:])
	if at < 0 || !ok || routedLocal.MatchString(parsed.Address[:at]) {
		return nil, errEmail
	}
	local, domain := parsed.Address[:at], s.env.spellings.host(domain)
	return map[string]any{"address": s.env.spellings.address(local + "@" + domain), "local": local, "domain": domain}, nil
}

// hidesAddress reports whether a name or a comment holds another address, which a tool that
// splits at commas or looks for an @ would also write to.
func hidesAddress(text, address string) bool {
	if strings.Count(text, "@") == strings.Count(address, "@") {
		return false
	}
	return slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\"'<>(),;", r) }), func(word string) bool {
		return strings.Contains(strings.Trim(word, "@"), "@") && !strings.EqualFold(word, address)
	})
}

// pathWithin is path_within.
func (s *Scope) pathWithin(p, dir string) (any, error) {
	if strings.ContainsRune(p, 0) {
		return false, errors.New("the path holds a NUL")
	}
	if !path.IsAbs(p) || !path.IsAbs(dir) {
		return s.either(false, types.NewErr("path_within: the path is relative, so give it in full")), nil
	}
	inside := isWithin(p, dir)
	if onWindows := isWithin(strings.ReplaceAll(p, `\`, "/"), strings.ReplaceAll(dir, `\`, "/")); onWindows != inside {
		return false, errors.New("the answer depends on whether a backslash parts folders")
	}
	return inside, nil
}

func isWithin(p, dir string) bool {
	return strings.HasPrefix(path.Clean(p)+"/", strings.TrimSuffix(path.Clean(dir), "/")+"/")
}
