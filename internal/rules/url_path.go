package rules

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/interlock-pdp/interlock/internal/textform"
)

// readPath reads a link's path as two servers would, between which the others lie. Both decode it and
// resolve . and .. in it. The strict one does no more. For the lenient one, see lenientSegments.
//
// It reports false where no two readings cover the rest: for a control character, at which some servers
// stop, and for a path that the two split differently and that also climbs.
func readPath(written string) (strict, lenient string, ok bool) {
	strictParts, lenientParts := strictSegments(written), lenientSegments(written)
	if slices.ContainsFunc(lenientParts, hasControl) || climbs(written) && !slices.Equal(strictParts, lenientParts) {
		return "", "", false
	}
	return resolve(strictParts), resolve(lenientParts), true
}

// climbs reports whether any server may find . or .. in a path.
func climbs(written string) bool { return slices.ContainsFunc(lenientSegments(written), isDots) }

func isDots(segment string) bool { return segment == "." || segment == ".." }

// hasControl also finds the bytes C0 and C1, which start an overlong spelling of a dot or a slash.
func hasControl(segment string) bool {
	return strings.ContainsFunc(segment, unicode.IsControl) || strings.IndexByte(segment, 0xC0) >= 0 || strings.IndexByte(segment, 0xC1) >= 0
}

// strictSegments keeps an encoded slash encoded, since it parts nothing.
func strictSegments(written string) []string {
	segments := strings.Split(strings.TrimPrefix(written, "/"), "/")
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(textform.UnescapePercents(segment), "/", "%2F")
	}
	return segments
}

// lenientSegments does all that some server or proxy does. It decodes more than once, normalises
// Unicode, takes a backslash or an encoded slash for a slash, merges slashes, and drops a segment's
// ;parameters and the spaces at its end.
func lenientSegments(written string) (segments []string) {
	const decodings = 3
	for range decodings {
		written = textform.UnescapePercents(written)
	}
	parts := strings.Split(strings.ReplaceAll(norm.NFKC.String(written), `\`, "/"), "/")
	for i, part := range parts {
		name, _, _ := strings.Cut(part, ";")
		name = strings.TrimRight(name, " ")
		if isLast := i == len(parts)-1; name != "" || isLast {
			segments = append(segments, name)
		}
	}
	return segments
}

// resolve joins segments into a path with no . or .. in it, as RFC 3986 does.
func resolve(segments []string) string {
	var kept []string
	for i, segment := range segments {
		if segment == ".." && len(kept) > 0 {
			kept = kept[:len(kept)-1]
		}
		switch {
		case !isDots(segment):
			kept = append(kept, segment)
		case i == len(segments)-1:
			kept = append(kept, "")
		}
	}
	return "/" + strings.Join(kept, "/")
}
