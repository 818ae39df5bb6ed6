package mcp

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// From 2026-07-28 a request repeats parts of its body in headers, by which it is routed.
const (
	methodHeader   = "Mcp-Method"
	nameHeader     = "Mcp-Name"
	argumentHeader = "Mcp-Param-"
	// headerKeyword, in a tool's schema, names the header of an argument.
	headerKeyword = "x-mcp-header"
)

// headerName leaves a server no room for prose in a pinned schema.
var headerName = regexp.MustCompile(`^[\w.-]{1,64}$`)

// These bound the work on one schema, which is parsed anew for each level and each header.
const deepestHeader, mostHeaders = 8, 64

// headerPaths returns the path of the argument that each header repeats, by the header's canonical name.
func headerPaths(schema object) map[string][]string {
	paths := map[string][]string{}
	var search func(schema object, path []string)
	search = func(schema object, path []string) {
		if name := schema.Text(headerKeyword); headerName.MatchString(name) && path != nil {
			paths[http.CanonicalHeaderKey(argumentHeader+name)] = path
		}
		for _, property := range schema.Child("properties") {
			if len(path) < deepestHeader && len(paths) < mostHeaders {
				search(rawjson.Parse(property.Value), append(slices.Clip(path), property.Name))
			}
		}
	}
	search(schema, nil)
	return paths
}

// withHeadersOf gives a pinned schema the headers of the server's own, without which the server refuses a call.
func withHeadersOf(own, pinned object) object {
	for _, path := range headerPaths(pinned) {
		pinned = withProperty(pinned, path, propertyAt(pinned, path).Without(headerKeyword))
	}
	policy := pinned
	for _, path := range slices.SortedFunc(maps.Values(headerPaths(own)), slices.Compare) {
		source := propertyAt(own, path)
		// Hosts drop a tool that has a header on any other type.
		if kind := source.Text("type"); takes(policy, path) && (kind == "string" || kind == "integer" || kind == "boolean") {
			pinned = withProperty(pinned, path, propertyAt(pinned, path).With("type", kind).With(headerKeyword, source.Text(headerKeyword)))
		}
	}
	return pinned
}

// takes is false if a schema lists properties, and the argument is not among them. The policy refuses it then.
func takes(schema object, path []string) bool {
	for _, name := range path {
		properties := schema.Child("properties")
		if properties.Get(name) == nil {
			return len(properties) == 0
		}
		schema = properties.Child(name)
	}
	return true
}

func propertyAt(schema object, path []string) object {
	for _, name := range path {
		schema = schema.Child("properties").Child(name)
	}
	return schema
}

func withProperty(schema object, path []string, property object) object {
	if len(path) == 0 {
		return property
	}
	properties := schema.Child("properties")
	return schema.With("properties", properties.With(path[0], withProperty(properties.Child(path[0]), path[1:], property)))
}

// checkHeaders refuses headers that say something else than the body, since only the body is evaluated.
// paths is nil if the gateway has not seen the tool listed.
func checkHeaders(header http.Header, m message, paths map[string][]string) error {
	params := m.Child("params")
	for name, values := range header {
		var meant []value
		switch {
		case name == methodHeader:
			meant = []value{m.Get("method")}
		case name == nameHeader && m.method == readResource:
			meant = []value{params.Get("uri")}
		case name == nameHeader && needsVerdict(m.method):
			meant = []value{params.Get("name")}
		case strings.HasPrefix(name, argumentHeader) && m.method == callTool:
			meant = argumentsFor(name, params.Get("arguments"), paths)
		default:
			continue
		}
		said := decodeHeader(values[0])
		if len(values) > 1 || !slices.ContainsFunc(meant, func(v value) bool { return spells(said, v) }) {
			return fmt.Errorf("the header %s is repeated, or does not match the body", name)
		}
	}
	return nil
}

// argumentsFor returns what a header may repeat: the argument that the schema gives it, or else one
// of its name, or else any.
func argumentsFor(header string, arguments value, paths map[string][]string) (values []value) {
	if path := paths[header]; path != nil {
		for _, name := range path {
			arguments = rawjson.Parse(arguments).Get(name)
		}
		return []value{arguments}
	}
	plain := strings.NewReplacer("-", "", "_", "")
	for _, argument := range rawjson.Parse(arguments) {
		if strings.EqualFold(plain.Replace(argument.Name), plain.Replace(header[len(argumentHeader):])) {
			return []value{argument.Value}
		}
	}
	for in := jsontext.NewDecoder(strings.NewReader(string(arguments))); ; {
		token, err := in.ReadToken()
		if err != nil {
			return values
		}
		switch kind := token.Kind(); {
		case !isMemberValue(in):
		case kind == '"':
			values = append(values, rawjson.Encode(token.String()))
		case kind == '0', kind == 't', kind == 'f':
			values = append(values, value(token.String()))
		}
	}
}

func decodeHeader(text string) string {
	encoded, starts := strings.CutPrefix(text, "=?base64?")
	encoded, ends := strings.CutSuffix(encoded, "?=")
	if decoded, err := base64.StdEncoding.DecodeString(encoded); starts && ends && err == nil {
		return string(decoded)
	}
	return text
}

// spells reports whether a header's text is a JSON value. A whole number may be written as 2.0 in the body.
func spells(text string, v value) bool {
	switch v.Kind() {
	case '"':
		unquoted, _ := jsontext.AppendUnquote(nil, v)
		return text == string(unquoted)
	case '0':
		n, err := strconv.ParseFloat(string(v), 64)
		return text == string(v) || err == nil && max(n, -n) < 1<<53 && text == strconv.FormatFloat(n, 'f', -1, 64)
	case 't', 'f':
		return text == string(v)
	default:
		return false
	}
}
