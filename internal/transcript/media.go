package transcript

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// foreignMedia returns the placeholder for an image, a sound or a file in a block of MCP or of
// another vendor, which hosts pass on as it is. It returns "" for a record of the tool's own.
func (c *converter) foreignMedia(block object) string {
	switch name := textOf(block.get("type")); name {
	case "image", "audio", "video", "file", "document":
		// These are also everyday words, so the block must hold the thing itself.
		if c.holdsMedia(block) {
			return "[" + name + "]"
		}
	case "resource":
		if slices.ContainsFunc(c.records(block.get(name)), func(resource object) bool { return resource.has("blob") }) {
			return "[file]"
		}
	case "input_file", "document_url":
		return blockTypes[name].detail
	default:
		if t := blockTypes[name]; t.kind == visualBlock || t.kind == audioBlock {
			return t.detail
		}
	}
	return ""
}

func (c *converter) holdsMedia(block object) bool {
	isSource := func(source object) bool {
		return slices.Contains([]string{"base64", "url", "file"}, textOf(source.get("type")))
	}
	isFile := func(file object) bool { return file.first("file_data", "file_id") != "" }
	return block.get(block.first("data", "base64")).Kind() == jsontext.KindString ||
		slices.ContainsFunc(c.records(block.get("source")), isSource) || slices.ContainsFunc(c.records(block.get("file")), isFile)
}

// maxMediaDepth is enough for the blocks of an MCP result inside two wrappers.
const maxMediaDepth = 4

// mediaIn returns the placeholders for a structured result that is such a block, or an MCP result
// that holds some.
func (c *converter) mediaIn(v jsontext.Value, depthLeft int) (placeholders []string) {
	if depthLeft == 0 || v.Kind() == jsontext.KindString || !bytes.Contains(v, []byte(`"type"`)) {
		return nil
	}
	for _, record := range c.records(v) {
		if placeholder := c.foreignMedia(record); placeholder != "" {
			placeholders = append(placeholders, placeholder)
			continue
		}
		for _, name := range []string{"content", "result", "output"} {
			placeholders = append(placeholders, c.mediaIn(record.get(name), depthLeft-1)...)
		}
	}
	return placeholders
}
