package policy

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"google.golang.org/protobuf/proto"
)

// Append returns the text of one policy with more items at the end of a list. addition is a document that has
// only that list. All else stays as it was, unless the list or the whole policy is in brackets.
func Append(text, addition string) (string, error) {
	if edited, isAdded := appendItems("", text, 0, addition, nil); isAdded {
		return edited, nil
	}
	key, _ := splitList(addition)
	if edited, isAdded := appendItems("", withoutBrackets(text, key), 0, addition, nil); isAdded {
		return edited, nil
	}
	return "", errors.New("nothing can be added to " + key + " as it is written; give each of its items a line that starts with a dash")
}

// splitList returns the key of a document that has only one list, and its items with no indentation.
func splitList(document string) (key, items string) {
	key, rest, _ := strings.Cut(document, ":\n")
	var lines strings.Builder
	for line := range strings.Lines(rest) {
		lines.WriteString(strings.TrimPrefix(line, "  "))
	}
	return key, lines.String()
}

// appendItems adds to the document at an index. It tries each place where the items could go, and the parser says which is right.
// open reads the files that the text names, and may be nil.
func appendItems(file, text string, at int, addition string, open func(string) ([]byte, error)) (edited string, isAdded bool) {
	wanted := parse(file, []byte(text), open)
	proto.Merge(wanted[at].Policy, Parse("", []byte(addition))[0].Policy)
	isAsWanted := func(want, got *Document) bool {
		return proto.Equal(want.Policy, got.Policy) && len(got.Problems) <= len(want.Problems)
	}
	key, items := splitList(addition)
	for _, edited := range withItems(text, key, items) {
		if slices.EqualFunc(wanted, parse(file, []byte(edited), open), isAsWanted) {
			return edited, true
		}
	}
	return "", false
}

var (
	endOfDocument = regexp.MustCompile(`(?m)^---|\z`)
	firstDash     = regexp.MustCompile(`(?m)^( *)-[ \r\n]`)
	// lastComments are the comments and blank lines at the end of a text.
	lastComments = regexp.MustCompile(`(?m)(?:^[ \t]*(?:#.*)?\r?\n)*\z`)
)

// listUnder matches a key, the brackets of an empty list, and the lines up to the next key.
func listUnder(key string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\x{feff}?` + key + `:([ \t]*\[\])?[ \t]*(?:#.*)?\r?(?:\n|\z)((?:(?:[ \t#].*|-(?:[ \r].*)?|\r?)(?:\n|\z))*)`)
}

func withItems(text, key, items string) (edits []string) {
	insert := func(before, heading, indent, after string) {
		added := heading
		if before != "" && !strings.HasSuffix(before, "\n") {
			added = "\n" + added
		}
		for line := range strings.Lines(items) {
			if line != "\n" {
				added += indent
			}
			added += line
		}
		if strings.Contains(text, "\r\n") {
			added = strings.ReplaceAll(added, "\n", "\r\n")
		}
		edits = append(edits, before+added+after)
	}
	for _, m := range listUnder(key).FindAllStringSubmatchIndex(text, -1) {
		head, body, rest := text[:m[4]], text[m[4]:m[5]], text[m[5]:]
		if m[2] >= 0 {
			head = text[:m[2]] + text[m[3]:m[4]]
		}
		indent := "  "
		if dash := firstDash.FindStringSubmatch(body); dash != nil {
			indent = dash[1]
		}
		// Those comments belong to the next key, unless they are the end of a long text.
		comments := lastComments.FindString(body)
		insert(head+strings.TrimSuffix(body, comments), "", indent, comments+rest)
		insert(head+body, "", indent, rest)
	}
	for _, m := range endOfDocument.FindAllStringIndex(text, -1) {
		insert(text[:m[0]], key+":\n", "  ", text[m[0]:])
	}
	return edits
}

// withoutBrackets writes a policy again with its keys, and the items of one list, on lines of their own. It keeps comments.
func withoutBrackets(text, key string) string {
	var doc yaml.Node
	if yaml.Unmarshal([]byte(text), &doc) != nil || len(doc.Content) == 0 {
		return text
	}
	root := doc.Content[0]
	root.Style = 0
	for i := 0; i < len(root.Content); i += 2 {
		root.Content[i].Style = 0
		if root.Content[i].Value == key {
			root.Content[i+1].Style = 0
		}
	}
	written, err := Dump(&doc)
	if err != nil || !proto.Equal(Parse("", written)[0].Policy, Parse("", []byte(text))[0].Policy) {
		return text
	}
	return string(written)
}
