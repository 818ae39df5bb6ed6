package mcp

import (
	"context"
	"encoding/base64"
	"errors"
	"unicode/utf8"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// contentLists are where a tool, a resource and a prompt have their content. Each function returns
// an item as text, or nil for one that is binary.
var contentLists = map[string]func(item object) object{"content": blockAsText, "contents": resourceAsText, "messages": messageAsText}

// binaryItems holds the items of one list that no guard can read, and that a pattern might damage.
type binaryItems struct {
	byIndex map[int]value
	length  int
}

// redact has Interlock take personal data out of a response's `result` or `error`, wherever in it that stands.
func redact(ctx context.Context, in *conversation, c *call, response object) (object, error) {
	key := "result"
	if response.Get(key) == nil {
		key = "error"
	}
	body, setAside := response.Child(key), map[string]binaryItems{}
	for name, asText := range contentLists {
		items := body.List(name)
		if len(items) == 0 {
			continue
		}
		binary := binaryItems{map[int]value{}, len(items)}
		for i, item := range items {
			if readable := asText(rawjson.Parse(item)); readable != nil {
				items[i] = rawjson.Encode(readable)
			} else if item.Kind() == '{' {
				binary.byIndex[i], items[i] = item, value("{}")
			}
		}
		body, setAside[name] = body.With(name, items), binary
	}

	text, err := in.CheckResult(ctx, c.decision, string(rawjson.Encode(body)))
	if err != nil {
		return nil, err
	}
	body = rawjson.Parse(value(text))
	if body == nil || body.Get("blocked_by") != nil {
		return nil, errors.New("a guard denied it")
	}
	for name, binary := range setAside {
		items := body.List(name)
		if len(items) != binary.length {
			return nil, errors.New("a pattern matched the protocol's own keys")
		}
		for i, item := range binary.byIndex {
			items[i] = item
		}
		body = body.With(name, items)
	}
	return response.With(key, body), nil
}

func blockAsText(block object) object {
	if kind := block.Text("type"); kind == "image" || kind == "audio" {
		return nil
	}
	return memberAsText(block, "resource", resourceAsText)
}

func messageAsText(m object) object { return memberAsText(m, "content", blockAsText) }

func memberAsText(o object, name string, asText func(object) object) object {
	member := o.Child(name)
	if member == nil {
		return o
	}
	member = asText(member)
	if member == nil {
		return nil
	}
	return o.With(name, member)
}

// resourceAsText makes a text resource of one whose blob is text.
func resourceAsText(resource object) object {
	if resource.Get("blob") == nil {
		return resource
	}
	if resource.Get("text") != nil {
		return resource.Without("blob")
	}
	text, err := base64.StdEncoding.DecodeString(resource.Text("blob"))
	if err != nil || !utf8.Valid(text) {
		return nil
	}
	return resource.Without("blob").With("text", string(text))
}
