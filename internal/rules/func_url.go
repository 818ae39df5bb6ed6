package rules

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"

	"github.com/interlock-pdp/interlock/internal/textform"
)

func init() {
	declare(function{
		name: "url", params: []*cel.Type{text}, result: anyObject, cost: costOfParsing,
		run:        func(in input) (any, error) { return in.scope.parseURL(in.text(0)) },
		needsScope: true,
		shape: record(fields{
			"scheme": schemeShape, "host": hostShape, "port": stringShape, "path": pathShape, "query": stringShape, "bare": stringShape,
			"params": objectShape,
		}),
	})
}

// These errors never repeat their input, which may be personal data.
var (
	errURL  = errors.New("not a URL with a host")
	errPath = errors.New("url: servers read the link's path in different ways")

	hasAuthority = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*:)?//`)
	// Browsers read http:80 as a link to an address, and not as a host and a port.
	browserSchemes = []string{"http", "https", "ws", "wss", "ftp", "file"}
	unreserved     = regexp.MustCompile(`^[\w.~-]$`)
)

// parseURL works the path out only if the rule reads it, so a rule on the host never fails for it.
func (s *Scope) parseURL(link string) (map[string]any, error) {
	u, link, err := parseLink(link)
	if err != nil {
		return nil, err
	}
	host, isHost := canonicalHost(u.Hostname())
	port, isPort := canonicalPort(u.Port())
	if !isHost || !isPort {
		return nil, errURL
	}
	authority, path, rest := splitLink(link)
	return map[string]any{
		"scheme": u.Scheme, "host": s.env.punycode.spell(host), "port": port, "query": canonicalQuery(u.RawQuery),
		"params": &lazy{compute: func() any { return paramsOf(u.RawQuery) }},
		"path": &lazy{compute: func() any {
			strict, lenient, ok := readPath(path)
			if !ok {
				return types.WrapErr(errPath)
			}
			return s.either(strict, lenient)
		}},
		// Models add a scheme or a last slash to a link that they were given without.
		"bare": &lazy{compute: func() any {
			written := strings.TrimSuffix(authority+path+rest, "/")
			if !climbs(path) {
				return written
			}
			_, resolved, ok := readPath(path)
			if !ok {
				// CEL drops errors when it compares two maps, so one reading must still tell this link from others.
				return s.either(written, types.WrapErr(errPath))
			}
			return s.either(written, strings.TrimSuffix(authority+resolved+rest, "/"))
		}},
	}, nil
}

// parseLink also returns the link with // before its host.
func parseLink(link string) (*url.URL, string, error) {
	bare := !hasAuthority.MatchString(link)
	if bare {
		link = "//" + link
	}
	u, err := url.Parse(link)
	if err != nil || bare && startsWithScheme(u) {
		return nil, "", errURL
	}
	return u, link, nil
}

// startsWithScheme tells a link such as mailto:x@example.com or https:/example.com, which was read as
// if it had no scheme, and so got a wrong host.
func startsWithScheme(u *url.URL) bool {
	return u.User != nil || strings.HasSuffix(u.Host, ":") || u.Port() != "" && slices.Contains(browserSchemes, strings.ToLower(u.Hostname()))
}

// splitLink returns the parts of a link after its scheme, as written. The rest is its query and fragment.
func splitLink(link string) (authority, path, rest string) {
	_, authority, _ = strings.Cut(link, "//")
	if i := strings.IndexAny(authority, "?#"); i >= 0 {
		authority, rest = authority[:i], authority[i:]
	}
	if i := strings.IndexByte(authority, '/'); i >= 0 {
		authority, path = authority[:i], authority[i:]
	}
	return authority, path, rest
}

// canonicalPort drops leading zeros.
func canonicalPort(port string) (string, bool) {
	if port == "" {
		return "", true
	}
	n, err := strconv.ParseUint(port, 10, 16)
	return strconv.FormatUint(n, 10), err == nil
}

// canonicalQuery decodes the characters that mean the same with an escape and without.
func canonicalQuery(query string) string {
	return textform.PercentEscape.ReplaceAllStringFunc(query, func(escape string) string {
		if char := textform.UnescapePercents(escape); unreserved.MatchString(char) {
			return char
		}
		return escape
	})
}

// paramsOf gives a list for each name, since servers differ in which of a repeated one they take.
func paramsOf(query string) any {
	values, err := url.ParseQuery(query)
	if err != nil {
		return types.NewErr("url: servers read the link's query in different ways")
	}
	params := make(map[string]any, len(values))
	for name, list := range values {
		params[name] = list
	}
	return params
}
