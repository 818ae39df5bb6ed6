package transcript

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// An outcome is how a call stands after one of its results.
type outcome int

const (
	succeeded outcome = iota
	failed
	running
)

// outcomeOf reads the members in which a result says how its call stands. A status that it does
// not know is a failure.
func outcomeOf(result object) outcome {
	if result.flag("is_error") || result.get("isError").Kind() == jsontext.KindTrue { // Hosts pass on MCP's spelling.
		return failed
	}
	switch textOf(result.get("status")) {
	case "", "completed", "success", "ok":
		return succeeded
	case "running", "in_progress":
		return running
	default:
		return failed
	}
}

// An output is what a tool returned.
type output struct {
	text string
	// attachments stand for its images and files. No policy can name a trusted field in those.
	attachments []string
}

// result adds a tool's result as a message of its own, whoever carries it. Attachments follow as
// an untrusted message, so that rules can still parse the text.
func (c *converter) result(id, name string, out output, state outcome) {
	m := &v1.Message{Role: tool, CallId: id, Tool: name, Text: out.text, IsError: state != succeeded, Running: state == running}
	into := &c.messages
	if c.speaker == assistant {
		into = &c.hosted
	}
	*into = append(*into, m)
	switch attached := strings.Join(out.attachments, "\n"); {
	case attached == "":
	case out.text == "":
		m.Text, m.Untrusted = attached, true
	default:
		*into = append(*into, &v1.Message{Role: user, Text: attached, Untrusted: true})
	}
}

// output reads a result's content: a string, content blocks, or else JSON that stays as it stands.
func (c *converter) output(v jsontext.Value) output {
	if v.Kind() != jsontext.KindBeginArray {
		return output{textOf(v), c.mediaIn(v, maxMediaDepth)}
	}
	var texts, attachments []string
	hasBlocks := false
	for element := range c.elements(v) {
		text, kind := c.resultBlock(element)
		hasBlocks = hasBlocks || kind != unknownBlock
		if kind == attachmentBlock {
			attachments = append(attachments, text)
		} else {
			texts = append(texts, text)
		}
		if kind == unknownBlock {
			attachments = append(attachments, c.mediaIn(element, maxMediaDepth)...)
		}
	}
	if !hasBlocks {
		return output{string(v), attachments}
	}
	return output{strings.Join(texts, "\n"), attachments}
}

// resultBlock returns the text of one element of a result, and whether that is a textBlock, an
// attachmentBlock, or an unknownBlock of the tool's own data.
func (c *converter) resultBlock(v jsontext.Value) (string, blockKind) {
	if v.Kind() != jsontext.KindBeginObject {
		return string(v), unknownBlock
	}
	block := c.parse(v)
	name := textOf(block.get("type"))
	t := blockTypes[name]
	switch {
	case t.kind == textBlock && block.get(t.detail).Kind() == jsontext.KindString:
		return block.checked().text(t.detail), textBlock
	case !slices.Contains(t.formats, c.format):
	case t.kind == visualBlock || t.kind == audioBlock:
		return t.detail, attachmentBlock
	case name == "search_result":
		c.show(name)
		return c.attachmentText(t.detail, block.checked()), textBlock
	case t.kind == attachmentBlock && (name != "file" || block.has("file")): // "file" may be a word of the tool's own.
		return c.attachmentText(t.detail, block.checked()), attachmentBlock
	}
	if placeholder := c.foreignMedia(block); placeholder != "" {
		return c.attachmentText(placeholder, block), attachmentBlock
	}
	return string(v), unknownBlock
}

// records returns an object, or the objects in an array, and passes over all else.
func (c *converter) records(v jsontext.Value) []object {
	var all []object
	c.each(v, func(item jsontext.Value) {
		if item.Kind() == jsontext.KindBeginObject {
			all = append(all, c.parse(item))
		}
	})
	return all
}

// isNonZero reports whether a command's exit status is present and says that it failed.
func isNonZero(status jsontext.Value) bool { return status != nil && string(status) != "0" }
