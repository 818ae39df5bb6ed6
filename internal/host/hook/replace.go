package hook

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	"github.com/interlock-pdp/interlock/internal/lazy"
	"github.com/interlock-pdp/interlock/internal/mcpresult"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// Claude Code shows the model a built-in tool's own result if its replacement does not fit the tool's
// schema. So a replacement keeps the keys, numbers, flags and fixed words, and changes only texts.

// withheld returns what the model reads in place of a result.
func withheld(tool string, response rawjson.Value) rawjson.Value {
	switch {
	case isMCP(tool):
		return rawjson.Encode(interlock.Withheld)
	case tool == "Read": // It may have been a picture.
		path := rawjson.Parse(response).Child("file").Text("filePath")
		file := map[string]any{"filePath": path, "content": interlock.Withheld, "numLines": 1, "startLine": 1, "totalLines": 1}
		return rawjson.Encode(map[string]any{"type": "text", "file": file})
	}
	texts := textsIn(response)
	for i := range texts {
		texts[i].text = interlock.Withheld
	}
	return replaceTexts(response, texts)
}

// redact returns a result with each text as check leaves it, or nil if nothing has changed.
func redact(tool string, response rawjson.Value, check func(string) (string, error)) (rawjson.Value, error) {
	texts := slices.DeleteFunc(textsIn(response), func(t placedText) bool { return t.isMedia })
	redactAll := redactTogether
	if isMCP(tool) {
		redactAll = redactEach
	}
	changed, err := redactAll(texts, check)
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	return replaceTexts(response, changed), nil
}

// redactEach checks an MCP tool's texts as rules read them, so that its trusted fields do not taint.
func redactEach(texts []placedText, check func(string) (string, error)) (changed []placedText, _ error) {
	for _, t := range texts {
		sent := mcpresult.Unwrap(t.text)
		checked, err := check(sent)
		if err != nil {
			return nil, err
		}
		if checked != sent {
			t.text = checked
			changed = append(changed, t)
		}
	}
	return changed, nil
}

// redactTogether makes one request, since a built-in tool's result may have a text for each line.
func redactTogether(texts []placedText, check func(string) (string, error)) (changed []placedText, _ error) {
	if len(texts) == 0 {
		return nil, nil
	}
	sent := make([]string, len(texts))
	for i, t := range texts {
		sent[i] = t.text
	}
	answer, err := check(string(rawjson.Encode(sent)))
	if err != nil {
		return nil, err
	}
	var checked []string
	if json.Unmarshal([]byte(answer), &checked, lenient) != nil || len(checked) != len(sent) {
		return nil, errors.New("the policy's output guards deny it")
	}
	for i, t := range texts {
		if checked[i] != t.text {
			t.text = checked[i]
			changed = append(changed, t)
		}
	}
	return changed, nil
}

// A placedText is a string of a JSON value, with the bytes that it takes up there.
type placedText struct {
	text       string
	start, end int
	isMedia    bool
}

// fixedKeys name the members of Claude Code's results that hold one of a few words.
var (
	fixedKeys = []string{
		"type", "kind", "mode", "status", "action", "outcome", "taskType", "notText", "mediaType", "media_type",
		"cell_type", "old_cell_type", "edit_mode", "level", "severity", "verdict", "role", "scope", "method",
		"agentId", "backgroundTaskId", "taskId",
	}
	oneWord = lazy.Regexp(`^[\w/-]{1,32}$`)
)

// textsIn returns the strings of a value in order, less keys, fixed words and empty ones.
func textsIn(value rawjson.Value) (texts []placedText) {
	in := jsontext.NewDecoder(bytes.NewBuffer(value), lenient)
	var key string
	for {
		container, count := in.StackIndex(in.StackDepth())
		if in.PeekKind() != '"' {
			if _, err := in.ReadToken(); err != nil {
				return texts
			}
			key = ""
			continue
		}
		raw, err := in.ReadValue()
		if err != nil {
			return texts
		}
		unquoted, _ := jsontext.AppendUnquote(nil, raw) // Half a pair becomes U+FFFD.
		text, end := string(unquoted), int(in.InputOffset())
		if container == '{' && count%2 == 0 {
			key = text
			continue
		}
		if isFixed := slices.Contains(fixedKeys, key) && oneWord().MatchString(text); text != "" && !isFixed {
			isMedia := (key == "base64" || key == "data") && !strings.ContainsAny(text, " -.@_")
			texts = append(texts, placedText{text: text, start: end - len(raw), end: end, isMedia: isMedia})
		}
	}
}

func replaceTexts(value rawjson.Value, texts []placedText) (replaced rawjson.Value) {
	done := 0
	for _, t := range texts {
		replaced = append(replaced, value[done:t.start]...)
		replaced = append(replaced, rawjson.Encode(t.text)...)
		done = t.end
	}
	return append(replaced, value[done:]...)
}
