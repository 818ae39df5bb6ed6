package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// MarshalTest writes a test as an item of a document's tests, with no indentation.
func MarshalTest(t *v1.PolicyTest) (string, error) {
	document, err := Marshal(&v1.Policy{Tests: []*v1.PolicyTest{t}})
	if err != nil {
		return "", err
	}
	var item strings.Builder
	for line := range strings.Lines(strings.TrimPrefix(string(document), "tests:\n")) {
		item.WriteString(strings.TrimPrefix(line, "  "))
	}
	return item.String(), nil
}

var (
	// testsKey takes in the indentation of the list's first item, if it has one.
	testsKey      = regexp.MustCompile(`(?m)^tests:[ \t]*(?:#.*)?\r?\n(?:(?:[ \t]*(?:#.*)?\r?\n)*( *)-[ \r\n])?`)
	endOfDocument = regexp.MustCompile(`(?m)^---|\z`)
)

// AddTest returns a YAML file's text with one more test in an agent's policy, and all else as it was.
func AddTest(file, text, agent string, t *v1.PolicyTest) (string, error) {
	before := Parse(file, []byte(text))
	at := slices.IndexFunc(before, func(d *Document) bool { return d.Policy.GetAgent() == agent })
	if at < 0 {
		for _, d := range before {
			if len(d.Problems) > 0 {
				return "", errors.New(Describe(d.Problems[0]))
			}
		}
		return "", fmt.Errorf("%s has no policy for the agent %q", file, agent)
	}
	if slices.ContainsFunc(before[at].Policy.Tests, func(other *v1.PolicyTest) bool { return other.Name == t.Name }) {
		return "", fmt.Errorf("%s already has the test %q; delete that to add it again", file, t.Name)
	}
	item, err := MarshalTest(t)
	if err != nil {
		return "", err
	}
	// Each place where it could go is tried, and the parser says which is right.
	for _, edited := range withItem(text, item) {
		if after := Parse(file, []byte(edited)); addsOneTest(before, after, at) {
			return edited, nil
		}
	}
	return "", errors.New("a test can be added only to UTF-8 YAML with an item of tests on each line; paste it into " + file)
}

func withItem(text, item string) (edits []string) {
	insert := func(at int, heading, indent string) {
		added := heading
		if at > 0 && text[at-1] != '\n' {
			added = "\n" + added
		}
		for line := range strings.Lines(item) {
			if line != "\n" {
				added += indent
			}
			added += line
		}
		if strings.Contains(text, "\r\n") {
			added = strings.ReplaceAll(added, "\n", "\r\n")
		}
		edits = append(edits, text[:at]+added+text[at:])
	}
	for _, m := range testsKey.FindAllStringSubmatchIndex(text, -1) {
		indent := "  "
		if m[2] >= 0 {
			indent = text[m[2]:m[3]]
		}
		insert(m[0]+strings.IndexByte(text[m[0]:], '\n')+1, "", indent)
	}
	for _, m := range endOfDocument.FindAllStringIndex(text, -1) {
		insert(m[0], "tests:\n", "  ")
	}
	return edits
}

// addsOneTest reports whether the documents are the same, but for a first test in the one at an index.
func addsOneTest(before, after []*Document, at int) bool {
	if len(after) != len(before) || len(after[at].Policy.GetTests()) != len(before[at].Policy.Tests)+1 {
		return false
	}
	after[at].Policy.Tests = after[at].Policy.Tests[1:]
	return slices.EqualFunc(before, after, func(a, b *Document) bool {
		return proto.Equal(a.Policy, b.Policy) && len(b.Problems) <= len(a.Problems)
	})
}
