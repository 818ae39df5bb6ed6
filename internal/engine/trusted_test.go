package engine_test

import (
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
)

func TestAnEntryThatTrustsNothingIsReportedAndLoads(t *testing.T) {
	for entry, want := range map[string]string{
		"*": "", "email": "", "contacts[].email": "", "$.email": "", `["a.b"]`: "",
		"user_*": "no other globs", "contacts[0].email": "no index", "email\u200b": "U+200B",
	} {
		p, problems := engine.Compile(&v1.Policy{Agent: "a", Tools: []*v1.Tool{{Name: "look", Description: "Look.", Trusted: []string{entry}}}}, engine.AnyPolicy)
		var got string
		for _, problem := range problems {
			if strings.HasSuffix(problem.Path, "trusted[0]") {
				got += problem.Message
			}
		}
		if p == nil || (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%q: got %v", entry, problems)
		}
	}
}
