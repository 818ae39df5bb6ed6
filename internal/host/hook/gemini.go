package hook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// addGemini takes a line of Gemini CLI's session file, which repeats an entry as its calls advance.
func (c *conversation) addGemini(entry rawjson.Object) {
	if kind := entry.Text("kind"); kind != "" {
		c.isDelegated = kind != "main"
	}
	switch entry.Text("type") {
	case "user":
		c.addGeminiPrompt(entry)
	case "gemini":
		for _, item := range entry.List("toolCalls") {
			call := rawjson.Parse(item)
			if id, results := call.Text("id"), call.List("result"); len(results) > 0 && c.calls[id] == nil {
				response := rawjson.Parse(results[0]).Child("functionResponse").Child("response")
				c.propose(id, call.Text("name"), call.Get("args"), "")
				c.answer(id, strings.TrimPrefix(cmp.Or(response.Text("output"), response.Text("error")), "Tool execution blocked: "), call.Text("status") != "success")
			}
		}
	}
}

// addGeminiPrompt takes for the user's only what was on the screen, or else the one text that there is.
func (c *conversation) addGeminiPrompt(entry rawjson.Object) {
	parts := entry.List("content")
	isResult := func(part rawjson.Value) bool { return rawjson.Parse(part).Get("functionResponse") != nil }
	text := cmp.Or(entry.Text("content"), textOfParts(parts))
	switch typed := textOfParts(entry.List("displayContent")); {
	case slices.ContainsFunc(parts, isResult), strings.HasPrefix(text, "<session_context>"):
	case typed != "":
		c.addTyped(typed, false)
		c.outside(strings.TrimPrefix(text, typed))
	case len(parts) > 1, strings.HasPrefix(text, "<"), strings.HasPrefix(text, "I ran the following shell command"), strings.HasPrefix(text, "Here is "):
		c.outside(text)
	default:
		c.addTyped(text, false)
	}
}
