package compile

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/schema"
)

// run decides a test with no judge, as a principal with every role unless the test has one.
func (c *compiler) run(ctx context.Context, p *engine.Policy, t *v1.PolicyTest) *v1.TestResult {
	if t.Principal == nil && len(c.base.Roles) > 0 {
		t.Principal = &v1.Principal{Roles: slices.Sorted(maps.Keys(c.base.Roles))}
	}
	return dryrun.Test(ctx, p.Under(nil, c.Limits), t, nil, c.now)
}

// A probe is a call that the rules allow, whose arguments are then moved to each side of a boundary.
type probe struct {
	*plan
	whole *engine.Policy
	call  *v1.PolicyTest
	args  map[string]any
	// parameters is the tool's schema of each.
	parameters map[string]parameterSchema
}

type parameterSchema struct {
	Type       any         `json:"type"`
	Enum       []any       `json:"enum"`
	Minimum    json.Number `json:"minimum"`
	MultipleOf json.Number `json:"multipleOf"`
}

// newProbe returns nil if it finds no such call. It starts from each of the policy's own allowed
// tests and from the model's example, and changes one argument at a time while that helps.
func (p *plan) newProbe(ctx context.Context, whole *engine.Policy, tool *v1.Tool) *probe {
	var declared struct {
		Properties map[string]parameterSchema `json:"properties"`
		Required   []string                   `json:"required"`
	}
	_ = json.Unmarshal([]byte(tool.Parameters), &declared) // What has another shape only gives fewer values to try.
	seeds := slices.DeleteFunc(slices.Clone(p.Policy.Source.Tests), func(t *v1.PolicyTest) bool {
		return t.Tool != tool.Name || t.Want != v1.Verdict_VERDICT_ALLOW
	})
	for _, seed := range append(seeds, &v1.PolicyTest{Tool: tool.Name, Args: p.example}, &v1.PolicyTest{Tool: tool.Name}) {
		b := &probe{plan: p, whole: whole, call: proto.CloneOf(seed), parameters: declared.Properties}
		b.args, _ = schema.ParseArguments(seed.Args, p.Limits.ArgumentBytes, p.Limits.ArgumentDepth)
		if b.args == nil {
			continue
		}
		choices := b.boundaries(whole.Covering(tool.Name, nil)...)
		for _, name := range declared.Required {
			choices[name] = append(b.parameters[name].samples(), choices[name]...)
			if _, given := b.args[name]; !given {
				b.args[name] = choices[name][0]
			}
		}
		if b.settle(ctx, choices) {
			return b
		}
	}
	return nil
}

func (s parameterSchema) samples() []any {
	switch {
	case len(s.Enum) > 0:
		return s.Enum
	case s.Minimum != "":
		return []any{s.Minimum}
	}
	return []any{"example", json.Number("1"), false, []any{}, map[string]any{}}
}

func (b *probe) settle(ctx context.Context, choices map[string][]any) bool {
	badness := func(args map[string]any) (n int) {
		_, result := b.try(ctx, args)
		for _, f := range result.Findings {
			// Rules are not run on arguments that break the schema, so mending such a fault may show more.
			if f.Code == v1.Code_CODE_INVALID_ARGUMENTS {
				n += 1 << 20
			} else if f.Code != v1.Code_CODE_JUDGE_UNAVAILABLE {
				n++
			}
		}
		return n
	}
	least := badness(b.args)
	for improved := true; improved && least > 0; {
		improved = false
		for _, name := range slices.Sorted(maps.Keys(choices)) {
			for _, value := range choices[name] {
				moved := with(b.args, name, value)
				if now := badness(moved); now < least {
					b.args = moved
					least = now
					improved = true
				}
			}
		}
	}
	return least == 0
}

// try decides the call with these arguments, after any earlier ones.
func (b *probe) try(ctx context.Context, args map[string]any, earlier ...map[string]any) (*v1.PolicyTest, *v1.TestResult) {
	t := proto.CloneOf(b.call)
	for _, past := range earlier {
		t.History = append(t.History, &v1.TestTurn{Tool: t.Tool, Args: jsonText(past)})
	}
	t.Args = jsonText(args)
	return t, b.run(ctx, b.whole, t)
}

func jsonText(v any) string {
	text, _ := json.Marshal(v) // The values came from JSON.
	return string(text)
}

func with(args map[string]any, name string, value any) map[string]any {
	changed := maps.Clone(args)
	changed[name] = value
	return changed
}
