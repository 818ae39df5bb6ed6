package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/text"
)

// sampleBytes is how much of a file is read to tell whether it is a policy. A recording may be far larger.
const sampleBytes = 1 << 20

// anyQuote takes the curly ones of a word processor too.
const anyQuote = `["'\p{Pi}\p{Pf}]?`

var (
	// firstKey finds the key with which a YAML or JSON document starts.
	firstKey = regexp.MustCompile(`^(?:\s|#.*|//.*|/\*(?s:.*?)\*/|%.*|[-\[{]|` + "```.*" + `)*` + anyQuote + `([\w$]+)` + anyQuote + `\s*:`)
	// These find keys in a text that does not parse, or is cut short.
	agentKey    = keyPattern("agent", `[\s\pZ]*["'\p{Pi}\p{Pf}\w*]`)
	policyKey   = keyPattern("constraints|tools_from|undeclared_tools|budgets", "")
	messagesKey = keyPattern("messages", "")

	// policySuffix finds an ending that was added to a policy's name.
	policySuffix = regexp.MustCompile(`(?i)^#?(.*\.(?:ya?ml|policy\.json))[^[:alnum:]]`)
	backupSuffix = regexp.MustCompile(`(?i)(?:[~#]|\.(?:bak|orig|old|save|rpm\w+|dpkg-\w+))$`)
)

func keyPattern(keys, value string) *regexp.Regexp {
	return regexp.MustCompile(`(?mi)(?:^|[{,])\s*` + anyQuote + `(?:` + keys + `)` + anyQuote + `\s*:` + value)
}

// sample returns the start of a file, as UTF-8 if it has a byte order mark.
func sample(path string) ([]byte, error) {
	file, err := os.Open(path) //nolint:gosec // The caller chooses which folder to read.
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(text.NewReader(file), sampleBytes))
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
	return !isRecording && isPolicyKey(string(first[1])) && hasPolicyKeys(data)
}

// hasPolicyKeys is for a text that does not parse.
func hasPolicyKeys(data []byte) bool {
	return agentKey.Match(data) && (policyKey.Match(data) || !messagesKey.Match(data))
}

// checkJSON says why a sample is not JSON. It takes several values, as a recording has.
func checkJSON(sample []byte) error {
	d := jsontext.NewDecoder(bytes.NewReader(sample), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for values := 0; ; values++ {
		switch err := d.SkipValue(); {
		case err == nil:
		case errors.Is(err, io.EOF) && values == 0:
			return errors.New("it is empty")
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF) && len(sample) == sampleBytes:
			return nil
		default:
			return fmt.Errorf("it is not JSON from line %d on", 1+bytes.Count(sample[:d.InputOffset()], []byte("\n")))
		}
	}
}

func isPolicyKey(key string) bool {
	fields := policyDescriptor.Fields()
	lower := strings.ToLower(key)
	return lower == toolsFromKey || lower == includeKey || key == schemaKey || fields.ByTextName(lower) != nil || fields.ByJSONName(key) != nil
}

func isPolicyNode(n *node) bool {
	if n.kind == kindList {
		return slices.ContainsFunc(n.items, isPolicyNode)
	}
	// The API's requests and replies hold one under this key.
	if wrapped := n.getInAnyCase("policy"); wrapped != nil && isPolicyNode(wrapped) {
		return true
	}
	if n.getInAnyCase("constraints", toolsFromKey, "undeclared_tools") != nil {
		return true
	}
	agent := n.getInAnyCase("agent")
	if agent == nil || n.getInAnyCase("messages") != nil { // A recording may name its agent and tools.
		return false
	}
	// Claude Code's settings may have the first three, and any other file the last.
	return agent.text == "*" || slices.ContainsFunc(n.entries, func(e entry) bool {
		return isPolicyKey(e.key.text) && !slices.Contains([]string{schemaKey, "agent", "permissions", "data"}, strings.ToLower(e.key.text))
	})
}

func (n *node) getInAnyCase(keys ...string) *node {
	for _, e := range n.entries {
		if slices.Contains(keys, strings.ToLower(e.key.text)) {
			return e.value
		}
	}
	return nil
}
