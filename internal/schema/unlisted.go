package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// An unlistedSearch finds the arguments that the schema does not list. It runs apart from
// validation, and only adds faults: a schema that was rewritten to be closed would fail in more
// places, and so make `not`, `if` and `oneOf` accept what they should refuse.
type unlistedSearch struct {
	*validator
	anchors map[string]*jsonschema.Schema // the outermost schema of each dynamic anchor
	faults  []Fault
}

func (v *validator) findUnlisted(ps parts, value any) []Fault {
	search := unlistedSearch{validator: v}
	search.visit(ps, value, nil)
	return search.faults
}

func (u *unlistedSearch) visit(ps parts, value any, path []string) {
	if len(ps) == 0 || len(u.faults) >= maxFaults {
		return
	}
	ps, complete := u.applicable(ps, value)
	if !complete {
		return // Validation has refused the value, and there is no telling which branch was meant.
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if isContainer(item) {
				u.visit(ps.ofItem(i).withContains(ps, item), item, append(path, strconv.Itoa(i)))
			}
		}
	case map[string]any:
		u.visitObject(ps, value, path)
	}
}

func (u *unlistedSearch) visitObject(ps parts, object map[string]any, path []string) {
	closed := ps.areClosed()
	var unlisted, containers []string
	for name, field := range object {
		if closed && !ps.list(name, object) {
			unlisted = append(unlisted, name)
		} else if isContainer(field) {
			containers = append(containers, name)
		}
	}
	// In order, so that the same faults are kept each time when there are too many.
	slices.Sort(unlisted)
	slices.Sort(containers)
	for _, name := range unlisted[:min(len(unlisted), maxFaults-len(u.faults))] {
		u.faults = append(u.faults, *faultAt(pointer(append(path, name)), notAParameter+ps.accepted(object, len(path) == 0)))
	}
	for _, name := range containers {
		u.visit(ps.ofField(name), object[name], append(path, name))
	}
}

// applicable adds all that the parts apply to the value itself. complete is false if it matches no branch of some union.
func (u *unlistedSearch) applicable(ps parts, value any) (all parts, complete bool) {
	for i := 0; i < len(ps); i++ {
		p := ps[i]
		ps = ps.with(p.Ref, p.isTest)
		if p.Ref != nil && p.DraftVersion < 2019 {
			continue // These drafts ignore what stands beside a $ref.
		}
		ps = ps.with(u.dynamicTarget(p.Schema), p.isTest)
		for _, s := range p.AllOf {
			ps = ps.with(s, p.isTest)
		}
		for _, union := range [][]*jsonschema.Schema{p.AnyOf, p.OneOf} {
			matching := u.matching(union, value)
			if len(union) > 0 && len(matching) == 0 && !p.isTest {
				return nil, false
			}
			for _, s := range matching {
				ps = ps.with(s, p.isTest)
			}
		}
		ps = ps.withConditional(p, value)
	}
	return ps, true
}

func (u *unlistedSearch) matching(union []*jsonschema.Schema, value any) (matching []*jsonschema.Schema) {
	if only := u.onlyBranch(union, value); only != nil {
		return append(matching, only)
	}
	for _, branch := range union {
		if branch.Validate(value) == nil {
			matching = append(matching, branch)
		}
	}
	return matching
}

func (ps parts) withConditional(p part, value any) parts {
	switch {
	case p.If == nil:
	case p.If.Validate(value) == nil:
		ps = ps.with(p.If, true).with(p.Then, p.isTest)
	default:
		ps = ps.with(p.Else, p.isTest)
	}
	object, _ := value.(map[string]any)
	for name, dependent := range p.DependentSchemas {
		if _, given := object[name]; given {
			ps = ps.with(dependent, p.isTest)
		}
	}
	for name, dependency := range p.Dependencies {
		dependent, _ := dependency.(*jsonschema.Schema)
		if _, given := object[name]; given {
			ps = ps.with(dependent, p.isTest)
		}
	}
	return ps
}

func (ps parts) withContains(list parts, item any) parts {
	for _, p := range list {
		if p.Contains != nil && p.Contains.Validate(item) == nil {
			ps = ps.with(p.Contains, true)
		}
	}
	return ps
}

// dynamicTarget notes the anchor of s, and returns what its $dynamicRef or $recursiveRef stands for, or nil.
func (u *unlistedSearch) dynamicTarget(s *jsonschema.Schema) *jsonschema.Schema {
	if (s.DynamicAnchor != "" || s.RecursiveAnchor) && u.anchors[s.DynamicAnchor] == nil {
		if u.anchors == nil {
			u.anchors = map[string]*jsonschema.Schema{}
		}
		u.anchors[s.DynamicAnchor] = s
	}
	target := s.RecursiveRef
	if s.DynamicRef != nil {
		target = s.DynamicRef.Ref
	}
	if target != nil && (target.DynamicAnchor != "" || target.RecursiveAnchor) {
		return cmp.Or(u.anchors[target.DynamicAnchor], target)
	}
	return target
}

// areClosed reports whether an object's parts list a property, and none of them takes others.
func (ps parts) areClosed() (closed bool) {
	for _, p := range ps {
		if p.isTest {
			continue
		}
		rest := p.AdditionalProperties
		unevaluated := withoutMemo(p.UnevaluatedProperties)
		if rest != nil && rest != false || unevaluated != nil && (unevaluated.Bool == nil || *unevaluated.Bool) {
			return false
		}
		closed = closed || len(p.Properties) > 0
	}
	return closed
}

// list reports whether the parts name a property. One that they require of this object counts, or else it could not pass.
func (ps parts) list(name string, object map[string]any) bool {
	for _, p := range ps {
		if p.Properties[name] != nil {
			return true
		}
	}
	for _, p := range ps {
		if slices.Contains(requiredOf(p.Schema, object), name) {
			return true
		}
		for pattern := range p.PatternProperties {
			if pattern.MatchString(name) {
				return true
			}
		}
	}
	return false
}

func requiredOf(s *jsonschema.Schema, object map[string]any) []string {
	names := slices.Clip(s.Required)
	for name, more := range s.DependentRequired {
		if _, given := object[name]; given {
			names = append(names, more...)
		}
	}
	for name, dependency := range s.Dependencies {
		more, _ := dependency.([]string)
		if _, given := object[name]; given {
			names = append(names, more...)
		}
	}
	return names
}

// maxAccepted keeps a message short when an object has very many properties.
const maxAccepted = 40

// accepted tells the model what it may write in an object.
func (ps parts) accepted(object map[string]any, isRoot bool) string {
	choices := map[string]bool{}
	for _, p := range ps {
		for name, field := range p.Properties {
			if constant := withoutMemo(field).Bool; constant == nil || *constant {
				choices[fmt.Sprintf("%.64q", name)] = true
			}
		}
		for _, name := range requiredOf(p.Schema, object) {
			choices[fmt.Sprintf("%.64q", name)] = true
		}
		for pattern := range p.PatternProperties {
			choices[fmt.Sprintf("names that match %.64s", pattern)] = true
		}
	}
	sorted := slices.Sorted(maps.Keys(choices))
	if len(sorted) > maxAccepted {
		sorted = append(sorted[:maxAccepted], fmt.Sprintf("and %d more", len(sorted)-maxAccepted))
	}
	switch {
	case len(sorted) == 0:
		return ""
	case isRoot:
		return ", which takes " + strings.Join(sorted, ", ")
	}
	return "; that object takes " + strings.Join(sorted, ", ")
}
