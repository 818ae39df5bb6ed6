package engine_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
)

// Whatever a policy says, it is refused with a reason, or else no finding of its tests is an allow.
func FuzzPolicy(f *testing.F) {
	for _, path := range []string{"testdata/access.yaml", "testdata/spending.yaml", "../../examples/storefront/policy.yaml"} {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	for _, rule := range []string{`args.a * 10 / 3 <= 99.5 % 2`, `args["b"].all(x, trusted(x) && x.matches("^a"))`, `now - duration("1h") > timestamp(args.c)`} {
		f.Add(fmt.Appendf(nil, "{agent: a, tools: [{name: t}], constraints: [{id: k, require: '%s'}], tests: [{name: n, tool: t, args: {a: 1, b: [a]}, want: deny}]}", rule))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		p, problems := engine.Load(policy.Parse("p.yaml", text)[0], engine.DefaultLimits)
		if refused := slices.ContainsFunc(problems, func(p *v1.Problem) bool { return !p.Warning }); refused != (p == nil) {
			t.Fatalf("got %v with the problems %v", p, problems)
		}
		if _, err := proto.Marshal(&v1.PolicyProblems{Problems: problems}); err != nil {
			t.Fatalf("the problems %v cannot be sent: %v", problems, err)
		}
		if p == nil {
			return
		}
		for _, result := range dryrun.TestPolicy(t.Context(), p, nil, nil, engine.DefaultLimits, nil, noon) {
			blocks := func(f *v1.Finding) bool { return f.Action == v1.Action_ACTION_UNSPECIFIED }
			if _, err := proto.Marshal(result); err != nil || result.Verdict == v1.Verdict_VERDICT_ALLOW && slices.ContainsFunc(result.Findings, blocks) {
				t.Fatalf("got %v, %v", result, err)
			}
		}
	})
}
