package review

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/guard"
)

// redact puts made-up values in place of personal data. A placeholder would not do: rules compare
// values with each other and with the policy, and schemas check their form.
func redact(t *v1.PolicyTest, patterns guard.Redactor, policies []*v1.Policy) {
	s := standIns{domains: map[string]string{}, rules: rulesOf(policies)}
	guard.Replace(guard.Any(append(patterns, guard.PersonalData)...), s.of, func(r guard.Replacer) {
		for _, turn := range t.History {
			for _, text := range []*string{&turn.System, &turn.User, &turn.Assistant, &turn.Args, &turn.Result} {
				r.Text(text, "")
			}
		}
		for _, source := range slices.Sorted(maps.Keys(t.Lookups)) {
			answers := t.Lookups[source]
			r.Text(&answers, "")
			t.Lookups[source] = answers
		}
		r.Text(&t.Args, "")
		r.Text(&t.Answer, "")
		if t.Principal != nil {
			r.Text(&t.Principal.Id, "")
			r.Message(t.Principal.Attributes)
		}
		r.Message(t.Session)
	})
}

// rulesOf returns the words of the policies' constraints, lets and labels, in lower case.
func rulesOf(policies []*v1.Policy) map[string]bool {
	words := map[string]bool{}
	add := func(text string) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" \t\n\"'`,;()[]{}$^", r) }) {
			words[strings.Trim(strings.ReplaceAll(word, `\`, ""), ".@")] = true
		}
	}
	for _, p := range policies {
		for _, k := range p.Constraints {
			add(k.When + " " + k.Require + " " + k.Judge)
		}
		for _, named := range []map[string]string{p.Let, p.Labels} {
			for _, rule := range named {
				add(rule)
			}
		}
	}
	return words
}

type standIns struct {
	// rules has what the policy spells out. A test goes in the same file, and would mean something else without it.
	rules   map[string]bool
	domains map[string]string
}

func (s standIns) of(kind v1.DataKind, value string, number int) string {
	if kind != v1.DataKind_DATA_KIND_SECRET && kind != v1.DataKind_DATA_KIND_CARD && (s.rules[strings.ToLower(value)] || s.rules["+"+value]) {
		return value
	}
	switch kind {
	case v1.DataKind_DATA_KIND_EMAIL:
		return fmt.Sprintf("person%d@%s", number, s.domain(value[strings.LastIndex(value, "@")+1:]))
	case v1.DataKind_DATA_KIND_PHONE:
		return fmt.Sprintf("+1202555%04d", 100+number)
	case v1.DataKind_DATA_KIND_CARD:
		return withLuhnDigit(fmt.Sprintf("400000000%06d", number))
	case v1.DataKind_DATA_KIND_IBAN:
		return testIBAN(number)
	case v1.DataKind_DATA_KIND_SSN:
		return fmt.Sprintf("900-00-%04d", number)
	case v1.DataKind_DATA_KIND_IP:
		return fmt.Sprintf("198.18.%d.%d", number/256%256, number%256)
	default:
		return fmt.Sprintf("made-up-secret-%d", number)
	}
}

func (s standIns) domain(name string) string {
	if s.rules[name] {
		return name
	}
	if s.domains[name] == "" {
		s.domains[name] = fmt.Sprintf("domain%d.example", len(s.domains)+1)
	}
	return s.domains[name]
}

func withLuhnDigit(digits string) string {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 0 {
			digit = digit*2/10 + digit*2%10
		}
		sum += digit
	}
	return fmt.Sprint(digits, (10-sum%10)%10)
}

// testIBAN is at the British bank "TEST", which does not exist.
func testIBAN(number int) string {
	account := fmt.Sprintf("%014d", number)
	const bank, country = "29142829", "1611" // The letters, counted from A = 10.
	whole, _ := new(big.Int).SetString(bank+account+country+"00", 10)
	return fmt.Sprintf("GB%02dTEST%s", 98-whole.Mod(whole, big.NewInt(97)).Int64(), account)
}
