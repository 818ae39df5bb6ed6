package provenance

import "slices"

// maxWrappers bounds how many wrappers are seen through.
const maxWrappers = 4

// wrappers are the objects in which vendors and protocols put a tool's own result.
var wrappers = []struct {
	// key holds the result. With it must stand the key needs, if that is set, and may stand the keys beside.
	key, needs string
	beside     []string
}{
	{key: "result", beside: []string{"_content"}}, // The gateway adds _content.
	{key: "result", needs: "jsonrpc", beside: []string{"jsonrpc", "id"}},
	{key: "output"},
	{key: "structuredContent", beside: mcpKeys},
	{key: "structured_content", beside: mcpKeys},
}

// mcpKeys are those of an MCP result, as the protocol and its Python SDK spell them.
var mcpKeys = []string{"content", "isError", "is_error", "_meta", "meta", "resultType", "result_type"}

// wrappedAt returns the key under which an object holds a tool's own result, or "" if it is no wrapper.
func wrappedAt[V any](object map[string]V) string {
	for _, w := range wrappers {
		_, hasKey := object[w.key]
		_, hasNeeded := object[w.needs]
		if hasKey && (hasNeeded || w.needs == "") && hasOnly(object, w.key, w.beside) {
			return w.key
		}
	}
	return ""
}

// hasOnly reports whether an object has no keys but these.
func hasOnly[V any](object map[string]V, key string, beside []string) bool {
	for other := range object {
		if other != key && !slices.Contains(beside, other) {
			return false
		}
	}
	return true
}
