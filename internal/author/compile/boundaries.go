package compile

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/internal/logic"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/schema"
)

// maxValues bounds the tests of one parameter, such as one with a long allow-list.
const maxValues = 12

// boundaries returns, for each parameter that the constraints compare with constants, values on each side.
func (b *probe) boundaries(constraints ...*v1.Constraint) map[string][]any {
	values := map[string][]any{}
	reader := &logic.Reader{Lets: b.base.Let}
	add := func(name string, more ...any) {
		for _, v := range more {
			if len(values[name]) < maxValues && !slices.Contains(values[name], v) {
				values[name] = append(values[name], v)
			}
		}
	}
	for _, k := range constraints {
		for _, test := range logic.And(reader.Read(k.When), reader.Read(k.Require)).Tests() {
			name, isArgument := strings.CutPrefix(test.Value, "args.")
			if !isArgument || celName.FindString(name) != name {
				continue
			}
			if n, step := test.Constant.Number, b.step(name); n != nil {
				add(name, number(new(big.Rat).Sub(n, step)), number(n), number(new(big.Rat).Add(n, step)))
			} else if text, err := strconv.Unquote(test.Constant.Text); err == nil {
				// The other spelling shows a reviewer that a list of banned values lets it through.
				add(name, text)
				add(name, b.others(name, text)...)
			} else if test.Constant.Text != "null" {
				add(name, true, false)
			}
		}
	}
	return values
}

// others are the values that a comparison with text should be seen beside.
func (b *probe) others(name, text string) (values []any) {
	for _, v := range b.parameters[name].Enum {
		if s, ok := v.(string); ok {
			values = append(values, s)
		}
	}
	if values == nil {
		values = []any{"something-else", strings.ToUpper(text)}
	}
	return values
}

// step is the least difference that a parameter can show.
func (b *probe) step(name string) *big.Rat {
	s := b.parameters[name]
	if step, ok := new(big.Rat).SetString(string(s.MultipleOf)); ok && schema.Tractable(string(s.MultipleOf)) {
		return step
	}
	if s.Type == "integer" {
		return big.NewRat(1, 1)
	}
	return big.NewRat(1, 100)
}

func number(n *big.Rat) json.Number {
	digits, _ := n.FloatPrec()
	return json.Number(n.FloatString(digits))
}

// A boundary is one call near the edge of a constraint, and what the draft makes of it.
type boundary struct {
	*v1.PolicyTest
	result *v1.TestResult
}

func (b *probe) around(ctx context.Context, k *v1.Constraint) (found []boundary) {
	add := func(name string, args map[string]any, earlier ...map[string]any) {
		t, result := b.try(ctx, args, earlier...)
		t.Name = k.Id + ", " + name
		found = append(found, boundary{t, result})
	}
	if k.Limit == nil {
		// The guard is made true first, or the rule's own edges would not show.
		args := b.args
		guards := b.boundaries(&v1.Constraint{When: k.When})
		ban, _ := b.load(nil, &v1.Constraint{Id: banID, When: k.When, Require: "false", Tools: []string{b.call.Tool}})
		for _, name := range slices.Sorted(maps.Keys(guards)) {
			for _, value := range guards[name] {
				moved := with(b.args, name, value)
				add(fmt.Sprintf("%s %v", name, value), moved)
				if b.isBanned(ctx, ban, moved) {
					args = moved
				}
			}
		}
		edges := b.boundaries(&v1.Constraint{Require: k.Require})
		for _, name := range slices.Sorted(maps.Keys(edges)) {
			for _, value := range edges[name] {
				add(fmt.Sprintf("%s at %v", name, value), with(args, name, value))
			}
		}
		return found
	}
	if calls, step := b.fill(ctx, k.Limit); calls != nil {
		last := len(calls) - 1
		add("exactly the total", calls[last], calls[:last]...)
		add("just past the total", step, calls...)
	}
	return found
}

// banID names a constraint that stops every call under a guard, and so shows when the guard is true.
const banID = "ban"

func (b *probe) isBanned(ctx context.Context, ban *engine.Policy, args map[string]any) bool {
	t := proto.CloneOf(b.call)
	t.Args = jsonText(args)
	return ban != nil && slices.Contains(dryrun.Causes(b.run(ctx, ban, t).Findings), banID)
}

// maxCalls is the longest history that a test of a total is given.
const maxCalls = 12

// fill returns allowed calls that add up to exactly a limit's max, and the smallest further one.
// It returns nil if the sum is more than a count or a parameter, or would take too many calls.
func (b *probe) fill(ctx context.Context, l *v1.Limit) (calls []map[string]any, smallest map[string]any) {
	left, _ := new(big.Rat).SetString(l.Max)
	name, isArgument := strings.CutPrefix(l.Sum, "args.")
	sizes := []*big.Rat{big.NewRat(1, 1)}
	of := func(*big.Rat) map[string]any { return b.args }
	switch {
	case isArgument && celName.FindString(name) == name:
		of = func(n *big.Rat) map[string]any { return with(b.args, name, number(n)) }
		sizes = []*big.Rat{new(big.Rat).Set(left)}
		for _, v := range append(b.boundaries(b.whole.Covering(b.call.Tool, nil)...)[name], b.args[name]) {
			if n, ok := new(big.Rat).SetString(fmt.Sprint(v)); ok && n.Sign() > 0 {
				sizes = append(sizes, n)
			}
		}
		slices.SortFunc(sizes, func(x, y *big.Rat) int { return y.Cmp(x) })
	case l.Sum != "":
		return nil, nil
	}
	for _, size := range sizes {
		if _, result := b.try(ctx, of(size)); !passesRules(result) {
			continue
		}
		for ; left.Sign() > 0 && len(calls) < maxCalls; left.Sub(left, size) {
			if left.Cmp(size) < 0 {
				size = new(big.Rat).Set(left)
			}
			calls = append(calls, of(size))
		}
		break
	}
	if left.Sign() > 0 {
		return nil, nil
	}
	return calls, of(b.step(name))
}

func passesRules(r *v1.TestResult) bool {
	return !slices.ContainsFunc(r.Findings, func(f *v1.Finding) bool { return f.Code != v1.Code_CODE_JUDGE_UNAVAILABLE })
}
