package policy

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/text"
)

// source is a file read as far as its syntax allows.
type source struct {
	text  string
	utf8  bool        // the file needed no conversion
	roots []*node     // its documents, less the empty ones
	fault *v1.Problem // what stopped the reading
}

func load(file string, data []byte, growth *allowance) source {
	decoded, err := text.Decode(data)
	src := source{text: string(decoded), utf8: utf8.Valid(data)}
	at := start(file, src.text)
	if err != nil || !utf8.Valid(decoded) {
		at.skip(max(strings.IndexRune(src.text, utf8.RuneError), 0))
		src.fault = at.problem("the text is not valid UTF-8; save the file as UTF-8")
		return src
	}
	if !isJSON(file, decoded) {
		src.roots, src.fault = readYAML(at, growth)
		return src
	}
	root, err := readJSON(at)
	switch {
	case strings.TrimSpace(src.text) == "":
	case err != nil:
		src.fault = jsonProblem(at, err)
	case root.kind != kindNull:
		src.roots = []*node{root}
	}
	return src
}

// isJSON goes by a file's extension. Text that comes through the API or a pipe has none.
//
// JSON is nearly YAML, but the YAML library refuses the surrogate pairs that JSON writers emit, and
// would take a comment or a missing comma in a list for part of an item.
func isJSON(file string, content jsontext.Value) bool {
	if extension := filepath.Ext(file); extension != "" {
		return strings.EqualFold(extension, ".json")
	}
	return content.IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Items estimates how many values a text holds, without the memory that parsing it takes.
func Items(text string) (n int) {
	for line := range strings.Lines(text) {
		line = strings.Trim(line, " \t\r\n,{}[]")
		if line != "" && line[0] != '#' {
			n += 1 + strings.Count(line, ",") + strings.Count(line, "- - ")
		}
	}
	return n
}

// versionDirective finds "%YAML 1.2", where the library takes no version but 1.1.
var versionDirective = regexp.MustCompile(`(?m)^(%YAML[ \t]+1\.)2((?:[ \t]*(?:#.*)?\r?\n)+---)`)

func readYAML(at cursor, growth *allowance) ([]*node, *v1.Problem) {
	text := at.rest
	// The library ends a line, and so a comment, at these. YAML 1.2 and most editors do not, so
	// a reviewer and Interlock would see different policies.
	if i := strings.IndexAny(text, "\u0085\u2028\u2029"); i >= 0 {
		at.skip(i)
		r, _ := utf8.DecodeRuneInString(at.rest)
		return nil, at.problem(fmt.Sprintf(
			`%U is an invisible line break; delete it, or write it as \u%04X inside double quotes`, r, r))
	}
	if strings.Contains(text, "%YAML") {
		text = versionDirective.ReplaceAllString(text, "${1}1${2}")
	}
	loader, err := yaml.NewLoader(strings.NewReader(text))
	if err != nil {
		return nil, syntaxProblem(at, err)
	}
	b := &builder{at: at, growth: growth, anchored: map[*yaml.Node]*node{}}
	var roots []*node
	for {
		var doc yaml.Node
		if err := loader.Load(&doc); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return roots, syntaxProblem(at, err)
		}
		for _, content := range doc.Content {
			root := b.build(content, 0)
			if b.fault != nil {
				return roots, b.fault
			}
			if root.kind != kindNull {
				roots = append(roots, root)
			}
		}
	}
}

// syntaxProblem places and explains a YAML error. at is the start of the file.
func syntaxProblem(at cursor, err error) *v1.Problem {
	var cause *yaml.LoadError
	if !errors.As(err, &cause) {
		return at.problem("invalid YAML: " + err.Error())
	}
	line := at
	// The parser takes this for text, and fails only on a later line.
	if m := noBreakSpace.FindStringIndex(at.rest); m != nil && strings.Count(at.rest[:m[1]], "\n") < cause.Mark.Line {
		at.skip(m[1] - len("\u00a0"))
		return at.problem("this is a no-break space, as in text copied from a web page; type a plain space")
	}
	if cause.Mark.Line > 0 {
		at.seek(cause.Mark.Line, cause.Mark.Column)
	} else {
		at.skip(cause.Mark.Index)
	}
	line.seek(int(at.line), 1)
	text, _, _ := strings.Cut(line.rest, "\n")

	message := "invalid YAML: " + clip(cause.Message, 200)
	if cause.ContextMsg != "" && cause.ContextMark.Line > 0 && cause.ContextMark.Line != int(at.line) {
		message += fmt.Sprintf(" %s that starts on line %d", cause.ContextMsg, cause.ContextMark.Line)
	}
	return at.problem(message + syntaxHint(cause, text))
}

var (
	startsWithBang  = regexp.MustCompile(`(?:^\s*-|:)\s+!`)
	startsWithQuote = regexp.MustCompile(`:\s+(?:"[^"]*"|'[^']*'|\[[^\]]*\])\s*[^\s,#}\]]`)
	noBreakSpace    = regexp.MustCompile(`(?m)^ *(?:-|(?:- +)?\w+:)\x{a0}`)
	surrogateEscape = regexp.MustCompile(`(?i)\\ud[89ab]`)
	indentedByTab   = regexp.MustCompile(`^ *\t`)
)

// syntaxHint names the likely cause of an error on the given line. Most come from a CEL
// expression or a glob that YAML takes for syntax of its own.
func syntaxHint(cause *yaml.LoadError, line string) string {
	switch {
	case cause.Stage == yaml.ReaderStage:
		return "; save the file as plain UTF-8 text"
	case strings.Contains(cause.ContextMsg, "alias"), strings.Contains(cause.Message, "unknown anchor"):
		return `; if this is a glob, put it in quotes, as in "*"`
	case surrogateEscape.MatchString(line):
		return "; write the character itself, or if this is JSON, end the file's name in .json"
	case strings.Contains(cause.Message, "escape"):
		return "; inside double quotes a backslash starts an escape, so use single quotes for a pattern"
	case strings.HasPrefix(line, "```"):
		return "; remove the Markdown fence"
	case startsWithBang.MatchString(line):
		return "; a value that starts with ! must be put in quotes"
	case indentedByTab.MatchString(line):
		return "; indent with spaces, not tabs"
	case strings.Contains(cause.Message, "mapping values are not allowed"):
		return `; check the indentation, and put a value that contains ": " in quotes`
	case startsWithQuote.MatchString(line):
		return "; a value that starts with a quote or a bracket must be put in quotes as a whole"
	}
	return ""
}
