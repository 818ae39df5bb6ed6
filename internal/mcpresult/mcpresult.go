// Package mcpresult gives the result of an MCP tool as rules read it.
package mcpresult

import (
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// protocolKeys are the members of a result that Text reads in its own way, or that no model is shown.
var protocolKeys = []string{"content", "structuredContent", "isError", "resultType", "_meta"}

// Text takes the result of `tools/call`. Structured content comes first, since `trusted` names its
// fields. A model may be shown the rest instead, so what that adds goes under `_content`.
func Text(result rawjson.Object) string {
	texts := textsOf(result)
	structured := result.Get("structuredContent")
	if structured == nil {
		return join(texts)
	}
	data := rawjson.Value(Unwrap(string(structured)))
	added := withoutRepeats(texts, structured)
	if len(added) == 0 {
		return string(data)
	}
	whole := rawjson.Parse(data)
	if whole == nil || whole.Get("_content") != nil {
		whole = rawjson.Object{{Name: "result", Value: data}}
	}
	return string(rawjson.Encode(whole.With("_content", []string{strings.Join(added, "\n")})))
}

// Unwrap returns the object or list in {"result": "<JSON text>"}, which is what the Python SDK makes
// of a tool that returns JSON as a string. It returns any other text as it is.
func Unwrap(text string) string {
	wrapper := rawjson.Parse(rawjson.Value(text))
	if len(wrapper) != 1 {
		return text
	}
	inner := rawjson.Value(wrapper.Text("result"))
	if kind := inner.Kind(); (kind == '{' || kind == '[') && inner.IsValid() {
		return string(inner)
	}
	return text
}

// textsOf has one text for each block of content, and one for each member that MCP does not define.
func textsOf(result rawjson.Object) (texts []string) {
	if content := result.Get("content"); content != nil && content.Kind() != '[' {
		texts = append(texts, string(content))
	}
	for _, block := range result.List("content") {
		texts = append(texts, blockText(block))
	}
	for _, m := range result {
		if !slices.Contains(protocolKeys, m.Name) && m.Value.Kind() != 'n' {
			texts = append(texts, string(rawjson.Encode(m.Name))+": "+string(m.Value))
		}
	}
	return texts
}

// blockText gives a placeholder for media, which can carry instructions too. A block that it does
// not know, or that parsers would read in different ways, is given whole.
func blockText(raw rawjson.Value) string {
	block := rawjson.Parse(raw)
	kind, resource := block.Text("type"), block.Child("resource")
	switch {
	case block.Ambiguous("type", "text", "resource") != "" || resource.Ambiguous("text", "blob") != "":
	case kind == "text" && block.Get("text").Kind() == '"':
		return block.Text("text")
	case kind == "resource" && resource.Get("blob") == nil && resource.Get("text").Kind() == '"':
		return resource.Text("text")
	case kind == "image", kind == "audio", kind == "resource" && resource.Get("text") == nil:
		return "[" + kind + "]"
	}
	return "[block] " + string(raw)
}

// join makes a list of several JSON objects, since the Python SDK gives each item of a list a block of its own.
func join(texts []string) string {
	if len(texts) == 1 {
		return Unwrap(texts[0])
	}
	isOther := func(text string) bool { return rawjson.Parse(rawjson.Value(text)) == nil }
	if len(texts) == 0 || slices.ContainsFunc(texts, isOther) {
		return strings.Join(texts, "\n")
	}
	return "[" + strings.Join(texts, ",") + "]"
}

// withoutRepeats drops the texts in which the SDKs repeat structured content: the whole, a value
// that they wrapped, or each item of it.
func withoutRepeats(texts []string, structured rawjson.Value) []string {
	if len(texts) == 1 && texts[0] == string(structured) {
		return nil
	}
	wrapper := rawjson.Parse(structured)
	if wrapper == nil {
		wrapper = rawjson.Object{{Name: "result", Value: structured}}
	}
	repeated := map[string]bool{}
	for _, part := range append(wrapper.List("result"), wrapper.Get("result"), structured) {
		repeated[rawjson.Canonical(part)] = true
	}
	return slices.DeleteFunc(texts, func(text string) bool {
		return repeated[rawjson.Canonical(rawjson.Value(text))] || repeated[rawjson.Canonical(rawjson.Encode(text))]
	})
}
