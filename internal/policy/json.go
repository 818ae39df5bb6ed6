package policy

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/jsonfault"
)

// readJSON reads text that is exactly one JSON value. Repeated keys are kept, for the reader to
// report with their positions.
func readJSON(at cursor) (*node, error) {
	j := &jsonBuilder{
		dec:    jsontext.NewDecoder(strings.NewReader(at.rest), jsontext.AllowDuplicateNames(true)),
		at:     at,
		length: len(at.rest),
	}
	root, err := j.build(0)
	if err != nil {
		return nil, err
	}
	if rest := strings.TrimLeft(at.rest[j.dec.InputOffset():], " \t\r\n"); rest != "" {
		return nil, &jsontext.SyntacticError{ByteOffset: int64(len(at.rest) - len(rest)), Err: errors.New("text follows the JSON value")}
	}
	return root, nil
}

// jsonProblem places and explains an error of readJSON. at is the start of the file.
func jsonProblem(at cursor, err error) *v1.Problem {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return at.problem(err.Error())
	}
	text, offset := []byte(at.rest), min(int(syntax.ByteOffset), len(at.rest))
	at.skip(offset)
	return at.problem("invalid JSON: " + jsonfault.Explain(syntax, text[:offset], text[offset:]))
}

type jsonBuilder struct {
	dec    *jsontext.Decoder
	at     cursor
	length int
}

func (j *jsonBuilder) build(depth int) (*node, error) {
	if depth > maxDepth {
		return nil, &jsontext.SyntacticError{ByteOffset: j.dec.InputOffset(), Err: errors.New(tooDeep)}
	}
	// The decoder knows where the last token ended; the next starts after any separators.
	next := j.at.rest[int(j.dec.InputOffset())-(j.length-len(j.at.rest)):]
	j.at.skip(len(j.at.rest) - len(strings.TrimLeft(next, " \t\r\n,:")))
	token, err := j.dec.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return j.children(newNode(j.at, kindMapping, ""), '}', depth)
	case '[':
		return j.children(newNode(j.at, kindList, ""), ']', depth)
	case '"':
		n := newNode(j.at, kindString, token.String())
		n.style = styleDouble
		return n, nil
	case '0':
		return newNode(j.at, kindNumber, token.String()), nil
	default:
		return newNode(j.at, plainKind(token.String()), token.String()), nil
	}
}

func (j *jsonBuilder) children(n *node, end jsontext.Kind, depth int) (*node, error) {
	var key *node
	for j.dec.PeekKind() != end {
		child, err := j.build(depth + 1)
		switch {
		case err != nil:
			return nil, err
		case n.kind == kindList:
			n.addItem(child)
		case key == nil:
			key = child
		default:
			n.addEntry(key, child)
			key = nil
		}
	}
	_, err := j.dec.ReadToken()
	return n, err
}

// appendJSON writes n as compact JSON, with its keys in order and its numbers exact.
func (r *reader) appendJSON(out []byte, n *node) []byte {
	switch n.kind {
	case kindMapping:
		out = append(out, '{')
		for i, e := range r.entries(n) {
			if i > 0 {
				out = append(out, ',')
			}
			out = append(appendString(out, e.key.text), ':')
			r.within(step{key: e.key.text}, func() { out = r.appendJSON(out, e.value) })
		}
		return append(out, '}')
	case kindList:
		out = append(out, '[')
		for i, item := range n.items {
			if i > 0 {
				out = append(out, ',')
			}
			r.within(step{key: strconv.Itoa(i)}, func() { out = r.appendJSON(out, item) })
		}
		return append(out, ']')
	case kindString:
		return appendString(out, n.text)
	case kindBool:
		return append(out, strings.ToLower(n.text)...)
	case kindNumber:
		number, err := jsonNumber(n.text)
		if err == nil {
			return append(out, number...)
		}
		r.errorf(n, "%v", err)
	case kindFault:
		r.errorf(n, "%s", n.text)
	case kindNull:
	}
	return append(out, "null"...)
}

func appendString(out []byte, s string) []byte {
	out, _ = jsontext.AppendQuote(out, s) // It fails only on invalid UTF-8, which load refuses.
	return out
}

// jsonNumber respells a YAML number for JSON without passing it through a float. A number that
// is already JSON is returned as it is.
func jsonNumber(text string) (string, error) {
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0o") {
		whole, err := strconv.ParseUint(text, 0, 64)
		if err != nil {
			return "", fmt.Errorf("%s is over 64 bits; write it in decimal, or in quotes if it is text", quote(text))
		}
		return strconv.FormatUint(whole, 10), nil
	}
	if strings.ContainsAny(text, "nN") {
		return "", fmt.Errorf("%s is not a finite number; put it in quotes if it is text", text)
	}
	sign, digits, exponent := "", strings.TrimLeft(text, "+-"), ""
	if text[0] == '-' {
		sign = "-"
	}
	if i := strings.IndexAny(digits, "eE"); i >= 0 {
		digits, exponent = digits[:i], digits[i:]
	}
	digits = strings.TrimLeft(strings.TrimSuffix(digits, "."), "0")
	if digits == "" || digits[0] == '.' {
		digits = "0" + digits
	}
	return sign + digits + exponent, nil
}
