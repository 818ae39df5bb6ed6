package schema_test

import (
	"reflect"
	"testing"

	"github.com/interlock-pdp/interlock/internal/schema"
)

func TestWithDefaults(t *testing.T) {
	const flag = `{"type": "object", "properties": {"v": {"type": "boolean", "default": false}, "optional": {"default": 1}}, "required": ["v"]}`
	field := func(s string) string {
		return `{"properties": {"x": ` + s + `}, "required": ["x"], "$defs": {"flag": ` + flag + `, "n": {"default": 1}}}`
	}
	for _, c := range []struct{ schema, args, want string }{
		{flag, `{}`, `{"v": false}`},
		{flag, `{"v": null}`, `{"v": null}`},
		{field(`{"items": {"$ref": "#/$defs/flag"}}`), `{"x": [{"v": true}, {}, 3]}`, `{"x": [{"v": true}, {"v": false}, 3]}`},
		{field(`{"additionalProperties": ` + flag + `}`), `{"x": {"k": {}}}`, `{"x": {"k": {"v": false}}}`},
		{field(`{"anyOf": [` + flag + `, {"type": "null"}]}`), `{"x": {}}`, `{"x": {"v": false}}`},
		{field(`{"anyOf": [` + flag + `, {"type": "object"}]}`), `{"x": {}}`, `{"x": {}}`},
		{field(flag), `{}`, `{}`},
		{field(`{"allOf": [{"$ref": "#/$defs/n"}]}`), `{}`, `{"x": 1}`},
		{field(`{"$ref": "#/$defs/n", "default": 2.50}`), `{}`, `{"x": 2.50}`},
		{`{"allOf": [{"required": ["x"]}, {"properties": {"x": {"default": 1}}}]}`, `{}`, `{"x": 1}`},
		{`{"properties": {"next": {"$ref": "#"}, "x": {"default": [1]}}, "required": ["x"]}`, `{"next": {}}`, `{"x": [1], "next": {"x": [1]}}`},
		{field(`{"anyOf": [{"type": "string", "default": "a"}, {"type": "null"}]}`), `{}`, `{"x": "a"}`},
		{field(`{"oneOf": [{"type": "null"}, {"$ref": "#/$defs/n"}]}`), `{}`, `{"x": 1}`},
		{field(`{"anyOf": [{"type": "string", "default": "a"}, {"type": "number"}]}`), `{}`, `{}`},
		{field(`{"$ref": "#/$defs/flag", "default": {}}`), `{}`, `{"x": {"v": false}}`},
		{`{"$schema": "http://json-schema.org/draft-07/schema#", "definitions": {"e": {"enum": ["a"]}}, "required": ["x/é y"],
			"allOf": [{"properties": {"x/é y": {"$ref": "#/definitions/e", "default": "a"}}}]}`, `{}`, `{"x/é y": "a"}`},
		{field(`{"type": ["string", "null"], "default": null}`), `{}`, `{"x": null}`},
		{field(`{"type": "STRING", "nullable": true, "default": null, "title": null}`), `{}`, `{}`},

		{field(`{"type": "string", "default": null}`), `{}`, `{}`},
		{field(`{"$ref": "#/$defs/n", "minimum": 2}`), `{}`, `{}`},
		{field(`{"pattern": "^a", "default": "b"}`), `{}`, `{}`},
		{field(`{"properties": {"a": {}}, "default": {"z": 1}}`), `{}`, `{}`},
		{field(`{"$ref": "#", "default": {}}`), `{}`, `{}`},
	} {
		args := object(t, c.args)
		if got := compile(t, c.schema).WithDefaults(args); !reflect.DeepEqual(got, object(t, c.want)) {
			t.Errorf("%s with %s: got %v, want %s", c.schema, c.args, got, c.want)
		}
		if !reflect.DeepEqual(args, object(t, c.args)) {
			t.Errorf("%s changed its input %s to %v", c.schema, c.args, args)
		}
	}
	if compile(t, flag).WithDefaults(nil) != nil {
		t.Error("arguments that did not parse were filled in")
	}
}

func TestWithDefaultsIsFreeWithNoneToFillIn(t *testing.T) {
	args := object(t, `{"a": {}}`)
	for _, s := range []*schema.Schema{nil, compile(t, `{"properties": {"a": {}, "b": {"default": 1}}, "required": ["a"]}`)} {
		if n := testing.AllocsPerRun(10, func() { s.WithDefaults(args) }); n > 0 {
			t.Errorf("got %v allocations", n)
		}
	}
}
