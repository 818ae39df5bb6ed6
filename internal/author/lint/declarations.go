package lint

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"

	"github.com/interlock-pdp/interlock/internal/lazy"
)

var anthropicParameter = lazy.Regexp(`^[a-zA-Z0-9_.-]{1,64}$`)

// maxOpenAITools is the most that one request to Chat Completions may declare.
const maxOpenAITools = 128

// checkDeclarations finds what vendors refuse, and ResolveTools cannot put another way.
func (l *linter) checkDeclarations() {
	offered := l.toolsThat(func(t *tool) bool { return t.barred == "" })
	for _, t := range offered {
		var declared struct {
			Properties map[string]jsontext.Value `json:"properties"`
		}
		_, parameters := l.Declare(t.Name, v1.ToolFormat_TOOL_FORMAT_ANTHROPIC)
		_ = json.Unmarshal([]byte(parameters), &declared) // The policy has loaded, so this is a schema.
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(declared.Properties)), anthropicParameter().MatchString)
		if len(names) > 0 {
			l.remark(refusedDeclaration, at{path: t.path + ".parameters.properties." + names[0]},
				fmt.Sprintf("Anthropic refuses a request that declares the tool %q, for the name of its parameter %.100q", t.Name, names[0]),
				"use 1 to 64 letters, digits, _, . and -, or silence this if no Claude model is given the tool")
		}
	}
	if len(offered) > maxOpenAITools && len(l.Source.Roles) == 0 && len(l.Source.Scopes) == 0 {
		l.remark(refusedDeclaration, at{path: "tools"},
			fmt.Sprintf("every session is offered %d tools, and OpenAI's Chat Completions refuses more than %d", len(offered), maxOpenAITools),
			"divide them with `roles` or `scopes`, or silence this if that API is not used")
	}
}
