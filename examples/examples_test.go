// Package examples holds example policies, one folder each.
package examples

import (
	"os"
	"testing"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/lint"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
)

func TestExamples(t *testing.T) {
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	folders := 0
	for _, e := range entries {
		if e.IsDir() && e.Name() != "testdata" {
			folders++
			t.Run(e.Name(), func(t *testing.T) { runTests(t, load(t, e.Name())) })
		}
	}
	if folders == 0 {
		t.Fatal("found no example")
	}
}

// load returns a folder's policies by agent. A warning fails the test, as an error does.
func load(t *testing.T, folder string) map[string]*engine.Policy {
	t.Helper()
	files, err := policy.Files(folder)
	if err != nil {
		t.Fatal(err)
	}
	policies := map[string]*engine.Policy{}
	for _, file := range files {
		docs, err := policy.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, doc := range docs {
			p, problems := engine.Load(doc, engine.DefaultLimits)
			for _, problem := range problems {
				t.Error(policy.Describe(problem))
			}
			if p == nil {
				continue
			}
			for _, remark := range (lint.Draft{Policy: p, Document: doc}).Remarks() {
				t.Error(policy.Describe(remark))
			}
			if policies[p.Source.Agent] != nil {
				t.Errorf("%s: a second policy for %q", file, p.Source.Agent)
			}
			policies[p.Source.Agent] = p
		}
	}
	return policies
}

func runTests(t *testing.T, policies map[string]*engine.Policy) {
	t.Helper()
	passed := 0
	for agent, p := range policies {
		for _, r := range dryrun.TestPolicy(t.Context(), p, policies[engine.Everyone], func(agent string) *engine.Policy { return policies[agent] }, engine.DefaultLimits, nil, time.Now()) {
			t.Run(agent+"/"+r.Name, func(t *testing.T) {
				switch r.Status {
				case v1.TestStatus_TEST_STATUS_PASSED:
					passed++
				case v1.TestStatus_TEST_STATUS_SKIPPED:
					t.Skip(r.Message)
				default:
					t.Error(r.Message)
				}
			})
		}
	}
	if passed == 0 {
		t.Error("an example needs tests that pass without a judge")
	}
}
