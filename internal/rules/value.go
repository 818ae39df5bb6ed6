package rules

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/jsonfault"
)

const maxValueDepth = 64

// A Value is JSON from outside the call, whose lists and objects are searched in constant time.
// It is safe for concurrent use.
type Value struct{ root ref.Val }

// ParseValue reads one JSON value.
func ParseValue(text []byte) (*Value, error) {
	if _, err := CheckValue(text); err != nil {
		return nil, err
	}
	p := valueParser{jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))}
	return &Value{p.value()}, nil
}

// A Size is that of a Value.
type Size struct {
	// Entries counts the items of a list, or the fields of an object.
	Entries int64
	// Tokens counts keys, values and brackets at any depth. It tells a Value's memory better than its bytes do.
	Tokens int64
}

// CheckValue says why ParseValue would fail, and takes little memory.
func CheckValue(text []byte) (size Size, _ error) {
	d := jsontext.NewDecoder(bytes.NewBuffer(text))
	for ; size.Tokens == 0 || d.StackDepth() > 0; size.Tokens++ {
		if d.StackDepth() == 1 {
			var kind jsontext.Kind
			if kind, size.Entries = d.StackIndex(1); kind == '{' {
				size.Entries /= 2
			}
		}
		switch _, err := d.ReadToken(); {
		case err != nil:
			return size, explainJSON(text, err)
		case d.StackDepth() > maxValueDepth:
			return size, fmt.Errorf("it is nested deeper than the limit of %d", maxValueDepth)
		}
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return size, errors.New("more follows the JSON value")
	}
	return size, nil
}

func explainJSON(text []byte, err error) error {
	fault, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	if !isSyntax {
		return errors.New("it is empty")
	}
	at := min(len(text), int(fault.ByteOffset))
	return fmt.Errorf("it is not JSON, on line %d: %s", 1+bytes.Count(text[:at], []byte("\n")), jsonfault.Explain(fault, text[:at], text[at:]))
}

// A valueParser reads a text that has been checked.
type valueParser struct{ *jsontext.Decoder }

func (p valueParser) value() ref.Val {
	switch token, _ := p.ReadToken(); token.Kind() {
	case '[':
		return p.list()
	case '{':
		return p.object()
	case '"':
		return types.String(token.String())
	case '0':
		return parseNumber(token.String())
	case 'n':
		return types.NullValue
	default:
		return types.Bool(token.Bool())
	}
}

func (p valueParser) list() ref.Val {
	var items []ref.Val
	for p.PeekKind() != ']' {
		items = append(items, p.value())
	}
	_, _ = p.ReadToken()
	return &dataList{Lister: types.NewRefValList(nested{}, items), members: newMembers(items)}
}

func (p valueParser) object() ref.Val {
	var keys, values []ref.Val
	for p.PeekKind() != '}' {
		keys = append(keys, p.value())
		values = append(values, p.value())
	}
	_, _ = p.ReadToken()
	return &dataObject{members: newMembers(keys), values: values}
}

// A dataList is a list of a Value.
type dataList struct {
	traits.Lister
	members
}

func (l *dataList) Contains(sought ref.Val) ref.Val {
	place, fault := l.find(sought)
	if fault != nil {
		return fault
	}
	return types.Bool(place >= 0)
}

// A dataObject is an object of a Value. Its members are its keys.
type dataObject struct {
	members
	values []ref.Val
}

func (o *dataObject) Find(key ref.Val) (ref.Val, bool) {
	switch place, fault := o.find(key); {
	case fault != nil:
		return fault, true
	case place < 0:
		return nil, false
	default:
		return o.values[place], true
	}
}

func (o *dataObject) Get(key ref.Val) ref.Val {
	if value, found := o.Find(key); found {
		return value
	}
	return types.NewErr("no such key: %v", key)
}

func (o *dataObject) Contains(key ref.Val) ref.Val { return hasField(o.Find(key)) }

func hasField(value ref.Val, found bool) ref.Val {
	if found && types.IsError(value) {
		return value
	}
	return types.Bool(found)
}

func (o *dataObject) Equal(other ref.Val) ref.Val {
	m, isMap := other.(traits.Mapper)
	if !isMap || m.Size() != o.Size() {
		return types.False
	}
	for i, key := range o.items {
		if value, found := m.Find(key); !found || types.Equal(o.values[i], value) != types.True {
			return types.False
		}
	}
	return types.True
}

func (o *dataObject) Size() ref.Val { return types.Int(len(o.items)) }

func (o *dataObject) Iterator() traits.Iterator {
	return types.NewRefValList(nested{}, o.items).Iterator()
}

func (o *dataObject) Type() ref.Type { return types.MapType }

func (o *dataObject) Value() any { return o }

func (o *dataObject) ConvertToType(t ref.Type) ref.Val {
	if t == types.TypeType {
		return types.MapType
	}
	return types.NewErr("an object cannot become a %s", t.TypeName())
}

func (o *dataObject) ConvertToNative(t reflect.Type) (any, error) {
	return nil, fmt.Errorf("an object cannot become a %v", t)
}
