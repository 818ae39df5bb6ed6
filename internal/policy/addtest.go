package policy

import (
	"errors"
	"fmt"
	"os"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// MarshalTest writes a test as an item of a document's tests, with no indentation.
func MarshalTest(t *v1.PolicyTest) (string, error) {
	document, err := Marshal(&v1.Policy{Tests: []*v1.PolicyTest{t}})
	if err != nil {
		return "", err
	}
	_, item := splitList(string(document))
	return item, nil
}

// AddTest returns a YAML file's text with one more test in an agent's policy, and all else as it was.
// It reads the files that the policy names, as ReadFile does.
func AddTest(file, text, agent string, t *v1.PolicyTest) (string, error) {
	before := parse(file, []byte(text), os.ReadFile)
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
	addition, err := Marshal(&v1.Policy{Tests: []*v1.PolicyTest{t}})
	if err != nil {
		return "", err
	}
	if edited, isAdded := appendItems(file, text, at, string(addition), os.ReadFile); isAdded {
		return edited, nil
	}
	return "", errors.New("a test can be added only to UTF-8 YAML with an item of tests on each line; paste it into " + file)
}
