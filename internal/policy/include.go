package policy

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

const (
	includeKey = "include"
	// schemaKey is how a JSON file names its schema to an editor.
	schemaKey = "$schema"
)

var policyDescriptor = (*v1.Policy)(nil).ProtoReflect().Descriptor()

// inlineIncludes returns root with the keys of the files that it includes, theirs first. Nothing
// overrides, so a shared rule cannot be weakened by a name that two files happen to use.
func (r *reader) inlineIncludes(root *node) *node {
	whole := newNode(root.at, kindMapping, "")
	r.addFile(whole, root, []string{realPath(r.file)})
	return whole
}

// addFile takes the real paths of the files that led to this one, and its own.
func (r *reader) addFile(whole, file *node, chain []string) {
	entries := r.entries(file)
	for _, e := range entries {
		if e.key.text == includeKey && e.value.kind != kindNull {
			r.within(step{key: includeKey}, func() { r.includeAll(whole, e, chain) })
		}
	}
	for _, e := range entries {
		switch {
		case e.key.text == includeKey, e.key.text == schemaKey:
		case e.key.text == "agent" && len(chain) > 1:
			r.importFailed = true
			r.errorf(e.key, "a file that is included cannot have an agent; move what is shared to a file without one")
		default:
			r.merge(whole, e, policyDescriptor)
		}
	}
}

func (r *reader) includeAll(whole *node, list entry, chain []string) {
	if !r.expect(list.value, kindList) {
		r.importFailed = true
		return
	}
	if len(list.value.items) == 0 {
		return
	}
	r.imports = true
	if r.open == nil {
		r.importFailed = true
		r.errorf(list.key, "include names files, which cannot be read here; apply the policy with `interlock apply`, which inlines them")
		return
	}
	for i, name := range list.value.items {
		r.within(item(i), func() {
			if !r.include(whole, name, chain) {
				r.importFailed = true
			}
		})
	}
}

// include reads a file once, however many name it.
func (r *reader) include(whole, name *node, chain []string) (ok bool) {
	path, src, ok := r.readNamed(name, "include it")
	if !ok {
		return false
	}
	switch resolved := realPath(path); {
	case slices.Contains(chain, resolved):
		r.errorf(name, "%s includes itself, through this file", quote(name.text))
	case r.included[resolved] != "":
		return true
	case len(src.roots) != 1 || src.roots[0].kind != kindMapping:
		r.errorf(name, "%s must hold one mapping with keys of a policy, such as constraints; a list of tools goes under tools_from", quote(name.text))
	default:
		r.included[resolved] = path
		outer := r.path
		r.path = nil // Its keys are the policy's own.
		r.addFile(whole, src.roots[0], append(slices.Clip(chain), resolved))
		r.path = outer
		return true
	}
	return false
}

// merge adds an entry to a mapping that this reader made. Lists are joined, and mappings key by key.
func (r *reader) merge(into *node, e entry, desc protoreflect.MessageDescriptor) {
	i := -1
	if e.key.text == toolsFromKey || desc.Fields().ByName(protoreflect.Name(e.key.text)) != nil { // There may be very many unknown keys.
		i = slices.IndexFunc(into.entries, func(other entry) bool { return other.key.text == e.key.text })
	}
	switch {
	case i < 0:
		into.addEntry(e.key, e.value)
	case into.entries[i].value.kind == kindNull:
		into.entries[i] = e
	case e.value.kind != kindNull:
		r.within(step{key: e.key.text}, func() { into.entries[i].value = r.joined(into.entries[i], e, desc) })
	}
}

func (r *reader) joined(first, second entry, desc protoreflect.MessageDescriptor) *node {
	a, b := first.value, second.value
	both := newNode(b.at, a.kind, "")
	field := desc.Fields().ByName(protoreflect.Name(second.key.text))
	switch {
	case a.kind != b.kind:
	case a.kind == kindList:
		both.items = slices.Concat(a.items, b.items)
		return both
	case a.kind != kindMapping && a.text == b.text:
		return a
	case a.kind == kindMapping && field != nil && field.IsMap():
		both.entries = r.distinctEntries(a, b)
		return both
	case a.kind == kindMapping && field != nil && field.Message() != nil:
		for _, e := range slices.Concat(r.entries(a), r.entries(b)) {
			r.merge(both, e, field.Message())
		}
		return both
	}
	r.conflict(first, second)
	return a
}

func (r *reader) distinctEntries(a, b *node) (entries []entry) {
	first := map[string]entry{}
	for _, e := range slices.Concat(r.entries(a), r.entries(b)) {
		if earlier, isTaken := first[e.key.text]; isTaken {
			r.within(step{key: e.key.text}, func() { r.conflict(earlier, e) })
			continue
		}
		first[e.key.text], entries = e, append(entries, e)
	}
	return entries
}

func (r *reader) conflict(first, second entry) {
	r.errorf(second.key, "%s is already set at %s:%d, and no file overrides another; set it only in the file where it differs",
		quote(second.key.text), first.key.at.file, first.key.at.line)
}
