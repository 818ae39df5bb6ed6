package vendortest

import (
	"encoding/json"
	"fmt"
	"strings"
)

// An Object is one of JSON. What it lacks reads as empty.
type Object map[string]any

// AsObject returns nil for any other value.
func AsObject(value any) Object {
	if o, is := value.(Object); is {
		return o
	}
	o, _ := value.(map[string]any)
	return o
}

// Text returns a member that is a string.
func (o Object) Text(name string) string {
	text, _ := o[name].(string)
	return text
}

// Number returns a member that is a number.
func (o Object) Number(name string) int {
	n, _ := o[name].(float64)
	return int(n)
}

// Child returns a member that is an object.
func (o Object) Child(name string) Object { return AsObject(o[name]) }

// List returns a member that is a list of objects.
func (o Object) List(name string) (list []Object) {
	items, _ := o[name].([]any)
	for _, item := range items {
		list = append(list, AsObject(item))
	}
	return list
}

// Encode returns a value's JSON.
func Encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSpace(text.String())
}

func data(o Object) string { return fmt.Sprintf("data: %s\n\n", Encode(o)) }

func typed(kind string, o Object) string {
	o["type"] = kind
	return "event: " + kind + "\n" + data(o)
}
