package provenance

import (
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/textform"
)

// FromUser answers whether the user or the system wrote a value. Nobody wrote a blank one.
func (x *Index) FromUser(s *Search, value string) (Answer, error) {
	value = textform.Fold(value)
	found := !isBlank(value) && x.fromUser(s, value)
	return s.answer(found, value)
}

// Trusted answers whether a value is from the user, or stands in a trusted field of a result.
func (x *Index) Trusted(s *Search, value string) (Answer, error) {
	value = textform.Fold(value)
	found := !isBlank(value) && (x.fromUser(s, value) || x.fromTrustedField(s, value))
	return s.answer(found, value)
}

func isBlank(value string) bool { return strings.TrimSpace(value) == "" }

func (x *Index) fromUser(s *Search, value string) bool { return x.userMessageWith(s, value) >= 0 }

// userMessageWith returns the first user or system message that has the value, or -1. It reads no tool
// results, which are most of a history.
func (x *Index) userMessageWith(s *Search, value string) int {
	for i := len(x.userText); i < len(x.history.Messages); i++ {
		m := x.history.Messages[i]
		var said string
		if (m.Role == v1.Role_ROLE_USER || m.Role == v1.Role_ROLE_SYSTEM) && !x.history.Untrusted(i) {
			said = textform.Fold(m.Text)
		}
		x.userText = append(x.userText, said)
	}
	return slices.IndexFunc(x.userText, func(said string) bool { return said != "" && s.stands(value, said) })
}

func (x *Index) fromTrustedField(s *Search, value string) bool {
	return x.trustedResultWith(s, value) >= 0
}

// trustedResultWith returns the result that has the value in a trusted field, or -1. It stops at the first
// call that was given the value: any later result may be an echo.
func (x *Index) trustedResultWith(s *Search, value string) int {
	loose := loosen(value)
	for i, source := range x.readSources() {
		if s.stands(loose, source.passed) {
			break
		}
		if s.stands(value, source.vouched) && x.OK(i) {
			return i
		}
	}
	return -1
}
