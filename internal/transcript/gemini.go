package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// geminiContent converts one element of the Gemini API's contents.
func (c *converter) geminiContent(content object) {
	content.forbid("content", "type", "tool_calls", "function_call")
	content = camelCased(content)
	parts := content.get("parts")
	switch role := content.text("role"); role {
	case "model":
		c.begin(assistant)
	case "system":
		c.begin(system)
	case "function", "tool":
		c.begin(tool)
	case "user", "":
		if parts == nil {
			c.failf(`"parts" is required`)
		}
		if role == "" && c.geminiHasCall(parts) {
			c.begin(assistant)
		} else {
			c.begin(user)
		}
	default:
		c.failf("%.40q is not a role of this format", role)
	}
	if c.speaker == assistant {
		c.heard.recording = false
	}
	c.each(parts, c.geminiPart) // The API takes a lone part in place of a list.
	c.transcribe()
	c.cite(content, geminiSources...)
}

// geminiSources are the members that tell what a model read. An answer has them beside its
// content, and applications keep them on the content or on a part.
var geminiSources = []string{"groundingMetadata", "citationMetadata", "urlContextMetadata"}

func (c *converter) geminiHasCall(parts jsontext.Value) bool {
	found := false
	c.each(parts, func(part jsontext.Value) {
		found = found || part.Kind() == jsontext.KindBeginObject &&
			c.parse(part).first("functionCall", "function_call", "toolCall", "tool_call", "executableCode", "executable_code") != ""
	})
	return found
}

func (c *converter) geminiPart(source jsontext.Value) {
	if source.Kind() == jsontext.KindString {
		c.geminiText(textOf(source))
		return
	}
	part := camelCased(c.parse(source))
	part.forbid("type")
	for _, m := range part.members {
		// Stop at an error: each repeat of a key would search all the members again.
		if c.err == nil && m.Value.Kind() != jsontext.KindNull {
			c.geminiMember(part, m)
		}
	}
}

// geminiMember converts one member of a part. A part has no type: each member says what it holds.
func (c *converter) geminiMember(part object, m rawjson.Member) {
	name := m.Name
	switch name {
	case "text":
		if !part.flag("thought") {
			c.geminiText(part.text(name))
		} else if c.speaker != assistant {
			c.attach(part.text(name))
		}
	case "functionCall", "toolCall":
		call := camelCased(part.object(name))
		c.call(call.text("id"), geminiToolName(call), textOf(call.get("args")))
	case "functionResponse", "toolResponse":
		c.geminiResult(camelCased(part.object(name)))
	case "executableCode":
		code := part.object(name)
		c.call(code.text("id"), "code_execution", code.wrapped("code"))
	case "codeExecutionResult":
		result := part.object(name)
		state := failed
		if result.text("outcome") == "OUTCOME_OK" {
			state = succeeded
		}
		c.result(result.text("id"), "code_execution", output{text: result.text("output")}, state)
	case "inlineData", "fileData":
		if c.speaker != assistant || !part.flag("thought") {
			c.geminiMedia(camelCased(part.object(name)).text("mimeType"), name == "fileData")
		}
	case "audioTranscription":
		c.hear(camelCased(part.object(name)))
	case "thought", "thoughtSignature", "mediaResolution", "mediaProcessing":
	default:
		c.geminiUnknown(name, m.Value)
	}
}

// geminiResult keeps a response whole, so that rules can parse it.
func (c *converter) geminiResult(result object) {
	response := result.get("response")
	out, state := output{textOf(response), c.mediaIn(response, maxMediaDepth)}, succeeded
	if result.holds("parts") {
		out.attachments = append(out.attachments, "[file]")
	}
	if result.flag("willContinue") {
		state = running
	}
	c.result(result.text("id"), geminiToolName(result), out, state)
}

func (c *converter) geminiUnknown(name string, v jsontext.Value) {
	switch lower := strings.ToLower(name); {
	case slices.Contains(geminiSources, name):
		c.each(v, c.citation)
	case strings.HasSuffix(lower, "metadata"):
	case strings.Contains(lower, "call") || strings.Contains(lower, "tool") ||
		v.Kind() == jsontext.KindBeginObject && looksLikeToolTraffic("", c.parse(v)):
		c.failf("%.40q is not a part of this format", name)
	default:
		c.attach(textOf(v))
	}
}

func geminiToolName(o object) string {
	return cmp.Or(o.text("name"), o.text("toolName"), strings.ToLower(o.text("toolType")))
}

// geminiText adds text, which under a tool's role is nobody's speech.
func (c *converter) geminiText(text string) {
	if c.speaker == tool {
		c.result("", "", output{text: text}, succeeded)
	} else {
		c.say(text)
	}
}

func (c *converter) geminiMedia(mimeType string, isLinked bool) {
	switch kind, _, _ := strings.Cut(mimeType, "/"); {
	case kind == "audio" && !isLinked:
		c.sound("[audio]")
	case kind == "image":
		c.picture("[image]")
	case kind == "audio", kind == "video":
		c.heard.recording = true
		c.picture("[" + kind + "]")
	default:
		c.heard.recording = true
		c.attach("[file]")
	}
}

// camelCased respells snake_case names, which the API takes as well. Both spellings of one name
// count as a repeated key.
func camelCased(o object) object {
	for i, m := range o.members {
		if !strings.Contains(m.Name, "_") {
			continue
		}
		name := make([]byte, 0, len(m.Name))
		for j, b := range []byte(m.Name) {
			if j > 0 && m.Name[j-1] == '_' && 'a' <= b && b <= 'z' {
				name[len(name)-1] = b - 'a' + 'A'
			} else {
				name = append(name, b)
			}
		}
		o.members[i].Name = string(name)
	}
	return o.checked()
}
