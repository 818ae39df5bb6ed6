package provenance

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// reportsFailure tells whether a result says that its own call failed or has not finished. Only the top of
// the result, and of what a wrapper holds, speaks of the call: a field further down describes something else.
func reportsFailure(result string, wrappersLeft int) bool {
	object := members(result)
	namesFailure := false
	for key, values := range object {
		for _, raw := range values {
			if saysFailed(plainKey(key), raw) {
				return true
			}
			namesFailure = namesFailure || tellsOfFailure(plainKey(key), raw)
		}
	}
	if namesFailure && (isJSendFailure(object) || !holdsData(object)) {
		return true
	}
	return wrappersLeft > 0 && slices.ContainsFunc(wrappedResults(object), func(inner string) bool { return reportsFailure(inner, wrappersLeft-1) })
}

var keySeparators = strings.NewReplacer("_", "", "-", "")

// plainKey gives one spelling for request_id, requestId and Request-ID.
func plainKey(key string) string { return keySeparators.Replace(strings.ToLower(key)) }

// saysFailed reports whether a field says that the call did not succeed, whatever stands beside it.
func saysFailed(key string, raw jsontext.Value) bool {
	switch key {
	case "error":
		return !isEmpty(parseResult(string(raw)))
	case "iserror":
		return isFlag(parseResult(string(raw)), true)
	case "success", "ok":
		return isFlag(parseResult(string(raw)), false)
	case "resulttype": // MCP's. Other APIs use the name for the shape of their data.
		return isOneOf(raw, "input_required", "task")
	case "task": // MCP's stand-in for a result that is to be fetched later.
		task := members(string(raw))
		return (task["taskId"] != nil || task["task_id"] != nil) && slices.ContainsFunc(task["status"], func(status jsontext.Value) bool {
			return isOneOf(status, "working", "input_required", "failed", "cancelled")
		})
	}
	return false
}

// tellsOfFailure reports whether a field says that something failed. Beside data that may be a job which
// was looked up, or one part of a query.
func tellsOfFailure(key string, raw jsontext.Value) bool {
	switch key {
	case "status", "statuscode", "httpstatus":
		code, _ := strconv.Atoi(strings.Trim(string(raw), `"`))
		return 400 <= code && code < 600 || isOneOf(raw, "error", "errored", "fail", "failed", "failure")
	case "errors", "errormessage", "errormessages", "errormsg":
		return raw.Kind() != '0' && !holdsNothing(raw) // A number is a count.
	}
	return false
}

// isJSendFailure knows the one form whose data is the explanation.
func isJSendFailure(object map[string][]jsontext.Value) bool {
	status := object["status"]
	return status != nil && isOneOf(status[0], "fail") && hasOnly(object, "status", []string{"data", "message", "code"})
}

func isOneOf(raw jsontext.Value, words ...string) bool {
	if raw.Kind() != '"' {
		return false
	}
	text, _ := parseResult(string(raw)).(string)
	return slices.Contains(words, strings.ToLower(text))
}

var (
	// envelopeKeys say why a call failed, or belong to the request and not to what it asked for.
	envelopeKeys = strings.Fields(`message messages msg code reason cause detail details description title type hint help suggestion
		content body extensions exception stack stacktrace traceback warnings statuscode statustext statusmessage
		requestid reqid trace traceid correlationid timestamp time path method instance version apiversion
		meta metadata responsemetadata headers docs docsurl documentationurl moreinfo remainingattempts`)
	envelopePrefixes = []string{"error", "failure", "retry", "attempt", "http"}
)

// holdsData reports whether an object describes anything but a failure and the request that met it.
func holdsData(object map[string][]jsontext.Value) bool {
	for key, values := range object {
		key = plainKey(key)
		isEnvelope := slices.Contains(envelopeKeys, key) ||
			slices.ContainsFunc(envelopePrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
		if !isEnvelope && !holdsNothing(values[0]) && !tellsOfFailure(key, values[0]) {
			return true
		}
	}
	return false
}

// holdsNothing reports whether a value has, at any depth, only null, false and empty texts.
func holdsNothing(raw jsontext.Value) bool {
	d := jsontext.NewDecoder(bytes.NewReader(raw), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		token, err := d.ReadToken()
		if err != nil {
			return true
		}
		parent, read := d.StackIndex(d.StackDepth())
		isKey := parent == '{' && read%2 == 1
		if kind := token.Kind(); kind == '0' || kind == 't' || kind == '"' && !isKey && token.String() != "" {
			return false
		}
	}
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
		return plainNumber(v) == "0"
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
	signs := []string{"rror", "RROR", "uccess", "UCCESS", "tatus", "TATUS", `"ok`, `"Ok`, `"OK`, "input_required", `"task"`, `\u00`}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(result, sign) })
}
