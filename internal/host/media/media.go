// Package media takes the bytes of images, sounds and files out of a result, since no rule can read them.
package media

import (
	"slices"

	"github.com/interlock-pdp/interlock/internal/lazy"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

const (
	// shortest is the size from which media are worth dropping.
	shortest = 1024
	// deepest bounds the work, since each level is parsed anew.
	deepest = 8
)

var (
	// stub is text, so that a result still taints.
	stub        = rawjson.Value(`"[media]"`)
	base64Start = lazy.Regexp(`^"(data:[\w/+.-]+;base64,)?[\w+/\\=-]{256}`)
)

// Drop returns JSON with a stub in place of each medium, and any other text as it is.
func Drop(text string) string {
	if len(text) < shortest {
		return text
	}
	if less := drop(rawjson.Value(text), deepest); less != nil {
		return string(less)
	}
	return text
}

// drop returns nil if the value holds none.
func drop(v rawjson.Value, depth int) rawjson.Value {
	if len(v) < shortest || depth == 0 {
		return nil
	}
	changed := false
	switch v.Kind() {
	case '{':
		o := rawjson.Parse(v)
		for i, m := range o {
			if isMedium(o, m) {
				o[i].Value, changed = stub, true
			} else if less := drop(m.Value, depth-1); less != nil {
				o[i].Value, changed = less, true
			}
		}
		if changed {
			return rawjson.Encode(o)
		}
	case '[':
		items := rawjson.Object{{Value: v}}.List("")
		for i, item := range items {
			if less := drop(item, depth-1); less != nil {
				items[i], changed = less, true
			}
		}
		if changed {
			return rawjson.Encode(items)
		}
	default:
	}
	return nil
}

// isMedium goes by the forms of MCP, Anthropic's API and Claude Code's tools. Base64 anywhere else may be a value that a rule must trace.
func isMedium(in rawjson.Object, m rawjson.Member) bool {
	if len(m.Value) < shortest || !base64Start().Match(m.Value[:shortest]) {
		return false
	}
	switch m.Name {
	case "data":
		return slices.Contains([]string{"image", "audio", "base64"}, in.Text("type"))
	case "blob":
		return in.Get("uri") != nil
	case "base64":
		return in.Get("originalSize") != nil
	case "stdout":
		return in.IsTrue("isImage")
	}
	return false
}
