package engine_test

import (
	"testing"

	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
)

func TestASchemaLoadsWithUnseenCharactersThatLetNothingPast(t *testing.T) {
	for field, warnings := range map[string]int{
		"{enum: [\"Acme\u00a0Ltd\"]}": 1,
		"{description: \"a\u00a0b\", default: \"a\u00a0b\", examples: [{const: \"a\u00a0b\"}]}": 0,
		`{not: {pattern: 'Acme\u00A0Ltd'}}`:                                                     0,
	} {
		doc := policy.Parse("", []byte("agent: a\ntools: [{name: t, parameters: {properties: {to: "+field+"}}}]"))[0]
		if p, problems := engine.Load(doc, engine.DefaultLimits); p == nil || len(problems) != warnings {
			t.Errorf("%+q: got %v", field, problems)
		}
	}
}
