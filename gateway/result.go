package gateway

import (
	"context"
	"encoding/base64"
	"errors"
	"unicode/utf8"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// redact has Interlock take personal data out of a response's `result` or `error`, wherever in it that stands.
func redact(ctx context.Context, in *conversation, c *call, response object) (object, error) {
	key := "result"
	if response.Get(key) == nil {
		key = "error"
	}
	body := response.Child(key)
	content, binary := body.List("content"), map[int]value{}
	for i, item := range content {
		if readable := asText(rawjson.Parse(item)); readable != nil {
			content[i] = rawjson.Encode(readable)
		} else {
			binary[i], content[i] = item, value("{}")
		}
	}
	if len(content) > 0 {
		body = body.With("content", content)
	}
	text, err := in.CheckResult(ctx, c.decision, string(rawjson.Encode(body)))
	if err != nil {
		return nil, err
	}
	sent := len(content)
	if body = rawjson.Parse(value(text)); body.Get("blocked_by") != nil || body == nil {
		return nil, errors.New("a guard denied it")
	} else if content = body.List("content"); len(content) != sent {
		return nil, errors.New("a pattern matched the protocol's own keys")
	}
	for i, item := range binary {
		content[i] = item
	}
	if len(binary) > 0 {
		body = body.With("content", content)
	}
	return response.With(key, body), nil
}

// asText returns nil for an item of binary content. A resource whose blob is text becomes a text resource.
func asText(item object) object {
	resource := item.Child("resource")
	if kind := item.Text("type"); kind == "image" || kind == "audio" {
		return nil
	} else if resource.Get("blob") == nil {
		return item
	}
	text, err := base64.StdEncoding.DecodeString(resource.Text("blob"))
	if err != nil || !utf8.Valid(text) {
		return nil
	}
	return item.With("resource", resource.Without("blob").With("text", string(text)))
}
