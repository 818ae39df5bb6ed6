package transcript

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// citedFrom gives, for the kinds of citation that point into the operator's own sources, the item
// or block that brings such a source in. Once the transcript has shown that result, the policy
// says whether it taints, and a citation of it adds nothing.
var citedFrom = map[string]string{
	"file_citation":           "file_search_call",
	"container_file_citation": "code_interpreter_call",
	"file_path":               "code_interpreter_call",
	"search_result_location":  "search_result",
}

// show notes that the transcript holds a result of this type.
func (c *converter) show(kind string) {
	isCitable := slices.Contains(slices.Collect(maps.Values(citedFrom)), kind)
	if at, isKnown := slices.BinarySearch(c.shown, kind); isCitable && !isKnown {
		c.shown = slices.Insert(slices.Clone(c.shown), at, kind)
	}
}

// cite takes the sources that the named members of o list. A model that cites has read outside
// text, and its answer may be the only trace of that, so the whole turn becomes untrusted.
func (c *converter) cite(o object, names ...string) {
	for _, name := range names {
		c.each(o.get(name), c.citation)
	}
}

func (c *converter) citation(v jsontext.Value) {
	if v.Kind() == jsontext.KindBeginObject {
		if from, ok := citedFrom[textOf(c.parse(v).get("type"))]; ok && slices.Contains(c.shown, from) {
			return
		}
	}
	s := rawjson.Scan(v)
	defer c.close(s)
	c.citedStrings(s, "")
}

// citedStrings consumes one value. Only its strings count, since SDKs write out objects of unset
// fields when nothing is cited.
func (c *converter) citedStrings(s *rawjson.Scanner, member string) {
	if s.Peek() == jsontext.KindString {
		c.citedText(member, textOf(s.Value()))
		return
	}
	kind := s.Next()
	if kind != jsontext.KindBeginObject && kind != jsontext.KindBeginArray {
		return
	}
	for s.More() {
		if kind == jsontext.KindBeginObject {
			member = textOf(s.Value())
		}
		c.citedStrings(s, member)
	}
	s.Next()
}

// unreadMembers hold what a citation says to programs only.
var unreadMembers = []string{"type", "encrypted_index", "encrypted_content", "renderedContent", "rendered_content", "sdkBlob", "sdk_blob"}

func (c *converter) citedText(member, text string) {
	if text == "" {
		return
	}
	if c.sources == nil {
		c.sources = []string{"[sources]"}
	}
	if !slices.Contains(unreadMembers, member) {
		c.sources = append(c.sources, text)
	}
}
