package rules

import (
	"errors"
	"net/mail"
	"regexp"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
)

func init() {
	declare(function{
		name: "email", params: []*cel.Type{text}, result: anyObject, cost: costOfParsing,
		run:        func(in input) (any, error) { return in.scope.parseEmail(in.text(0)) },
		needsScope: true,
		shape:      record(fields{"address": addressShape, "local": stringShape, "domain": hostShape}),
	})
}

var (
	// errEmail never repeats its input, which may be personal data.
	errEmail = errors.New("not one mail address")

	// Mail servers may send eve%other.example@, other.example!eve@ and an encoded word on to another domain.
	routedLocal = regexp.MustCompile(`%.*\.|\..*!|=\?.*\?=`)
)

func (s *Scope) parseEmail(text string) (map[string]any, error) {
	local, domain, err := splitAddress(text)
	if err != nil {
		return nil, err
	}
	spelt := s.env.punycode.spell(domain.canonical)
	return map[string]any{"address": s.env.addresses.spell(local + "@" + spelt), "local": local, "domain": spelt}, nil
}

type mailDomain struct{ written, canonical string }

func splitAddress(text string) (local string, domain mailDomain, err error) {
	parsed, err := mail.ParseAddress(text)
	if err != nil || strings.ContainsAny(text, "\r\n") || hidesAddress(text, parsed.Address) {
		return "", domain, errEmail
	}
	at := strings.LastIndexByte(parsed.Address, '@')
	written := parsed.Address[at+1:]
	canonical, ok := canonicalHost(written)
	if at < 0 || !ok || routedLocal.MatchString(parsed.Address[:at]) {
		return "", domain, errEmail
	}
	return parsed.Address[:at], mailDomain{written, canonical}, nil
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
