package policy

import (
	"path/filepath"
)

// The keys under which MCP, OpenAI, Anthropic and Gemini keep the same things.
var (
	declarationListKeys = []string{"tools", "functions", "functionDeclarations", "function_declarations"}
	schemaKeys          = []string{"inputSchema", "input_schema", "parametersJsonSchema", "parameters_json_schema", "parameters"}
)

// importTools reads the files that tools_from names, and returns their declarations in the
// shape of entries of tools.
func (r *reader) importTools(from entry) []*node {
	if from.value.kind == kindNull || from.value.kind == kindList && len(from.value.items) == 0 {
		return nil
	}
	r.imports = true
	if r.open == nil {
		r.importFailed = true
		r.errorf(from.key, "tools_from names files, which cannot be read here; "+
			"apply the policy with `interlock apply`, which inlines them, or list the tools under tools")
		return nil
	}
	if !r.expect(from.value, kindList) {
		r.importFailed = true
		return nil
	}
	var tools []*node
	for i, name := range from.value.items {
		r.within(item(i), func() {
			if r.toolFiles[realPath(importPath(name))] { // Two included files may name it.
				return
			}
			r.toolFiles[realPath(importPath(name))] = true
			found := r.importFile(name)
			r.importFailed = r.importFailed || len(found) == 0
			tools = append(tools, found...)
		})
	}
	return tools
}

// importPath returns the file that an entry of tools_from or include names.
func importPath(name *node) string {
	path := filepath.FromSlash(name.text)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(name.at.file), path)
}

// readNamed takes the words for what cannot be done if the file cannot be read.
func (r *reader) readNamed(name *node, purpose string) (path string, src source, ok bool) {
	if !name.isText() || name.text == "" {
		r.mismatch(name, "a file name")
		return "", src, false
	}
	path = importPath(name)
	data, err := r.open(path)
	if err != nil {
		r.errorf(name, "cannot %s: %v", purpose, err)
		return path, src, false
	}
	if src = load(path, data, r.growth); src.fault != nil {
		src.fault.Path = r.pathText()
		r.problems = append(r.problems, src.fault)
	}
	return path, src, src.fault == nil
}

func (r *reader) importFile(name *node) []*node {
	_, src, ok := r.readNamed(name, "import tools")
	if !ok {
		return nil
	}
	var tools []*node
	for _, root := range src.roots {
		if result := root.get("result"); result != nil { // a JSON-RPC response
			root = result
		}
		if cursor := root.get("nextCursor"); cursor != nil && cursor.text != "" {
			r.warnf(cursor, "this is one page of a longer list; the tools on later pages are not imported")
		}
		if root.kind == kindList || root.get(declarationListKeys...) != nil {
			tools = r.declarations(tools, root)
		}
	}
	if len(tools) == 0 {
		r.errorf(name, "%s declares no tools; it should hold a list of MCP, OpenAI, Anthropic or Gemini "+
			`declarations, alone or under "tools"`, quote(name.text))
	}
	return tools
}

// declarations appends the tools in n, which is a declaration or a container of them.
func (r *reader) declarations(tools []*node, n *node) []*node {
	if n.kind == kindList {
		for _, child := range n.items {
			tools = r.declarations(tools, child)
		}
		return tools
	}
	if n.kind != kindMapping {
		r.errorf(n, `a tool declaration must be an object with a "name"`)
		return tools
	}
	r.entries(n) // for its report of repeated keys
	if list := n.get(declarationListKeys...); list != nil {
		return r.declarations(tools, list)
	}
	if wrapped := n.get("function", "custom"); wrapped != nil && wrapped.kind == kindMapping {
		return r.declarations(tools, wrapped)
	}
	if tool := r.declaration(n); tool != nil {
		tools = append(tools, tool)
	}
	return tools
}

// declaration takes a tool's name, description and schema. Annotations such as readOnlyHint are
// the tool's own claims, so they never set its effect.
func (r *reader) declaration(n *node) *node {
	name, schema, label := toolName(n), n.get(schemaKeys...), n.get("type")
	switch {
	case IsGlob(name):
		r.errorf(n.get("name"), "the tool name %s contains * or ?, which a policy would read as a glob", quote(name))
		return nil
	case name == "" && (schema != nil || len(n.entries) == 0 || label != nil && label.text == "function"):
		r.errorf(n, `this tool declaration has no "name"`)
		return nil
	case name == "":
		if label == nil {
			label = n.entries[0].key
		}
		r.warnf(n, "skipped %s, which has no name; the model's provider runs such a tool itself", quote(label.text))
		return nil
	}
	tool := newNode(n.at, kindMapping, "")
	set := func(key string, value *node) {
		if value != nil {
			tool.addEntry(newNode(value.at, kindString, key), value)
		}
	}
	set("name", n.get("name"))
	set("description", n.get("description"))
	set("parameters", schema)
	return tool
}
