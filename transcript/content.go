package transcript

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

const (
	chat      = v1.Format_FORMAT_OPENAI_CHAT
	responses = v1.Format_FORMAT_OPENAI_RESPONSES
	anthropic = v1.Format_FORMAT_ANTHROPIC
)

// A blockKind says what becomes of a content block.
type blockKind int

const (
	unknownBlock    blockKind = iota
	speechBlock               // the speaker's words, in the member named by detail
	mediaBlock                // replaced by the placeholder in detail
	attachmentBlock           // passed on by the speaker, so untrusted
	droppedBlock              // reasoning, and declarations of tools
)

type blockType struct {
	kind    blockKind
	detail  string
	formats []v1.Format
}

func in(formats ...v1.Format) []v1.Format { return formats }

// blockTypes lists the content blocks of the three formats that give them a type, other than
// calls and results.
var blockTypes = map[string]blockType{
	"text":                {speechBlock, "text", in(chat, anthropic)},
	"input_text":          {speechBlock, "text", in(responses)},
	"output_text":         {speechBlock, "text", in(responses)},
	"refusal":             {speechBlock, "refusal", in(chat, responses)},
	"image":               {mediaBlock, "[image]", in(anthropic)},
	"image_url":           {mediaBlock, "[image]", in(chat)},
	"input_image":         {mediaBlock, "[image]", in(responses)},
	"computer_screenshot": {mediaBlock, "[image]", in(responses)},
	"input_audio":         {mediaBlock, "[audio]", in(chat, responses)},
	"audio_url":           {mediaBlock, "[audio]", in(chat)},
	"video_url":           {mediaBlock, "[video]", in(chat)},
	"file":                {attachmentBlock, "[file]", in(chat)},
	"input_file":          {attachmentBlock, "[file]", in(responses)},
	"container_upload":    {attachmentBlock, "[file]", in(anthropic)},
	"document":            {attachmentBlock, "[document]", in(anthropic)},
	"search_result":       {attachmentBlock, "[search result]", in(anthropic)},
	"compaction":          {attachmentBlock, "[summary]", in(anthropic)},
	"reasoning_text":      {droppedBlock, "", in(responses)},
	"thinking":            {droppedBlock, "", in(anthropic)},
	"redacted_thinking":   {droppedBlock, "", in(anthropic)},
	"tool_addition":       {droppedBlock, "", in(anthropic)},
	"tool_removal":        {droppedBlock, "", in(anthropic)},
	"mcp_tool_listing":    {droppedBlock, "", in(anthropic)},
	"fallback":            {droppedBlock, "", in(anthropic)},
}

// content converts a message's content: a string, or an array of blocks.
func (c *converter) content(message object) {
	switch v := message.get("content"); {
	case v.Kind() == jsontext.KindString:
		c.say(textOf(v))
	case v.Kind() == jsontext.KindBeginArray:
		for block := range message.objects("content") {
			c.block(block)
		}
	case v != nil:
		c.failf(`"content" must be a string or an array`)
	}
}

func (c *converter) block(block object) {
	name := block.required("type")
	t, known := blockTypes[name]
	if !known && c.format == anthropic && c.anthropicToolBlock(name, block) {
		return
	}
	if known && !slices.Contains(t.formats, c.format) || !known && looksLikeToolTraffic(name, block) {
		c.failf("%.40q is not a content type of this format", name)
		return
	}
	switch t.kind {
	case speechBlock:
		c.say(block.text(t.detail))
	case mediaBlock:
		c.say(t.detail)
	case attachmentBlock:
		c.attach(c.attachmentText(t.detail, block))
	case unknownBlock:
		c.attach(string(block.source))
	case droppedBlock:
	}
}

// looksLikeToolTraffic reports whether a block of an unknown type may be a call or a result.
// Keeping such a block as text would hide it from the rules that read past calls.
func looksLikeToolTraffic(name string, block object) bool {
	return strings.Contains(name, "tool") || strings.Contains(name, "call") ||
		block.first("input", "arguments", "args", "tool_use_id", "tool_call_id", "call_id") != ""
}

// attachmentText returns the placeholder, followed by whatever plain text the block holds.
func (c *converter) attachmentText(placeholder string, block object) string {
	texts := []string{placeholder}
	add := func(o object, name string) {
		switch v := o.get(name); v.Kind() {
		case jsontext.KindString:
			texts = append(texts, textOf(v))
		case jsontext.KindBeginArray:
			for inner := range o.objects(name) {
				if inner.has("text") {
					texts = append(texts, inner.text("text"))
				}
			}
		default:
		}
	}
	for _, name := range []string{"title", "context", "source", "content"} {
		add(block, name)
	}
	if block.get("source").Kind() == jsontext.KindBeginObject {
		source := block.object("source")
		if source.text("type") == "text" {
			add(source, "data")
		}
		add(source, "content")
	}
	return strings.Join(texts, "\n")
}

// resultText returns the text of a tool's result: a string, the text of its content blocks, or
// else the JSON as it stands.
func (c *converter) resultText(v jsontext.Value) string {
	if v.Kind() != jsontext.KindBeginArray {
		return textOf(v)
	}
	var texts []string
	blocks := false
	for element := range c.elements(v) {
		text, isBlock := c.resultBlock(element)
		texts, blocks = append(texts, text), blocks || isBlock
	}
	if !blocks {
		return string(v)
	}
	return strings.Join(texts, "\n")
}

// resultBlock returns the text of one element of a result, and whether it is a content block
// rather than the tool's own data.
func (c *converter) resultBlock(v jsontext.Value) (string, bool) {
	if v.Kind() != jsontext.KindBeginObject {
		return string(v), false
	}
	block := c.parse(v)
	t := blockTypes[textOf(block.get("type"))]
	switch {
	case t.kind == speechBlock && block.get(t.detail).Kind() == jsontext.KindString:
		return block.checked().text(t.detail), true
	case !slices.Contains(t.formats, c.format):
	case t.kind == mediaBlock:
		return t.detail, true
	case t.kind == attachmentBlock && c.format != chat: // There, "file" is a word of the tool's own.
		return c.attachmentText(t.detail, block.checked()), true
	}
	return string(v), false
}
