package schema

import (
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// patternTime bounds each match, and the start of the last one in a validation.
const patternTime = 250 * time.Millisecond

// A patternClock is the deadline shared by the patterns of one compiled schema.
type patternClock struct {
	deadline time.Time // zero while the schema is being compiled
	used     bool      // the schema has a pattern
}

// patternTimeout is the panic that ends a validation. The validator gives a pattern no way
// to fail, and "no match" would pass the arguments under `not`.
type patternTimeout struct{ pattern string }

type pattern struct {
	source string
	regexp *regexp2.Regexp
	clock  *patternClock
}

// compile reads an ECMAScript pattern with the u flag, or else without it, as JavaScript
// accepts escapes such as `\:` only then. Python's named groups come from Pydantic.
func (c *patternClock) compile(source string) (jsonschema.Regexp, error) {
	ecmascript := strings.ReplaceAll(source, "(?P<", "(?<")
	re, err := regexp2.Compile(ecmascript, regexp2.ECMAScript|regexp2.Unicode)
	// Without the flag \p{…} would be literal text, which its author never means. RE2's
	// dialect has properties and such escapes, and the same meaning of $ and \d.
	if err != nil && strings.Contains(strings.ToLower(source), `\p{`) {
		re, err = regexp2.Compile(ecmascript, regexp2.RE2)
	} else if err != nil {
		re, err = regexp2.Compile(ecmascript, regexp2.ECMAScript)
	}
	if err != nil {
		return nil, err
	}
	re.MatchTimeout = patternTime
	if c.deadline.IsZero() {
		c.used = true
	}
	return &pattern{source, re, c}, nil
}

func (p *pattern) String() string { return p.source }

func (p *pattern) MatchString(s string) bool {
	matched, err := p.regexp.MatchString(s)
	if err != nil || !p.clock.deadline.IsZero() && time.Now().After(p.clock.deadline) {
		panic(patternTimeout{p.source})
	}
	return matched
}
