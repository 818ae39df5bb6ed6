package wire

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"unicode"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// gemini is the Gemini API, which takes each name in camel case or in snake case.
type gemini struct{}

func snakeCase(name string) string {
	var snake strings.Builder
	for _, r := range name {
		if unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}

// spelt returns the spelling of a name that an object uses.
func spelt(o Object, name string) string {
	if snake := snakeCase(name); o.Get(name) == nil && o.Get(snake) != nil {
		return snake
	}
	return name
}

func either(o Object, name string) Value { return o.Get(spelt(o, name)) }

func (gemini) Format() v1.Format { return v1.Format_FORMAT_GEMINI }

func (gemini) IsModels(item Object) bool { return item.Text("role") == "model" }

func (gemini) readRequest(r *Request) error {
	route := geminiRoute.FindStringSubmatch(r.url.Path)
	r.Model, r.IsStream = route[1], route[2] == "streamGenerateContent"
	r.isArray = r.IsStream && cmp.Or(r.url.Query().Get("alt"), r.url.Query().Get("$alt")) != "sse"
	if counted(r.body) != nil && (route[2] != "countTokens" || r.body.Get("contents") != nil) {
		return errors.New(`"generateContentRequest" is only for a count of tokens, in place of "contents"`)
	}
	if r.Items = itemsOf(orElse(counted(r.body), r.body).Get("contents")); r.Items == nil {
		return errors.New(`the request has no "contents"`)
	}
	if system := rawjson.Parse(either(r.body, "systemInstruction")); system != nil {
		r.Prompt = []Value{textOf(system.With("role", "system"))}
	}
	if config := rawjson.Parse(either(r.body, "generationConfig")); number(config, spelt(config, "candidateCount")) > 1 {
		return errSeveralAnswers
	}
	return nil
}

// counted returns the request that one for a count of tokens wraps, or nil.
func counted(body Object) Object { return rawjson.Parse(either(body, "generateContentRequest")) }

func (gemini) withItems(r *Request, items []Value) Object {
	if inner := counted(r.body); inner != nil {
		return r.body.With(spelt(r.body, "generateContentRequest"), inner.With("contents", List(items)))
	}
	return r.body.With("contents", List(items))
}

func (gemini) filterTools(r *Request, keep func(Tool) bool) {
	var hasFunctions bool
	filtered := editItems(r.body, "tools", func(group Object) (edited Object) {
		for _, m := range group {
			edited = orElse(filterGeminiTool(orElse(edited, group), m, keep), edited)
		}
		hasFunctions = hasFunctions || either(orElse(edited, group), "functionDeclarations") != nil
		return edited
	})
	if filtered != nil {
		r.setTools(withoutChoices(filtered, hasFunctions, keep), "toolConfig", "tool_config")
	}
	if either(r.body, "cachedContent") != nil {
		keep(Tool{Name: "cached_content", Runner: Unseen})
	}
}

// filterGeminiTool returns nil unless it has changed one member of a group of tools.
func filterGeminiTool(group Object, m rawjson.Member, keep func(Tool) bool) Object {
	switch name := snakeCase(m.Name); {
	case m.Value.Kind() == 'n', name == "computer_use": // The client runs its calls, which are checked by their own names.
		return nil
	case name == "function_declarations":
		edited := editItems(group, m.Name, func(f Object) Object {
			parameters := cmp.Or(string(f.Get("parameters")), string(either(f, "parametersJsonSchema")))
			return dropUnless(keep(Tool{Name: f.Text("name"), Description: f.Text("description"), Parameters: parameters}))
		})
		if edited == nil || !isEmpty(edited.Get(m.Name)) {
			return edited
		}
	case keep(Tool{Name: name, Runner: Vendor}):
		return nil
	}
	return group.Without(m.Name)
}

// withoutChoices takes the functions that are gone out of those that the model must choose from.
func withoutChoices(body Object, hasFunctions bool, keep func(Tool) bool) Object {
	outer := spelt(body, "toolConfig")
	config := body.Child(outer)
	inner := spelt(config, "functionCallingConfig")
	calling := config.Child(inner)
	list := spelt(calling, "allowedFunctionNames")
	names := slices.DeleteFunc(itemsOf(calling.Get(list)), func(name Value) bool { return !keep(Tool{Name: rawjson.Unquote(name)}) })
	switch {
	case calling == nil:
		return body
	case !hasFunctions:
		return body.With(outer, config.Without(inner))
	case isEmpty(calling.Get(list)):
		return body
	case len(names) == 0:
		return body.With(outer, config.With(inner, object("mode", "NONE")))
	}
	return body.With(outer, config.With(inner, calling.With(list, List(names))))
}

func (gemini) editResults(item Object, edit resultEditor) Object {
	return editItems(item, "parts", func(part Object) Object {
		name := spelt(part, "functionResponse")
		result := part.Child(name)
		edited := editContent(result, "response", func(text string) string { return edit(result.Text("id"), result.Text("name"), text) })
		if edited == nil {
			return nil
		}
		if response := edited.Get("response"); response.Kind() != '{' {
			edited = edited.With("response", object("output", response))
		}
		return part.With(name, edited)
	})
}

func (gemini) Say(text string) *Part { return &Part{Kind: Text, Item: object("text", text)} }

func (gemini) Turn(parts []*Part) []Value {
	// The vendor sends empty text, and refuses to take it back.
	parts = slices.DeleteFunc(slices.Clone(parts), func(p *Part) bool { return len(p.Item) == 1 && string(p.Item.Get("text")) == `""` })
	return []Value{textOf(geminiContent(parts))}
}

func geminiContent(parts []*Part) Object {
	return object("role", "model", "parts", List(itemsOfParts(parts)))
}

// Answer puts each result at its call's place, since calls may have no IDs.
func (gemini) Answer(results []Result, following []Value) []Value {
	content := object("role", "user")
	var parts []Value
	if len(following) > 0 && (mentions(following[0], `"functionResponse"`) || mentions(following[0], `"function_response"`)) {
		content, following = rawjson.Parse(following[0]), following[1:]
		parts = itemsOf(content.Get("parts"))
	}
	for _, r := range results {
		result := object("name", r.Tool, "response", object("error", asJSON(Value(r.Text))))
		if r.CallID != "" {
			result = result.With("id", r.CallID)
		}
		parts = slices.Insert(parts, min(r.Place, len(parts)), textOf(object("functionResponse", result)))
	}
	return slices.Concat([]Value{textOf(content.With("parts", List(parts)))}, following)
}

func (gemini) Error(status int, code, message string) Value {
	name := "FAILED_PRECONDITION"
	if status >= http.StatusInternalServerError {
		name = "UNAVAILABLE"
	}
	details := []Object{object("@type", "type.googleapis.com/google.rpc.ErrorInfo", "reason", code, "domain", "interlock")}
	return textOf(object("error", object("code", status, "message", message, "status", name, "details", details)))
}
