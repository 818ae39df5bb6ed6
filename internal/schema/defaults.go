package schema

import (
	"cmp"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// WithDefaults returns args with the default of each required argument that was left out, at any
// depth. It does not change args, and the result may share values with it and with the schema.
// A default that breaks its own schema fills nothing. s and args may be nil.
func (s *Schema) WithDefaults(args map[string]any) map[string]any {
	if s == nil || !s.fillsDefaults || args == nil {
		return args
	}
	filled := args
	// After a fault nothing is filled in, so Validate refuses the arguments that needed it.
	_ = s.use(func(v *validator) []Fault {
		filled, _ = (&filler{validator: v}).fillObject(v.certain(parts{{Schema: v.schema}}, args), args)
		return nil
	})
	return filled
}

// maxNested bounds the defaults that go into one default, since a schema may contain itself.
const maxNested = 100

type filler struct {
	*validator
	// nested counts the defaults within the one that is being filled. It is nil outside any.
	nested *int
}

// fill copies only the objects and lists that it changes.
func (v *filler) fill(ps parts, value any) (filled any, changed bool) {
	if len(ps) == 0 {
		return value, false
	}
	ps = v.certain(ps, value)
	if object, ok := value.(map[string]any); ok {
		return v.fillObject(ps, object)
	}
	list, _ := value.([]any)
	for i, item := range list {
		if !isContainer(item) {
			continue
		}
		item, itemChanged := v.fill(ps.ofItem(i), item)
		if !itemChanged {
			continue
		}
		if !changed {
			list = slices.Clone(list)
			changed = true
		}
		list[i] = item
	}
	return list, changed
}

func (v *filler) fillObject(ps parts, object map[string]any) (filled map[string]any, changed bool) {
	changes := map[string]any{}
	for name, field := range object {
		if !isContainer(field) {
			continue
		}
		if field, changed := v.fill(ps.ofField(name), field); changed {
			changes[name] = field
		}
	}
	for _, p := range ps {
		for _, name := range p.Required {
			if _, given := object[name]; given {
				continue
			}
			if value, ok := v.soundDefault(ps.ofField(name)); ok {
				changes[name] = value
			}
		}
	}
	if len(changes) == 0 {
		return object, false
	}
	filled = maps.Clone(object)
	maps.Copy(filled, changes)
	return filled, true
}

// certain adds the schemas that apply to a value whatever it holds. Of a union that is only the
// branch that alone has its type, as in "this object or null".
func (v *validator) certain(ps parts, value any) parts {
	for i := 0; i < len(ps); i++ {
		p := ps[i]
		ps = ps.with(p.Ref, false).with(v.onlyBranch(p.AnyOf, value), false).with(v.onlyBranch(p.OneOf, value), false)
		for _, s := range p.AllOf {
			ps = ps.with(s, false)
		}
	}
	return ps
}

// soundDefault returns a field's default, with the defaults of its own required fields.
func (v *filler) soundDefault(field parts) (value any, ok bool) {
	found := field.nearestDefault()
	if found == nil {
		return nil, false
	}
	inner := &filler{validator: v.validator, nested: cmp.Or(v.nested, new(int))}
	*inner.nested++
	if *inner.nested > maxNested {
		return nil, false
	}
	value = *found
	if filled, changed := inner.fill(field, value); changed {
		value = filled
	}
	for _, p := range field {
		if p.Validate(value) != nil {
			return nil, false
		}
	}
	return value, len(v.findUnlisted(field, value)) == 0
}

// nearestDefault returns the default of the parts themselves, or else of what they refer to, or nil.
func (ps parts) nearestDefault() *any {
	ps = slices.Clip(ps)
	for i := 0; i < len(ps); i++ {
		p := ps[i]
		if p.Default != nil {
			return p.Default
		}
		ps = ps.with(p.Ref, false).with(besideNull(p.AnyOf), false).with(besideNull(p.OneOf), false)
		for _, s := range p.AllOf {
			ps = ps.with(s, false)
		}
	}
	return nil
}

// besideNull returns the "this" of a union "this or null", and nil for any other.
func besideNull(union []*jsonschema.Schema) *jsonschema.Schema {
	others := slices.DeleteFunc(slices.Clone(union), func(branch *jsonschema.Schema) bool {
		return branch.Types != nil && slices.Equal(branch.Types.ToStrings(), []string{"null"})
	})
	if len(others) != 1 {
		return nil
	}
	return others[0]
}

// restoreDefaults puts back those beside a $ref, which the library drops for draft 7. Generators write them, and tools use them.
func restoreDefaults(all []*jsonschema.Schema, document any) {
	for _, s := range all {
		if s.Ref == nil || s.Default != nil {
			continue
		}
		source, _ := sourceOf(s, document).(map[string]any)
		if value, found := source["default"]; found {
			s.Default = &value
		}
	}
}

// mayFillDefaults reports whether a name that is required anywhere has a default anywhere.
func mayFillDefaults(all []*jsonschema.Schema) bool {
	required := map[string]bool{}
	for _, s := range all {
		for _, name := range s.Required {
			required[name] = true
		}
	}
	for _, s := range all {
		for name, field := range s.Properties {
			if required[name] && (parts{}).with(field, false).nearestDefault() != nil {
				return true
			}
		}
	}
	return false
}

func requiredBy(ps parts) map[string]bool {
	names := map[string]bool{}
	for _, p := range ps {
		for _, name := range p.Required {
			names[name] = true
		}
	}
	return names
}

// EachItem is the step of a path that leads from a list to its items.
const EachItem = "[]"

// DefaultAt returns the default of the argument at a path, if a call may leave it out and
// WithDefaults does not fill it in. Otherwise it returns nil. s may be nil.
func (s *Schema) DefaultAt(path []string) (value any) {
	if s == nil {
		return nil
	}
	_ = s.use(func(v *validator) []Fault {
		ps := parts{{Schema: v.schema}}
		required := false
		for _, step := range path {
			if step == EachItem {
				ps = v.certain(ps, []any{}).ofItem(0)
				required = true
				continue
			}
			ps = v.certain(ps, map[string]any{})
			required = requiredBy(ps)[step]
			ps = ps.ofField(step)
		}
		if found := ps.nearestDefault(); found != nil && !required {
			value = *found
		}
		return nil
	})
	return value
}
