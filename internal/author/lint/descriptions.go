package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/judge"
)

var (
	placeholders = setOf("todo", "tbd", "fixme", "xxx", "lorem", "placeholder")
	// A parameter with one of these names says nothing of itself.
	cryptic = setOf(strings.Fields(`data value val input arg args param params flag option opt info item thing obj payload x y z n p q a b c`)...)
)

func (l *linter) checkDescriptions() {
	servers := map[string]bool{}
	for _, t := range l.declared() {
		const fix = "say in a sentence what it does, and to what"
		switch place := (at{path: t.path + ".description"}); {
		case strings.TrimSpace(t.Description) == "":
			l.remark(missingDescription, at{path: t.path + ".name"}, fmt.Sprintf("the tool %q has no description, so models and approvers have only its name", t.Name), fix)
		case isThin(t.Description):
			l.remark(thinDescription, place, fmt.Sprintf("the description of the tool %q says too little", t.Name), fix)
		}
		l.checkLength(t.path+".description", fmt.Sprintf("the tool %q", t.Name), t.Description, judge.MaxToolChars)
		if about := t.Server.GetDescription(); !servers[about] {
			servers[about] = true
			l.checkLength(t.path+".server.description", fmt.Sprintf("the server of the tool %q", t.Name), about, judge.MaxServerChars)
		}
		l.checkParameters(t)
	}
}

// isThin counts letters where a script is written without spaces.
func isThin(description string) bool {
	words := wordsOf(description)
	if strings.ContainsFunc(description, func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Hangul)
	}) {
		return utf8.RuneCountInString(description) < 5
	}
	return len(words) < 3 && utf8.RuneCountInString(description) < 20 || len(words) == 0 || placeholders[words[0]] && !strings.HasPrefix(description, "Todo")
}

func (l *linter) checkLength(path, owner, description string, most int) {
	if n := utf8.RuneCountInString(description); n > most {
		l.remark(longDescription, at{path: path}, fmt.Sprintf("the description of %s has %d characters, and a judge is shown only the first %d", owner, n, most),
			"shorten it, and put what a call does first")
	}
}

func (l *linter) checkParameters(t *tool) {
	decoder := jsontext.NewDecoder(strings.NewReader(t.Parameters))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if token.Kind() != '"' || len(token.String()) <= judge.MaxParameterChars {
			continue
		}
		if text, pointer := token.String(), decoder.StackPointer(); pointer.LastToken() == "description" {
			l.checkLength(t.path+".parameters."+strings.Join(slices.Collect(pointer.Tokens()), "."),
				fmt.Sprintf("the parameter %q of the tool %q", pointer.Parent().LastToken(), t.Name), text, judge.MaxParameterChars)
		}
	}
	if !slices.ContainsFunc(t.constraints, func(k *v1.Constraint) bool { return k.Judge != "" || k.Intent }) {
		return
	}
	var schema struct {
		Properties map[string]any `json:"properties"`
	}
	_ = json.Unmarshal([]byte(t.Parameters), &schema) // With no schema there is nothing to describe.
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		parameter, _ := schema.Properties[name].(map[string]any)
		if cryptic[strings.ToLower(strings.TrimRight(name, "0123456789_"))] && parameter["description"] == nil && !slices.Contains(wordsOf(t.Description), name) {
			l.remark(missingDescription, at{path: t.path + ".parameters.properties." + name},
				fmt.Sprintf("the parameter %q of the tool %q has no description, and its name tells the judge nothing", name, t.Name), "say what it holds, and in what unit")
		}
	}
}
