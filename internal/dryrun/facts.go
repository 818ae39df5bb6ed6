package dryrun

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/rules"
)

// testFacts stand in for data and sources in one test. The policy's loading has checked their JSON.
type testFacts struct {
	// layers has the test's own first.
	layers []engine.TestFacts

	mu sync.Mutex
	// lacking names what rules read and no layer has.
	lacking []string
}

func newTestFacts(a engine.Agent, t *v1.PolicyTest) *testFacts {
	f := &testFacts{layers: []engine.TestFacts{t}}
	for _, p := range a.Policies() {
		f.layers = append(f.layers, p.Source.TestFacts)
	}
	return f
}

func (f *testFacts) find(what string, in func(engine.TestFacts) map[string]string, name string) (text []byte, found bool) {
	for _, layer := range f.layers {
		if text, found := in(layer)[name]; found {
			return []byte(text), true
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lacking = append(f.lacking, fmt.Sprintf("%s %q", what, name))
	return nil, false
}

func (f *testFacts) data(_ context.Context, name string) (*engine.Datum, error) {
	text, found := f.find("the data", engine.TestFacts.GetData, name)
	if !found {
		return &engine.Datum{}, nil
	}
	value, _ := rules.ParseValue(text)
	return &engine.Datum{Version: 1, Value: value}, nil
}

// Look implements fetch.Lookups.
func (f *testFacts) Look(_ context.Context, _, source string, key []string) engine.LookupAnswer {
	text, found := f.find("the source", engine.TestFacts.GetLookups, source)
	if !found {
		return engine.LookupAnswer{Record: &v1.LookupAnswer{Error: "the test gives no answers"}}
	}
	var answers map[string]jsontext.Value
	_ = json.Unmarshal(text, &answers)
	return Recalled(&v1.LookupAnswer{Json: string(answers[strings.Join(key, "/")])})
}

// Recalled returns an answer that a source is known to have given.
func Recalled(record *v1.LookupAnswer) engine.LookupAnswer {
	value, _ := rules.ParseValue([]byte(record.Json)) // It has no JSON if the source had nothing.
	return engine.LookupAnswer{Record: record, Value: value}
}

// NoLookups takes every constraint that needs one as met.
type NoLookups struct{}

// Look implements fetch.Lookups.
func (NoLookups) Look(context.Context, string, string, []string) engine.LookupAnswer {
	return engine.LookupAnswer{IsUnknown: true}
}

// lack says what a test must give, unless it expects the failure. A denial for want of a fact shows nothing.
func (f *testFacts) lack(t *v1.PolicyTest) string {
	expects := func(code v1.Code) bool { return slices.Contains(t.Because, engine.CodeName(code)) }
	if len(f.lacking) == 0 || expects(v1.Code_CODE_RULE_ERROR) || expects(v1.Code_CODE_LOOKUP_FAILED) {
		return ""
	}
	return fmt.Sprintf("a rule reads %s, which neither the test nor test_facts gives", slices.Min(f.lacking))
}
