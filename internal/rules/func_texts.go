package rules

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/interlock-pdp/interlock/internal/schema"
)

// texts(v) and texts(v, field) turn arguments that may be absent, null, single or nested into the
// flat list that the functions for provenance take.
func init() {
	declare(function{
		name: "texts", params: []*cel.Type{cel.DynType, text}, result: cel.ListType(text),
		cost: func(args []ref.Val, _ ref.Val) uint64 {
			g, _ := gather(args) // The call has reported any error.
			return g.steps
		},
		run: func(in input) (any, error) {
			g, err := gather(in.args)
			if err != nil {
				return types.WrapErr(err), nil
			}
			return g.found, nil
		},
		lastIsOptional: true,
		shape:          stringsShape,
		check:          checkGatheredField,
		Traits:         Traits{GathersTexts: true},
	})
}

type gathering struct {
	field ref.Val
	found []string
	steps uint64
}

func gather(args []ref.Val) (*gathering, error) {
	g := &gathering{}
	if len(args) == 2 {
		g.field = args[1]
		if g.field.Type() != types.StringType {
			return g, mismatch("apply texts to", args...)
		}
	}
	return g, g.visit(args[0], g.field == nil)
}

func (g *gathering) visit(value ref.Val, wanted bool) error {
	g.steps++
	if g.steps > costLimit {
		return errors.New("texts would pass the cost limit")
	}
	switch v := value.(type) {
	case *types.Optional:
		if v.HasValue() {
			return g.visit(v.GetValue(), wanted)
		}
	case traits.Lister:
		for item := range eachOf(v) {
			if err := g.visit(item, wanted); err != nil {
				return err
			}
		}
	case traits.Mapper:
		for _, key := range sortedKeys(v) {
			if err := g.visit(v.Get(key), wanted || key == g.field); err != nil {
				return err
			}
		}
	case types.Null, types.Bool:
	default:
		if !wanted {
			break
		}
		text, ok := scalarText(v)
		if !ok {
			return mismatch("apply texts to", v)
		}
		if strings.TrimSpace(text) != "" {
			g.found = append(g.found, text)
		}
	}
	return nil
}

func sortedKeys(m traits.Mapper) (keys []ref.Val) {
	for it := m.Iterator(); it.HasNext() == types.True; {
		keys = append(keys, it.Next())
	}
	slices.SortFunc(keys, func(a, b ref.Val) int {
		first, _ := scalarText(a)
		second, _ := scalarText(b)
		return cmp.Compare(first, second)
	})
	return keys
}

func checkGatheredField(f *frame, args []ast.Expr, values []value) {
	if len(args) < 2 || values[0].shape == nothing {
		return
	}
	field, isLiteral := args[1].AsLiteral().(types.String)
	if !isLiteral {
		return
	}
	if mayHold(values[0].shape, string(field), map[*schema.Shape]bool{}) {
		f.pass(args[1])
	} else {
		f.failAt(args[1], "there is no field %q at any depth of this value", field).inAnyTool = true
	}
}

// mayHold reports whether a value of this shape can have the field, at any depth.
func mayHold(shape *schema.Shape, field string, seen map[*schema.Shape]bool) bool {
	if shape == nil {
		return true
	}
	if seen[shape] {
		return false
	}
	seen[shape] = true
	if shape.Kind&schema.Object != 0 {
		if _, declared := shape.Fields[field]; declared || shape.Fields == nil || shape.Open {
			return true
		}
		for _, child := range shape.Fields {
			if mayHold(child, field, seen) {
				return true
			}
		}
	}
	return shape.Kind&schema.List != 0 && mayHold(shape.Item, field, seen)
}
