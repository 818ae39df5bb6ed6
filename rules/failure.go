package rules

import (
	"encoding/json"
	"slices"
	"strings"

	"cel.dev/cel-go/common/types"
	"github.com/go-json-experiment/json/jsontext"
)

// explanations are the keys with which a result says why its call failed.
var explanations = []string{
	"message", "msg", "error", "error_message", "errorMessage", "code", "error_code", "errorCode", "reason", "detail", "details", "content", "extensions",
}

// reportsFailure tells whether a result says that its own call failed. Only the top of the result,
// and of what a wrapper holds, speaks of the call: a field further down describes something else.
func reportsFailure(result string, wrappersLeft int) bool {
	object := members(result)
	for key, values := range object {
		if slices.ContainsFunc(values, func(value jsontext.Value) bool { return saysFailed(object, key, value) }) {
			return true
		}
	}
	return wrappersLeft > 0 && slices.ContainsFunc(wrappedResults(object), func(inner string) bool { return reportsFailure(inner, wrappersLeft-1) })
}

func saysFailed(object map[string][]jsontext.Value, key string, raw jsontext.Value) bool {
	value := func() any { return parseResult(string(raw)) }
	switch strings.ToLower(key) {
	case "error":
		return !isEmpty(value())
	case "iserror", "is_error":
		return isFlag(value(), true)
	case "success", "ok":
		return isFlag(value(), false)
	case "status":
		// Beside any other field, or alone, it may be the status of a job that was looked up.
		return value() == "error" && len(object) > 1 && explainsOnly(object, key)
	case "errors":
		// GraphQL and JSON:API. Beside data, it is a part that failed, or a count.
		return raw.Kind() == '[' && !isEmpty(value()) && explainsOnly(object, key)
	}
	return false
}

// explainsOnly reports whether an object has nothing beside a key but explanations and nulls.
func explainsOnly(object map[string][]jsontext.Value, key string) bool {
	if len(object) > len(explanations) || len(object[key]) > len(explanations) {
		return false // This keeps the time linear.
	}
	for other, values := range object {
		if other != key && !slices.Contains(explanations, other) && values[0].Kind() != 'n' {
			return false
		}
	}
	return true
}

func isFlag(value any, want bool) bool {
	if text, isText := value.(string); isText {
		return strings.EqualFold(text, "true") && want || strings.EqualFold(text, "false") && !want
	}
	return value == want
}

func isEmpty(value any) bool {
	switch v := value.(type) {
	case bool:
		return !v
	case string:
		return v == ""
	case json.Number:
		return parseNumber(string(v)) == types.IntZero
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	}
	return true
}

// wrappedResults returns what a wrapper holds, as JSON or as a text of JSON.
func wrappedResults(object map[string][]jsontext.Value) (results []string) {
	if key := wrappedAt(object); key != "" {
		for _, raw := range object[key] {
			inner := string(raw)
			if raw.Kind() == '"' {
				inner, _ = parseResult(inner).(string)
			}
			results = append(results, inner)
		}
	}
	if content := object["content"]; content != nil && hasOnly(object, "structuredContent", mcpKeys) {
		// Several blocks are a list of results.
		if blocks, _ := parseResult(string(content[0])).([]any); len(blocks) == 1 {
			block, _ := blocks[0].(map[string]any)
			text, _ := block["text"].(string)
			results = append(results, text)
		}
	}
	return results
}

// members reads the object that a text starts with, as far as it is JSON, and keeps each value of a
// repeated key. So neither a second key, nor a note after the object, nor a cut hides a failure.
// Objects in a row are a list, and give nothing.
func members(text string) map[string][]jsontext.Value {
	text = strings.TrimLeft(text, " \t\r\n\ufeff")
	if !strings.HasPrefix(text, "{") {
		return nil
	}
	object := map[string][]jsontext.Value{}
	d := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	_, _ = d.ReadToken() // It is the brace.
	for {
		token, err := d.ReadToken()
		if err != nil {
			return object
		}
		if token.Kind() == '}' {
			break
		}
		key := token.String()
		value, err := d.ReadValue()
		if err != nil {
			return object
		}
		object[key] = append(object[key], value.Clone())
	}
	if d.PeekKind() == '{' {
		return nil
	}
	return object
}

// mayReportFailure spares most results from being read.
func mayReportFailure(result string) bool {
	return slices.ContainsFunc([]string{"rror", "RROR", "uccess", "UCCESS", `"ok`, `"Ok`, `"OK`, `\u00`}, func(sign string) bool {
		return strings.Contains(result, sign)
	})
}
