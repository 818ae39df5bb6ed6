package session

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/lazy"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// A Result is what a call returned.
type Result struct {
	Text   string
	Failed bool
}

// ShowsProgress reports whether two results of one call differ as those of polling do. Much differs
// each time with no news in it: the ID of the request, the time of a failure, and the ID and time
// of what a write has made once more.
func ShowsProgress(a, b Result, isRead bool) bool {
	x, y := partsOf(a.Text), partsOf(b.Text)
	differ := func(kind partKind) bool { return !slices.Equal(x[kind], y[kind]) }
	switch {
	case a.Failed != b.Failed || differ(factPart):
		return true
	case a.Failed:
		return false
	case differ(idPart):
		return isRead
	}
	return differ(timePart)
}

type partKind int

const (
	factPart partKind = iota
	idPart
	timePart
	requestPart
	partKinds
)

// parts has the values of a result by their kind, in order.
type parts [partKinds][]string

func partsOf(result string) *parts {
	p := &parts{}
	p.addText(result, maxNestedTexts)
	return p
}

// maxNestedTexts bounds how often JSON is read out of a text, as from an MCP block.
const maxNestedTexts = 3

func (p *parts) addText(text string, textsLeft int) {
	text = strings.TrimSpace(text)
	if textsLeft > 0 && (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && json.Valid([]byte(text)) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		var value any
		if decoder.Decode(&value) == nil {
			p.addValue(value, factPart, textsLeft-1)
			return
		}
	}
	text = p.takeOut(text, requestInText(), requestPart)
	text = p.takeOut(text, idInText(), idPart)
	text = p.takeOut(text, timeInText(), timePart)
	p[factPart] = append(p[factPart], text)
}

var (
	requestInText = lazy.Regexp(`(?i)\b(request|req|trace|correlation|ray)[ _-]?id\b[":=# ]+[\w-]+`)
	// An ID follows a word that says so, or is a UUID, or is long and has letters among its digits.
	idInText = lazy.Regexp(`(?i)\b(id|ref|reference|receipt|transaction|confirmation)\b[":=# ]+[\w-]*\d[\w-]*` +
		`|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{16,}\b|\b[a-z]{2,8}_[a-z]*\d[a-z0-9]{7,}\b`)
	timeInText = lazy.Regexp(`(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d([.,]\d+)?`)
)

// takeOut moves what a pattern finds in a text to the parts of one kind.
func (p *parts) takeOut(text string, pattern *regexp.Regexp, kind partKind) string {
	return pattern.ReplaceAllStringFunc(text, func(found string) string {
		p[kind] = append(p[kind], found)
		return "\x00"
	})
}

// addValue takes the kind that the value's key gives it.
func (p *parts) addValue(value any, kind partKind, textsLeft int) {
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			p[factPart] = append(p[factPart], key)
			p.addValue(v[key], kindOf(key), textsLeft)
		}
	case []any:
		p[factPart] = append(p[factPart], fmt.Sprint(len(v)))
		for _, item := range v {
			p.addValue(item, kind, textsLeft)
		}
	case string:
		if kind == factPart || v == "" {
			p.addText(v, textsLeft)
		} else {
			p[kind] = append(p[kind], v)
		}
	case json.Number:
		p[kind] = append(p[kind], string(v))
	default:
		p[factPart] = append(p[factPart], fmt.Sprint(v))
	}
}

var (
	requestWords = strings.Fields("request req trace correlation span ray")
	idWords      = strings.Fields("id ids uuid guid sid ref reference receipt confirmation transaction hash nonce etag url link")
	timeWords    = strings.Fields("at time timestamp ts date created updated duration elapsed took latency ms after attempt")
)

// kindOf goes by the last word of a key.
func kindOf(key string) partKind {
	words := spelling.Words(key)
	if len(words) == 0 {
		return factPart
	}
	last := words[len(words)-1]
	switch isID := slices.Contains(idWords, last); {
	case isID && hasWord(key, requestWords):
		return requestPart
	case isID, (last == "number" || last == "code") && hasWord(key, idWords):
		return idPart
	case slices.Contains(timeWords, last):
		return timePart
	}
	return factPart
}
