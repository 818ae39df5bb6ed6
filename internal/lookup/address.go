package lookup

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/interlock-pdp/interlock/internal/phrase"
)

const (
	placeholder = "{key}"
	maxKeyBytes = 1024
)

// An address is a URL with places for the parts of a key.
type address struct {
	// pieces are the texts around those places.
	pieces []string
	// inPath counts the places that come before the query.
	inPath int
}

func parseAddress(template string) (a address, _ error) {
	a.pieces = strings.Split(template, placeholder)
	start, err := url.Parse(a.pieces[0])
	whole, wholeErr := url.Parse(strings.Join(a.pieces, "x"))
	switch {
	case wholeErr != nil || whole.Scheme != "http" && whole.Scheme != "https" || whole.Host == "":
		return a, errors.New("url must be a link that starts with https:// or http://")
	case len(a.pieces) == 1:
		return a, fmt.Errorf("url needs %s, where the key goes", placeholder)
	case err != nil || start.Host != whole.Host || start.Path == "" && !strings.Contains(a.pieces[0], "?") || strings.Contains(template, "#"):
		return a, fmt.Errorf("%s can stand only in the path or the query", placeholder)
	case whole.User != nil:
		return a, errors.New("url cannot hold a password; give an Authorization header")
	}
	beforeQuery, _, _ := strings.Cut(template, "?")
	a.inPath = strings.Count(beforeQuery, placeholder)
	return a, nil
}

// with returns the URL for a key, which an agent may have written.
func (a address) with(key []string) (string, error) {
	if places := len(a.pieces) - 1; len(key) != places {
		return "", fmt.Errorf("the key has %s, and the source takes %d", phrase.Count(len(key), "part"), places)
	}
	var link strings.Builder
	link.WriteString(a.pieces[0])
	for i, part := range key {
		switch {
		case strings.TrimSpace(part) == "" || len(part) > maxKeyBytes || strings.ContainsFunc(part, unicode.IsControl):
			return "", fmt.Errorf("the key must be one line of 1 to %d bytes", maxKeyBytes)
		case i < a.inPath && mayLeaveItsPlace(part):
			return "", errors.New(`a key in a path cannot hold /, \, %, ; or ?, nor be only dots`)
		}
		link.WriteString(strings.ReplaceAll(url.QueryEscape(part), "+", "%20"))
		link.WriteString(a.pieces[i+1])
	}
	return link.String(), nil
}

// mayLeaveItsPlace allows for servers that decode or normalise a path before they route it, which escaping does not stop.
func mayLeaveItsPlace(part string) bool {
	part = norm.NFKC.String(part)
	beforeHash, _, _ := strings.Cut(part, "#")
	return strings.ContainsAny(part, `/\%;?`) || beforeHash != "" && strings.Trim(beforeHash, ". ") == ""
}
