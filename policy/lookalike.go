package policy

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// sampleBytes is how much of a file is read to tell whether it is a policy. A recording may be far larger.
const sampleBytes = 1 << 20

var (
	// firstKey finds the key with which a YAML or JSON document starts.
	firstKey = regexp.MustCompile(`^(?:\s|#.*|//.*|%.*|[-\[{]|` + "```.*" + `)*["']?([\w$]+)["']?\s*:`)
	// These find keys in a text that does not parse, or is cut short.
	agentKey    = keyPattern("agent", `[\s\pZ]*["'\w*]`)
	policyKey   = keyPattern("constraints|tools_from|undeclared_tools|budgets", "")
	messagesKey = keyPattern("messages", "")

	// policySuffix finds an ending that was added to a policy's name.
	policySuffix = regexp.MustCompile(`(?i)^#?(.*\.(?:ya?ml|policy\.json))[^[:alnum:]]`)
	backupSuffix = regexp.MustCompile(`(?i)(?:[~#]|\.(?:bak|orig|old|save|rpm\w+|dpkg-\w+))$`)
)

func keyPattern(keys, value string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^|[{,])\s*["']?(?:` + keys + `)["']?\s*:` + value)
}

// sample returns the start of a file, as UTF-8 if it has a byte order mark.
func sample(path string) ([]byte, error) {
	file, err := os.Open(path) //nolint:gosec // The caller chooses which folder to read.
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), sampleBytes))
	return data, errors.Join(err, file.Close())
}

// looksLikePolicy tells a policy, even one with mistakes, from the tool declarations, settings,
// recordings and notes that are kept beside policies.
func looksLikePolicy(name string, data []byte) bool {
	first := firstKey.FindSubmatch(data)
	if first == nil {
		return false
	}
	growth := allowance(maxGrowth)
	src := load("", data, &growth)
	if src.fault == nil {
		return slices.ContainsFunc(src.roots, isPolicyNode)
	}
	isRecording := slices.Contains([]string{".jsonl", ".ndjson"}, strings.ToLower(filepath.Ext(name)))
	return !isRecording && isPolicyKey(string(first[1])) && agentKey.Match(data) && (policyKey.Match(data) || !messagesKey.Match(data))
}

func isPolicyKey(key string) bool {
	fields := (*v1.Policy)(nil).ProtoReflect().Descriptor().Fields()
	return key == toolsFromKey || key == "$schema" || fields.ByTextName(key) != nil || fields.ByJSONName(key) != nil
}

func isPolicyNode(n *node) bool {
	if n.kind == kindList {
		return slices.ContainsFunc(n.items, isPolicyNode)
	}
	if n.get("constraints", toolsFromKey, "undeclared_tools") != nil {
		return true
	}
	agent := n.get("agent")
	if agent == nil || n.get("messages") != nil { // A recording may name its agent and tools.
		return false
	}
	// Claude Code's settings may have these three.
	return agent.text == "*" || slices.ContainsFunc(n.entries, func(e entry) bool {
		return isPolicyKey(e.key.text) && !slices.Contains([]string{"$schema", "agent", "permissions"}, e.key.text)
	})
}

// importsOf returns the files that a policy file names under tools_from. Loading it reports any fault.
func importsOf(path string) (files []string) {
	data, err := os.ReadFile(path) //nolint:gosec // The caller chooses which folder to read.
	if err != nil {
		return nil
	}
	growth := allowance(maxGrowth)
	for _, root := range load(path, data, &growth).roots {
		if from := root.get(toolsFromKey); from != nil {
			for _, name := range from.items {
				files = append(files, importPath(path, name.text))
			}
		}
	}
	return files
}
