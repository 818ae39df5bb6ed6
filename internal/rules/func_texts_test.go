package rules_test

import (
	"strings"
	"testing"
)

func TestTexts(t *testing.T) {
	const args = `{"to": ["a", null, " "], "n": 1.50, "on": true, "none": null, "huge": [18446744073709551616],
		"guests": [{"mail": "b", "role": "c"}, {"deep": {"mail": {"work": "e", "home": "d"}}}]}`
	for _, rule := range []string{
		`texts([args.?to, args.?absent, args.none, args.on, args.n]) == ["a", "1.5"]`,
		`texts(args.?absent) == [] && texts("x") == ["x"]`,
		`texts(args.guests) == ["b", "c", "d", "e"]`,
		`texts(args.guests, "mail") == ["b", "d", "e"] && texts(args, "role") == ["c"]`,
	} {
		if got, err := run(t, rule, args); !got || err != nil {
			t.Errorf("%s: got %v, %v", rule, got, err)
		}
	}
	// A value that cannot be read must not drop out of a list that is then found trusted.
	for _, rule := range []string{`trusted(texts(args.huge))`, `trusted(texts(now))`, `trusted(texts(args, args.n))`} {
		if got, err := run(t, rule, args); err == nil {
			t.Errorf("%s: got %v", rule, got)
		}
	}
}

func TestTextsPaysForWhatItSkips(t *testing.T) {
	args := `{"list": [` + strings.Repeat("1,", 3000) + `1]}`
	if _, err := run(t, `args.list.all(x, texts(args, "absent") == [])`, args); err == nil || !strings.Contains(err.Error(), "cost limit") {
		t.Errorf("got %v", err)
	}
}
