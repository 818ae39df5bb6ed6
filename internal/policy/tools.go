package policy

import (
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

const (
	toolsKey     = "tools"
	toolsFromKey = "tools_from"

	// Globs and near misses are both sought by comparing an entry with every tool. These bounds
	// keep a huge document from taking quadratic time.
	maxGlobMatches = 5_000_000
	maxNearMisses  = 100
)

// inlineTools returns root without tools_from, and with one entry of tools for each tool.
// Working on nodes keeps every field's position, in whichever file it was written.
func (r *reader) inlineTools(root *node) *node {
	inlined := newNode(root.at, kindMapping, "")
	var imported []*node
	tools := entry{key: newNode(root.at, kindString, toolsKey), value: newNode(root.at, kindList, "")}
	for _, e := range r.entries(root) {
		switch e.key.text {
		case toolsFromKey:
			r.within(step{key: toolsFromKey}, func() { imported = r.importTools(e) })
		case toolsKey:
			tools = e
		default:
			inlined.addEntry(e.key, e.value)
		}
	}
	r.within(step{key: toolsKey}, func() {
		list := newToolList(r, imported)
		if tools.value.kind != kindNull && r.expect(tools.value, kindList) {
			for _, e := range tools.value.items {
				list.apply(e)
			}
		}
		merged := newNode(tools.value.at, kindList, "")
		merged.items = list.tools
		inlined.addEntry(tools.key, merged)
	})
	return inlined
}

// toolList is the tools of a policy while the entries of tools are applied in order.
type toolList struct {
	r        *reader
	tools    []*node // copies, which amend may change
	names    []string
	imported map[string]int // name to index

	importedKeys        map[*node]bool
	importedNames       []string
	matches, nearMisses int
}

func newToolList(r *reader, imported []*node) *toolList {
	l := &toolList{r: r, imported: map[string]int{}, importedKeys: map[*node]bool{}}
	for i, tool := range imported {
		l.add(tool)
		l.imported[l.names[i]] = i
		for _, e := range tool.entries {
			l.importedKeys[e.key] = true
		}
	}
	l.importedNames = slices.Clone(l.names)
	return l
}

func toolName(tool *node) string {
	if name := tool.get("name"); name != nil && name.isText() {
		return name.text
	}
	return ""
}

func (l *toolList) add(tool *node) {
	l.tools, l.names = append(l.tools, tool), append(l.names, toolName(tool))
}

func (l *toolList) apply(e *node) {
	name := toolName(e)
	if IsGlob(name) {
		l.applyGlob(e, name)
	} else if i, ok := l.imported[name]; ok {
		l.amend(e, []int{i})
	} else {
		l.warnOfNearMiss(e, name)
		l.r.within(item(len(l.tools)), func() { l.add(l.check(e)) })
	}
}

func (l *toolList) applyGlob(e *node, glob string) {
	l.matches += len(l.names)
	if l.matches > maxGlobMatches {
		l.r.errorf(e.get("name"), "there are too many glob entries; globs times tools may be at most %d", maxGlobMatches)
		return
	}
	var matched []int
	for i, name := range l.names {
		if MatchGlob(glob, name) {
			matched = append(matched, i)
		}
	}
	// If an import failed, its tools are missing and the glob may well be right.
	if len(matched) == 0 && !l.r.importFailed {
		l.r.errorf(e.get("name"), "the glob %s matches no tool that is imported or declared above it", quote(glob))
	}
	if len(matched) > 1 && !l.r.growth.spend(e.size*(len(matched)-1)) {
		l.r.errorf(e.get("name"), "glob entries expand to more than %d MiB", maxGrowth>>20)
		return
	}
	l.amend(e, matched)
}

// check reads an entry of tools on its own, since a later entry that overrides a faulty value
// would hide it, and returns the entry with only the keys that a tool has.
func (l *toolList) check(e *node) *node {
	tool := (&v1.Tool{}).ProtoReflect()
	l.r.message(e, tool)
	checked := newNode(e.at, kindMapping, "")
	for _, field := range l.r.entries(e) {
		if tool.Descriptor().Fields().ByTextName(field.key.text) != nil {
			checked.addEntry(field.key, field.value)
		}
	}
	return checked
}

// amend sets each key of e, but for the name, in the tools at the given indexes.
func (l *toolList) amend(e *node, indexes []int) {
	if len(indexes) == 0 {
		l.check(e)
		return
	}
	l.r.within(item(indexes[0]), func() { e = l.check(e) })
	for _, i := range indexes {
		tool := l.tools[i]
		for _, change := range e.entries {
			at := slices.IndexFunc(tool.entries, func(old entry) bool { return old.key.text == change.key.text })
			if at < 0 {
				tool.addEntry(change.key, change.value)
			} else if change.key.text != "name" {
				l.refuseOverride(tool.entries[at], change)
				tool.entries[at] = change
			}
		}
	}
}

// refuseOverride lets an entry replace what was imported, or what its own file set.
func (l *toolList) refuseOverride(old, change entry) {
	isSame := old.value.isText() && old.value.text == change.value.text
	if !l.importedKeys[old.key] && old.key.at.file != change.key.at.file && !isSame {
		l.r.conflict(old, change)
	}
}

// warnOfNearMiss catches an amendment with a misspelt name, which declares a new tool and leaves
// the imported one as it was.
func (l *toolList) warnOfNearMiss(e *node, name string) {
	if name == "" || e.get("parameters") != nil || l.nearMisses >= maxNearMisses {
		return
	}
	l.nearMisses++
	if near := spelling.Nearest(name, l.importedNames); near != "" {
		l.r.within(item(len(l.tools)), func() {
			l.r.within(step{key: "name"}, func() {
				l.r.warnf(e.get("name"), "%s is not imported, so this declares a new tool; did you mean %s?", quote(name), quote(near))
			})
		})
	}
}
