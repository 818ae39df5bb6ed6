// Package schema reads tool arguments strictly and checks them against JSON Schemas.
//
// Values are nil, bool, string, json.Number, []any and map[string]any, so numbers stay exact.
package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// A Fault is one thing wrong with a JSON text. Its message never repeats a value from that text.
type Fault struct {
	Path    string // a JSON Pointer
	Message string
}

func (f *Fault) Error() string { return f.Message }

// maxNumber bounds a number's length and its exponent: exact arithmetic on 1e999999999 would not end.
const maxNumber = 1000

// ParseArguments reads one JSON object, or blank text as an empty one. It refuses whatever
// two parsers could read differently, since the tool must see the values that the rules saw.
func ParseArguments(text string, maxBytes, maxDepth int) (map[string]any, *Fault) {
	if len(text) > maxBytes {
		return nil, &Fault{Message: fmt.Sprintf("The arguments are larger than the limit of %d bytes.", maxBytes)}
	}
	if strings.Trim(text, " \t\r\n") == "" {
		return map[string]any{}, nil
	}
	value, fault := parse(text, maxDepth, true)
	if fault != nil {
		return nil, fault
	}
	object, ok := value.(map[string]any)
	if !ok {
		return nil, &Fault{Message: "The arguments must be one JSON object."}
	}
	return object, nil
}

// ParseValue reads any one JSON value, such as a tool's result. The last of a repeated key stands.
func ParseValue(text string) (any, bool) {
	value, fault := parse(text, maxValueDepth, false)
	return value, fault == nil
}

// ParseExact is ParseValue that refuses what ParseArguments does.
func ParseExact(text string) (any, bool) {
	value, fault := parse(text, maxValueDepth, true)
	return value, fault == nil
}

const maxValueDepth = 1000

type parser struct {
	decoder  jsontext.Decoder
	input    strings.Reader
	maxDepth int
	strict   bool
}

var (
	parsers = sync.Pool{New: func() any { return new(parser) }}
	lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
)

func parse(text string, maxDepth int, strict bool) (any, *Fault) {
	p := parsers.Get().(*parser)
	defer func() {
		p.input.Reset("")
		parsers.Put(p)
	}()
	p.maxDepth = maxDepth
	p.strict = strict
	p.input.Reset(text)
	if strict {
		p.decoder.Reset(&p.input)
	} else {
		p.decoder.Reset(&p.input, lenient...)
	}
	value, err := p.value()
	if err != nil {
		return nil, syntaxFault(err)
	}
	if _, err := p.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, &Fault{Message: "The arguments must be one JSON object with nothing after it."}
	}
	return value, nil
}

func (p *parser) value() (any, error) {
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	if p.decoder.StackDepth() > p.maxDepth {
		return nil, &Fault{Message: fmt.Sprintf("The arguments are nested deeper than the limit of %d levels.", p.maxDepth)}
	}
	switch token.Kind() {
	case '{':
		return p.object()
	case '[':
		return p.array()
	case '"':
		return token.String(), nil
	case '0':
		text := token.String()
		if p.strict && !Tractable(text) {
			return nil, p.fault(fmt.Sprintf("is a number with more than %d digits or an exponent beyond that", maxNumber))
		}
		return json.Number(text), nil
	case 'n':
		return nil, nil
	default:
		return token.Bool(), nil
	}
}

func (p *parser) array() ([]any, error) {
	items := []any{}
	for p.decoder.PeekKind() != ']' {
		item, err := p.value()
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := p.decoder.ReadToken()
	return items, err
}

func (p *parser) object() (map[string]any, error) {
	object := map[string]any{}
	var capitalised map[string]bool // the folded forms of the keys that folding changes
	for p.decoder.PeekKind() != '}' {
		token, err := p.decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		key := token.String()
		if p.strict {
			folded := fold(key)
			if _, seen := object[folded]; seen || capitalised[folded] {
				return nil, p.fault("differs only in letter case from another key")
			}
			if folded != key {
				if capitalised == nil {
					capitalised = map[string]bool{}
				}
				capitalised[folded] = true
			}
		}
		object[key], err = p.value()
		if err != nil {
			return nil, err
		}
	}
	_, err := p.decoder.ReadToken()
	return object, err
}

func (p *parser) fault(problem string) *Fault {
	return faultAt(string(p.decoder.StackPointer()), problem)
}

func syntaxFault(err error) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok || errors.Is(err, io.ErrUnexpectedEOF):
		return &Fault{Message: "The arguments are not valid JSON: the text ends too early."}
	case errors.Is(err, jsontext.ErrDuplicateName):
		return faultAt(string(syntax.JSONPointer), "is given more than once")
	}
	return &Fault{
		Path:    string(syntax.JSONPointer),
		Message: fmt.Sprintf("The arguments are not valid JSON at byte %d: %v.", syntax.ByteOffset, syntax.Err),
	}
}

// Tractable reports whether a number's text is small enough for exact arithmetic.
func Tractable(number string) bool {
	if len(number) > maxNumber {
		return false
	}
	at := strings.IndexAny(number, "eE")
	if at < 0 {
		return true
	}
	exponent, err := strconv.Atoi(number[at+1:])
	return err == nil && -maxNumber <= exponent && exponent <= maxNumber
}

// fold gives one spelling to the keys that a case-insensitive decoder would confuse.
// Going through upper case catches the long s and the dotless i.
func fold(key string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, key)
}
