package hook

import (
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/interlock-pdp/interlock/internal/host/media"
	"github.com/interlock-pdp/interlock/internal/mcpresult"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

func isMCP(tool string) bool { return strings.HasPrefix(tool, "mcp__") }

// blocksOf takes text, or a list of blocks. It gives nil for anything else.
func blocksOf(content rawjson.Value) []rawjson.Object {
	if content.Kind() == '"' {
		return []rawjson.Object{{{Name: "type", Value: rawjson.Value(`"text"`)}, {Name: "text", Value: content}}}
	}
	var items []rawjson.Value
	if content.Kind() != '[' || json.Unmarshal(content, &items, lenient) != nil {
		return nil
	}
	blocks := make([]rawjson.Object, len(items))
	for i, item := range items {
		blocks[i] = rawjson.Parse(item)
		if blocks[i].Text("type") == "" {
			return nil
		}
	}
	return blocks
}

// resultText gives a result as rules read it. Media get a placeholder, and what is not made of blocks stays JSON.
func resultText(tool string, content rawjson.Value) string {
	blocks := blocksOf(content)
	if blocks == nil {
		return valid(media.Drop(string(content)))
	}
	if isMCP(tool) {
		return valid(media.Drop(mcpresult.Text(rawjson.Object{}.With("content", blocks))))
	}
	texts := make([]string, len(blocks))
	for i, b := range blocks {
		texts[i] = "[" + b.Text("type") + "]"
		if b.Text("type") == "text" {
			texts[i] = b.Text("text")
		}
	}
	return strings.Join(texts, "\n")
}

// mediaIn returns the kind of the first block of a result that is neither text nor the name of a tool.
func mediaIn(content rawjson.Value) string {
	for _, b := range blocksOf(content) {
		if kind := b.Text("type"); kind != "text" && kind != "tool_reference" {
			return kind
		}
	}
	return ""
}
