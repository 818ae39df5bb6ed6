package policy

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func TestLocate(t *testing.T) {
	doc := mustParse(t, `agent: a
let:
  plain: é + X
  single: 'it''s X'
  double: "\"\u00e9\n\x20X"
  literal: | # X
    a &&
      X
  folded: >-
    a

    X
  anchored: &n  a X
  a: b
  a.b: X
roles:
  viewer:
    - x
tools:
  - name: t
    parameters: {anyOf: [{}, {pattern: x}]}
  - {name: u, parameters: '{"a":1}'}
`)
	tests := []struct {
		path   string
		offset int
		want   string
	}{
		{"let.plain", 0, "3:10"}, {"let.plain", 4, "3:14"}, {"let.plain", 99, "3:15"},
		{"let.single", 0, "4:12"}, {"let.single", 5, "4:18"}, {"let.double", 4, "5:26"},
		{"let.literal", 0, "7:5"}, {"let.literal", 7, "8:7"}, {"let.literal", 9, "8:8"},
		{"let.folded", 2, "12:5"}, {"let.anchored", 2, "13:19"}, {"let.a.b", 0, "15:8"},
		{"roles.viewer", 0, "17:3"}, {"roles.viewer[0]", 0, "18:7"}, {"roles.viewer[5]", 2, "17:3"},
		{"tools[0].parameters.anyOf.1.pattern", 0, "21:40"}, {"tools[0].effect", 3, "20:5"},
		{"tools[1].parameters.a", 4, "22:27"}, {"constraints[0]", 0, "1:1"}, {"", 0, "1:1"},
	}
	for _, tt := range tests {
		p := &v1.Problem{Path: tt.path}
		doc.Locate(p, tt.offset)
		if got := fmt.Sprintf("%d:%d", p.Line, p.Column); got != tt.want {
			t.Errorf("%s+%d: got %s, want %s", tt.path, tt.offset, got, tt.want)
		}
	}
}

func TestLocateFindsACharacterInAnyStyle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := awkwardText.Draw(t, "before"), awkwardText.Draw(t, "after")
		before = strings.ReplaceAll(before, "§", "")
		text, err := Marshal(&v1.Policy{Prompt: before + "§" + after})
		if rapid.Bool().Draw(t, "as JSON") {
			text = append(appendString([]byte(`{"prompt": `), before+"§"+after), '}')
		}
		if err != nil {
			t.Fatal(err)
		}
		p := &v1.Problem{Path: "prompt"}
		Parse("", text)[0].Locate(p, utf8.RuneCountInString(before))
		rest := string([]rune(strings.Split(string(text), "\n")[p.Line-1])[p.Column-1:])
		if !strings.HasPrefix(rest, "§") && !strings.HasPrefix(rest, `\xA7`) {
			t.Fatalf("§ is not at %d:%d of\n%s", p.Line, p.Column, text)
		}
	})
}
