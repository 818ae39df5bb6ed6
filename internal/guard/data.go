package guard

import (
	"regexp"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/guard/personal"
	"github.com/interlock-pdp/interlock/internal/script"
)

var kindHits = map[v1.DataKind]Hit{
	v1.DataKind_DATA_KIND_EMAIL:  {What: "an email address", With: "[EMAIL]"},
	v1.DataKind_DATA_KIND_PHONE:  {What: "a phone number", With: "[PHONE]"},
	v1.DataKind_DATA_KIND_CARD:   {What: "a card number", With: "[CARD]"},
	v1.DataKind_DATA_KIND_IBAN:   {What: "an IBAN", With: "[IBAN]"},
	v1.DataKind_DATA_KIND_SSN:    {What: "a Social Security number", With: "[SSN]"},
	v1.DataKind_DATA_KIND_IP:     {What: "an IP address", With: "[IP]"},
	v1.DataKind_DATA_KIND_SECRET: {What: "a secret", With: "[SECRET]"},
}

// Personal finds these kinds of personal data.
func Personal(kinds personal.Kinds) Finder {
	return func(text, label string) (hits []Hit) {
		personal.Find(text, label, kinds, func(kind v1.DataKind, start, end int) {
			h := kindHits[kind]
			h.Start, h.End = start, end
			hits = append(hits, h)
		})
		return hits
	}
}

// Pattern finds an author's own kind of data. Its placeholder is the name in capitals.
func Pattern(name string, pattern *regexp.Regexp) Finder {
	with := "[" + strings.Map(func(r rune) rune {
		if script.IsWord(r) {
			return r
		}
		return '_'
	}, strings.ToUpper(name)) + "]"
	return func(text, _ string) (hits []Hit) {
		for _, at := range pattern.FindAllStringIndex(text, -1) {
			if at[1] > at[0] {
				hits = append(hits, Hit{at[0], at[1], "text that matches the pattern", with})
			}
		}
		return hits
	}
}

// A Redactor removes every kind of personal data, and what its finders find.
type Redactor []Finder

// Redact returns the text with placeholders. JSON stays JSON.
func (r Redactor) Redact(text, label string) string {
	hits := PersonalData.In(text, label)
	for _, find := range r {
		hits = append(hits, find.In(text, label)...)
	}
	return Remove(text, hits)
}
