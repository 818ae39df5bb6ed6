package transcript

import (
	"cmp"
	"slices"
	"strings"
)

// qualified names a tool of a namespace, a toolset or an MCP server, so that it cannot pass for
// another tool of the same name.
func qualified(group, name string) string {
	if group == "" || name == "" {
		return name
	}
	return group + "." + name
}

// openAIName is the name that the OpenAI Agents SDK gives the tool of a call or a result.
func openAIName(item object) string {
	name, namespace := item.text("name"), item.text("namespace")
	if namespace == name { // The API puts a deferred function that has no namespace in one of its own name.
		namespace = ""
	}
	return qualified(cmp.Or(item.text("server_label"), namespace), name)
}

// maxOwnNames bounds the work on a name that a model made up.
const maxOwnNames = 8

// OwnNames returns what TOOL may be if a name is GROUP.TOOL, longest first. There can be several,
// since both parts may hold dots.
func OwnNames(name string) (names []string) {
	for end := len(name); len(names) < maxOwnNames; {
		end = strings.LastIndexByte(name[:end], '.')
		if end <= 0 {
			break
		}
		names = append(names, name[end+1:])
	}
	slices.Reverse(names)
	return names
}

// goesBy reports whether a name is that of a call's tool, with its group or without.
func goesBy(called, name string) bool {
	return called == name || slices.Contains(OwnNames(called), name)
}
