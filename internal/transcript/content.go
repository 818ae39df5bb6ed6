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
	textBlock                 // the speaker's words, in the member named by detail
	visualBlock               // an image or a video, replaced by the placeholder in detail
	audioBlock                // the same for sound
	attachmentBlock           // passed on by the speaker, so untrusted
	reasoningBlock            // the model's own, and dropped
	listingBlock              // the tools of an MCP server, in that server's words
	settingBlock              // the operator's or the vendor's, and dropped
)

type blockType struct {
	kind    blockKind
	detail  string
	formats []v1.Format
}

func in(formats ...v1.Format) []v1.Format { return formats }

// blockTypes lists the content blocks of the three formats that give them a type, other than
// calls and results. Those of chat include what compatible servers and proxies add to OpenAI's.
var blockTypes = map[string]blockType{
	"text":                {textBlock, "text", in(chat, anthropic)},
	"input_text":          {textBlock, "text", in(responses)},
	"output_text":         {textBlock, "text", in(responses)},
	"refusal":             {textBlock, "refusal", in(chat, responses)},
	"image":               {visualBlock, "[image]", in(anthropic)},
	"image_url":           {visualBlock, "[image]", in(chat)},
	"input_image":         {visualBlock, "[image]", in(responses)},
	"computer_screenshot": {visualBlock, "[image]", in(responses)},
	"video_url":           {visualBlock, "[video]", in(chat)},
	"input_audio":         {audioBlock, "[audio]", in(chat, responses)},
	"audio_url":           {audioBlock, "[audio]", in(chat)},
	"file":                {attachmentBlock, "[file]", in(chat)},
	"input_file":          {attachmentBlock, "[file]", in(responses)},
	"container_upload":    {attachmentBlock, "[file]", in(anthropic)},
	"document":            {attachmentBlock, "[document]", in(anthropic)},
	"document_url":        {attachmentBlock, "[document]", in(chat)},
	"search_result":       {attachmentBlock, "[search result]", in(anthropic)},
	"compaction":          {attachmentBlock, "[summary]", in(anthropic)},
	"thinking":            {reasoningBlock, "", in(chat, anthropic)},
	"redacted_thinking":   {reasoningBlock, "", in(chat, anthropic)},
	"reasoning":           {reasoningBlock, "", in(chat)},
	"reasoning_content":   {reasoningBlock, "", in(chat)},
	"reasoning.text":      {reasoningBlock, "", in(chat)},
	"reasoning.summary":   {reasoningBlock, "", in(chat)},
	"reasoning.encrypted": {reasoningBlock, "", in(chat)},
	"reasoning_text":      {reasoningBlock, "", in(chat, responses)},
	"mcp_tool_listing":    {listingBlock, "", in(anthropic)},
	"tool_addition":       {settingBlock, "", in(anthropic)},
	"tool_removal":        {settingBlock, "", in(anthropic)},
	"fallback":            {settingBlock, "", in(anthropic)},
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
	case textBlock:
		c.say(block.text(t.detail))
		c.cite(block, "annotations", "citations")
	case visualBlock:
		c.picture(t.detail)
	case audioBlock:
		c.audio(name, block)
	case attachmentBlock:
		c.attach(c.attachmentText(t.detail, block))
	case reasoningBlock:
		if c.speaker != assistant {
			c.attach(string(block.source))
		}
	case listingBlock:
		c.toolListing(block)
	case unknownBlock:
		c.attach(string(block.source))
	case settingBlock:
	}
}

// toolListing adds what a server says of its tools. The model reads that, and no policy pins it.
func (c *converter) toolListing(listing object) {
	for _, name := range []string{"tools", "error"} {
		if listing.holds(name) {
			c.attach(textOf(listing.get(name)))
		}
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
