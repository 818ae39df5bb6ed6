package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"
)

const capRule = "constraints:\n  - {id: cap, tools: [pay], require: args.amount <= cap}\n"

func sharing(more map[string]string) map[string]string {
	files := map[string]string{
		"shared/tools.json": `[{"name": "pay", "description": "Send money from the company to another account.", "parameters": {"properties": {"amount": {"type": "number"}}}}]`,
		"shared/tools.yaml": "tools_from: [tools.json]\noutput: {redact: [card]}",
		"shared/cap.yaml":   "include: [tools.yaml]\n" + capRule,
		"a.yaml":            "agent: a\ninclude: [shared/cap.yaml, shared/tools.yaml]\nlet: {cap: 5}\noutput: {redact: [secret]}\ntests: [{name: t, tool: pay, args: {amount: 6}, want: deny}]",
		"b.json":            `{"$schema": "x", "agent": "b", "include": ["shared/cap.yaml"], "let": {"cap": "7"}}`,
	}
	for name, text := range more {
		files[name] = text
	}
	return files
}

func TestPoliciesShareFiles(t *testing.T) {
	inFolder(t, sharing(nil))
	expect(t, 0, "check --strict .", "2 policies loaded", "1 passed")
	expect(t, 0, "check --strict a.yaml shared/cap.yaml", "1 policy loaded")
}

func TestAFaultOfSharingPointsIntoTheRightFile(t *testing.T) {
	for want, files := range map[string]map[string]string{
		`shared/cap.yaml:3:42: constraint "cap": the tool "pay" has no parameter "amont"; did you mean "amount"? (included by a.yaml and 1 more)`: {
			"shared/cap.yaml": "include: [tools.yaml]\n" + strings.Replace(capRule, "amount", "amont", 1),
		},
		`(included by c.yaml)`: {"c.yaml": "{agent: c, include: [shared/cap.yaml]}"},
		`a.yaml:3:7: "cap" is already set at shared/tools.yaml:2`: {"shared/tools.yaml": "tools_from: [tools.json]\nlet: {cap: 1}"},
		`c.yaml:2:1: "mode" is already set at m.yaml:1`:           {"m.yaml": "mode: enforce", "c.yaml": "agent: c\nmode: test\ninclude: [m.yaml]"},
		`c.yaml:1:51: "effect" is already set at m.yaml:2`: {
			"m.yaml": "tools_from: [shared/tools.json]\ntools: [{name: pay, effect: destructive}]", "c.yaml": "{agent: c, include: [m.yaml], tools: [{name: '*', effect: read}]}",
		},
		`there is already a constraint "cap"`:                      {"c.yaml": "agent: c\ninclude: [shared/cap.yaml]\nlet: {cap: 1}\n" + capRule},
		`shared/tools.yaml:1:11: "cap.yaml" includes itself`:       {"shared/tools.yaml": "include: [cap.yaml]"},
		`c.yaml:1:22: cannot include it`:                           {"c.yaml": "{agent: c, include: [gone.yaml]}"},
		`a.yaml:1:1: a file that is included cannot have an agent`: {"c.yaml": "{agent: c, include: [a.yaml]}"},
		`goes under tools_from`:                                    {"c.yaml": "{agent: c, include: [shared/tools.json]}"},
		`shared/unused.yaml:1:1: agent is required`:                {"shared/unused.yaml": "let: {a: 1}"},
	} {
		inFolder(t, sharing(files))
		expect(t, 1, "check .", want)
	}
}

func TestATestMustGiveTheFactsThatItsRulesRead(t *testing.T) {
	const policy = "agent: a\ntools: [{name: t, description: Do one thing.}]\ntests: [{name: n, tool: t, want: deny}]\n"
	const shared = "agent: '*'\ndata: [open]\nconstraints: [{id: k, require: agent in data.open}]\n"
	inFolder(t, map[string]string{"a.yaml": policy, "all.yaml": shared})
	expect(t, 1, "check .", `a rule reads the data "open", which neither`)
	inFolder(t, map[string]string{"a.yaml": policy, "all.yaml": shared + "test_facts: {data: {open: [b]}}", "runs.jsonl": refundRun("r", 1), "open.txt": "a"})
	expect(t, 0, "check --strict .", "1 passed")
	expect(t, 2, "replay --policy . runs.jsonl", "--data open=FILE")
	expect(t, 0, "replay --policy . --data open=open.txt runs.jsonl", "1 call")
}

func TestLintNamesAMisspeltAgent(t *testing.T) {
	const rule = "\nconstraints: [{id: k, when: agent == 'suport', require: tool == 't'}]"
	const own = "agent: support\ntools: [{name: t, description: Do one thing.}]"
	for _, files := range []map[string]string{{"a.yaml": own + rule}, {"a.yaml": own, "all.yaml": "agent: '*'" + rule}} {
		inFolder(t, files)
		expect(t, 1, "check --strict .", `"support"`, "[unknown-agent]")
	}
}

func TestTheSchemaTakesEveryExampleAndRefusesMistakes(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(expect(t, 0, "schema")))
	noError(t, err)
	compiler := jsonschema.NewCompiler()
	noError(t, compiler.AddResource("policy.json", document))
	schema := compiler.MustCompile("policy.json")
	validate := func(text []byte) error {
		var documents []any
		noError(t, yaml.Load(text, &documents, yaml.WithAllDocuments()))
		asJSON, err := json.Marshal(documents[0])
		noError(t, err)
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
		noError(t, err)
		return schema.Validate(value)
	}
	examples, _ := filepath.Glob("../../examples/*/*.yaml")
	fleet, _ := filepath.Glob("../../examples/fleet/*/*.yaml")
	if len(examples) == 0 || len(fleet) == 0 {
		t.Fatal("found no examples")
	}
	for _, file := range append(examples, fleet...) {
		text, err := os.ReadFile(file)
		noError(t, err)
		if err := validate(text); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
	for _, text := range []string{
		"constraint: []", "mode: testing", "constraints: [{require: 'true'}]", "constraints: [{id: a, tools: []}]",
		"constraints: [{id: a, limit: {max: 1, window: 30}}]", "approval_expiry: 5 minutes", "lookups: {a: {source: s}}", "include: a.yaml",
	} {
		if validate([]byte(text)) == nil {
			t.Errorf("the schema takes %s", text)
		}
	}
}
