package rules

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"github.com/interlock-pdp/interlock/internal/textform"
)

var (
	endsInNumber = regexp.MustCompile(`(^|\.)(0x[0-9a-f]*|[0-9]+)$`)
	hostMapping  = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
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

// punycodeLabels are those that a policy's literals hold, or start. A call's host is given to rules
// as the policy writes it, so that the other spelling does not get round a list.
type punycodeLabels []string

var punycodeLabel = regexp.MustCompile(`xn--[a-z0-9-]*`)

func (labels *punycodeLabels) learn(literal string) {
	*labels = append(*labels, punycodeLabel.FindAllString(literal, -1)...)
}

// spell takes a canonical host, which is in Unicode.
func (labels *punycodeLabels) spell(host string) string {
	if len(*labels) == 0 {
		return host
	}
	encoded, err := idna.Punycode.ToASCII(host)
	if err == nil && slices.ContainsFunc(*labels, func(label string) bool { return strings.Contains(encoded, label) }) {
		return encoded
	}
	return host
}
