package policy

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/interlock-pdp/interlock/internal/spelling"
)

// message fills m from n as far as it can.
func (r *reader) message(n *node, m protoreflect.Message) {
	desc := m.Descriptor()
	switch desc.FullName() {
	case toolSetMessage:
		r.field(n, m, desc.Fields().ByName("tools"))
		return
	case structMessage, timestampMessage, durationMessage:
		r.wellKnown(n, m.Interface())
		return
	}
	if !r.expect(n, kindMapping) {
		return
	}
	for _, e := range r.entries(n) {
		r.within(step{key: e.key.text}, func() {
			if field := desc.Fields().ByName(protoreflect.Name(e.key.text)); field != nil {
				r.field(e.value, m, field)
			} else {
				r.unknownKey(e, desc)
			}
		})
	}
}

func (r *reader) unknownKey(e entry, desc protoreflect.MessageDescriptor) {
	var keys []string
	for i := range desc.Fields().Len() {
		keys = append(keys, string(desc.Fields().Get(i).Name()))
	}
	if desc.FullName() == policyMessage {
		keys = append(keys, toolsFromKey, includeKey)
	}
	advice := "the keys here are " + strings.Join(keys, ", ")
	if near := spelling.Nearest(e.key.text, keys); near != "" {
		advice = fmt.Sprintf("did you mean %q?", near)
	} else if e.value.kind == kindNull && strings.Contains(e.key.text, " ") {
		advice = "inside { }, a value that contains a comma must be put in quotes"
	}
	r.errorf(e.key, "unknown key %s; %s", quote(e.key.text), advice)
}

func (r *reader) field(n *node, m protoreflect.Message, field protoreflect.FieldDescriptor) {
	if advice, ok := neverEmpty[field.FullName()]; ok && isEmpty(n, field) {
		r.errorf(n, "%s is empty; %s", r.subject(), advice)
		return
	}
	switch {
	case n.kind == kindNull && mayBeNull(field):
	case field.IsMap():
		if r.expect(n, kindMapping) {
			r.mapEntries(n, m.Mutable(field).Map(), field.MapValue())
		}
	case field.IsList():
		if r.expect(n, kindList) {
			r.listItems(n, m.Mutable(field).List(), field)
		}
	default:
		m.Set(field, r.value(n, field, m.NewField(field)))
	}
}

func isEmpty(n *node, field protoreflect.FieldDescriptor) bool {
	switch n.kind {
	case kindList:
		return field.IsList() && len(n.items) == 0
	case kindMapping:
		return field.IsMap() && len(n.entries) == 0
	case kindString:
		return strings.TrimSpace(n.text) == ""
	default:
		return n.kind == kindNull
	}
}

func (r *reader) mapEntries(n *node, into protoreflect.Map, field protoreflect.FieldDescriptor) {
	for _, e := range r.entries(n) {
		r.within(step{key: e.key.text}, func() {
			into.Set(protoreflect.ValueOfString(e.key.text).MapKey(), r.value(e.value, field, into.NewValue()))
		})
	}
}

// listItems keeps a slot for a faulty item too, so that indexes match the document.
func (r *reader) listItems(n *node, into protoreflect.List, field protoreflect.FieldDescriptor) {
	for i, child := range n.items {
		r.within(item(i), func() { into.Append(r.value(child, field, into.NewElement())) })
	}
}

// value reads one value of a field. blank is the field's zero value, which a fault leaves as it is.
func (r *reader) value(n *node, field protoreflect.FieldDescriptor, blank protoreflect.Value) protoreflect.Value {
	if field.Message() != nil {
		r.message(n, blank.Message())
		return blank
	}
	if v := r.scalar(n, field); v.IsValid() {
		return v
	}
	return blank
}
