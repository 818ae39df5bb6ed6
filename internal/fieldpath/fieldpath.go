// Package fieldpath reads and writes the paths that name fields of a JSON value, such as contacts[].email.
package fieldpath

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// A Step leads from an object to its field Key, or with Any to each of its fields.
// Lists take no step: a path passes through them.
type Step struct {
	Key string
	Any bool
}

// A Path is the steps from the top of a value. One that is Bare is a name alone, and says nothing of its place.
type Path struct {
	Steps []Step
	Bare  bool
}

var (
	list      = regexp.MustCompile(`^\[\*?\]`)
	quotedKey = regexp.MustCompile(`^\.?\[("(?:[^"\\]|\\.)*"|'[^']*')\]`)
	plainKey  = regexp.MustCompile(`^\.([^.\[\]]+)`)
	index     = regexp.MustCompile(`^\[-?\d+\]`)
	needsNone = regexp.MustCompile(`^[\pL_][\pL\pM\pN_-]*$`)

	errGlob    = errors.New(`* stands for a whole key, and there are no other globs; write a key that holds * or ? as ["a*"]`)
	errIndex   = errors.New("a path covers every item of a list, so write [] with no index")
	errPointer = errors.New(`write a path with dots, as in contacts.email, and a key that starts with a slash as ["/a"]`)
	errSyntax  = errors.New(`write a name, or a path such as contacts.email, $.email, accounts.*.iban or ["a.b"]`)
)

// Parse reads a name or a path.
func Parse(text string) (Path, error) {
	switch {
	case strings.HasPrefix(text, "/"):
		return Path{}, errPointer
	case text != "" && text != "$" && !strings.ContainsAny(text, ".[]*?"):
		return Path{Steps: []Step{{Key: text}}, Bare: true}, nil
	case strings.HasPrefix(text, "$.") || strings.HasPrefix(text, "$["):
		text = text[1:]
	case text != "$" && !strings.HasPrefix(text, ".") && !strings.HasPrefix(text, "["):
		text = "." + text
	}
	var path Path
	for text != "" {
		if brackets := list.FindString(text); brackets != "" {
			text = text[len(brackets):]
			continue
		}
		step, size, err := parseStep(text)
		if err != nil {
			return Path{}, err
		}
		path.Steps, text = append(path.Steps, step), text[size:]
	}
	if path.Steps == nil {
		return Path{}, errSyntax
	}
	return path, nil
}

func parseStep(text string) (step Step, size int, err error) {
	if match := quotedKey.FindStringSubmatch(text); match != nil {
		quoted := match[1]
		if quoted[0] == '\'' {
			return Step{Key: quoted[1 : len(quoted)-1]}, len(match[0]), nil
		}
		key, err := strconv.Unquote(quoted)
		if err != nil {
			return Step{}, 0, errSyntax
		}
		return Step{Key: key}, len(match[0]), nil
	}
	switch match := plainKey.FindStringSubmatch(text); {
	case index.MatchString(text):
		return Step{}, 0, errIndex
	case match == nil:
		return Step{}, 0, errSyntax
	case match[1] == "*":
		return Step{Any: true}, len(match[0]), nil
	case strings.ContainsAny(match[1], "*?"):
		return Step{}, 0, errGlob
	default:
		return Step{Key: match[1]}, len(match[0]), nil
	}
}

// Write returns the path with these steps from the top, as Parse reads it.
func Write(steps []Step) string {
	var text strings.Builder
	for _, step := range steps {
		switch {
		case step.Any:
			text.WriteString(".*")
		case needsNone.MatchString(step.Key):
			text.WriteString("." + step.Key)
		default:
			text.WriteString("[" + strconv.QuoteToASCII(step.Key) + "]")
		}
	}
	if len(steps) == 1 {
		return "$" + text.String()
	}
	return strings.TrimPrefix(text.String(), ".")
}
