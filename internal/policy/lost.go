package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Lost describes each change from base to current that next would undo, sorted by its place in the
// policy. base and current are nil where there was no policy.
func Lost(base, current, next *v1.Policy) (lost []string) {
	if current == nil && base != nil {
		return []string{"the policy was deleted, and would come back"}
	}
	before, now, after := partsOf(base), partsOf(current), partsOf(next)
	reworked := reworkedItems(before, now)
	// Any key may weaken an item that was reworked, so all of them count as changed.
	changed := func(path string) bool {
		p := cmp.Or(now[path], after[path])
		return !now[path].equals(before[path]) || reworked[p.item] && !isWording(path)
	}
	paths := slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(after))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		is, will := now[path], after[path]
		if is.equals(will) || !changed(path) {
			continue
		}
		// What goes or comes back whole is described once.
		if parent := cmp.Or(is, will).parent; parent != "" && (now[parent] == nil || after[parent] == nil && changed(parent)) {
			continue
		}
		switch {
		case will == nil:
			lost = append(lost, fmt.Sprintf("%s would be removed: %s", path, is))
		case is == nil && before[path] == nil:
			lost = append(lost, fmt.Sprintf("%s would be added: %s", path, will))
		case is == nil:
			lost = append(lost, fmt.Sprintf("%s was removed, and would come back: %s", path, will))
		default:
			lost = append(lost, fmt.Sprintf("%s would change from %s to %s", path, is, will))
		}
	}
	return lost
}

// Dropped describes each constraint of current that is in neither of two versions of one file.
func Dropped(earlier, current, next *v1.Policy) (dropped []string) {
	known := map[string]bool{}
	for _, k := range slices.Concat(earlier.GetConstraints(), next.GetConstraints()) {
		known[k.Id] = true
	}
	for _, k := range current.GetConstraints() {
		if !known[k.Id] {
			dropped = append(dropped, fmt.Sprintf("constraints[%s] would be removed: %s", k.Id, &part{holder: k}))
		}
	}
	return dropped
}

// reworkedItems returns the paths of the items, such as constraints, that are new or differ in more than their wording.
func reworkedItems(before, now parts) map[string]bool {
	items := map[string]bool{}
	for _, side := range []parts{before, now} {
		for path, p := range side {
			if p.item != "" && !now[path].equals(before[path]) && !isWording(path) {
				items[p.item] = true
			}
		}
	}
	return items
}

func isWording(path string) bool {
	return strings.HasSuffix(path, ".message") || strings.HasSuffix(path, ".description")
}

// A part is a value in a policy, or something that holds others, such as a constraint.
type part struct {
	parent string
	// item is the path of the constraint, tool, guard or other item of a list that it is, or is in.
	item  string
	value string
	// holder is set in place of value.
	holder proto.Message
}

// equals takes nil for a part that is absent. Two holders are equal, since their parts tell them apart.
func (p *part) equals(other *part) bool {
	return p == other || p != nil && other != nil && p.value == other.value
}

func (p *part) String() string {
	text := p.value
	if p.holder != nil {
		text = oneLineJSON(p.holder)
	}
	if short := fmt.Sprintf("%.200s", text); short != text {
		return short + "…"
	}
	return text
}

func oneLineJSON(m proto.Message) string {
	text, _ := protojson.MarshalOptions{UseProtoNames: true}.Marshal(m) // A policy that has loaded always encodes.
	value := jsontext.Value(text)
	_ = value.Compact()
	return string(value)
}

// parts holds those of a policy by paths such as constraints[cap].limit.max.
type parts map[string]*part

func partsOf(p *v1.Policy) parts {
	all := parts{}
	all.addFields("", p.ProtoReflect())
	return all
}

func (all parts) addFields(parent string, m protoreflect.Message) {
	m.Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		path := strings.TrimPrefix(parent+"."+string(field.Name()), ".")
		switch {
		case field.IsMap():
			v.Map().Range(func(key protoreflect.MapKey, item protoreflect.Value) bool {
				all.add(parent, path+"["+key.String()+"]", field.MapValue(), item)
				return true
			})
		case field.IsList():
			for i := range v.List().Len() {
				item := v.List().Get(i)
				all.add(parent, path+"["+nameOfItem(field, item, i)+"]", field, item)
			}
		default:
			all.add(parent, path, field, v)
		}
		return true
	})
}

func (all parts) add(parent, path string, field protoreflect.FieldDescriptor, v protoreflect.Value) {
	p := &part{parent: parent}
	if parent != "" {
		p.item = all[parent].item
	}
	if p.item == "" && field.IsList() && field.Message() != nil {
		p.item = path
	}
	all[path] = p
	switch {
	case field.Message() == nil:
		p.value = scalarText(field, v)
	case field.Message().ParentFile().Package() == "google.protobuf":
		p.value = oneLineJSON(v.Message().Interface())
	default:
		p.holder = v.Message().Interface()
		all.addFields(path, v.Message())
	}
}

func scalarText(field protoreflect.FieldDescriptor, v protoreflect.Value) string {
	switch {
	case field.Enum() != nil:
		if value := field.Enum().Values().ByNumber(v.Enum()); value != nil {
			return string(value.Name())
		}
	case field.Kind() == protoreflect.StringKind:
		return strconv.Quote(v.String())
	}
	return v.String()
}

// nameOfItem knows an item of a list by its name where it has one, so that moving it is no change.
func nameOfItem(field protoreflect.FieldDescriptor, item protoreflect.Value, index int) string {
	if field.Message() == nil {
		return strings.Trim(scalarText(field, item), `"`)
	}
	if budget, isBudget := item.Message().Interface().(*v1.Budget); isBudget {
		return cmp.Or(budget.Route, "default")
	}
	for _, key := range []protoreflect.Name{"id", "name"} {
		if name := field.Message().Fields().ByName(key); name != nil && item.Message().Has(name) {
			return item.Message().Get(name).String()
		}
	}
	return strconv.Itoa(index)
}
