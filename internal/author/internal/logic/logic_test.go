package logic

import (
	"fmt"
	"testing"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"pgregory.net/rapid"
)

func condition(t *rapid.T, depth int) string {
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "part") }
	switch kind := rapid.IntRange(0, 4+4*min(depth, 1)).Draw(t, "kind"); kind {
	case 0:
		return fmt.Sprintf("%s %s %s", pick("x", "y"), pick("<", "<=", "==", "!=", ">=", ">"), pick("1.0", "2.0"))
	case 1:
		return fmt.Sprintf("%s %s x", pick("1.0", "2.0"), pick("<", "<=", "==", "!=", ">=", ">"))
	case 2:
		return "s " + pick(`== "a"`, `!= 'a'`, `in ["a", "b"]`, "in []")
	case 3, 4:
		return pick("flag", "flag == true", "true", "false")
	case 5:
		return "!(" + condition(t, depth-1) + ")"
	case 6:
		return fmt.Sprintf("(%s) ? (%s) : (%s)", condition(t, depth-1), condition(t, depth-1), condition(t, depth-1))
	default:
		return fmt.Sprintf("(%s) %s (%s)", condition(t, depth-1), pick("&&", "&&", "||"), condition(t, depth-1))
	}
}

func TestImpossibleAgreesWithTryingEveryValueInCEL(t *testing.T) {
	env, err := cel.NewEnv(cel.Variable("x", cel.DoubleType), cel.Variable("y", cel.DoubleType), cel.Variable("s", cel.StringType), cel.Variable("flag", cel.BoolType))
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		source := fmt.Sprintf("(%s) && (%s)", condition(t, 2), condition(t, 2))
		tree, issues := env.Compile(source)
		if issues.Err() != nil {
			t.Fatal(issues.Err())
		}
		program, _ := env.Program(tree)
		possible := false
		for i := range 5 * 5 * 3 * 2 {
			value, _, _ := program.Eval(map[string]any{"x": float64(i%5+1) / 2, "y": float64(i/5%5+1) / 2, "s": "abc"[i/25%3:][:1], "flag": i >= 75})
			possible = possible || value == types.True
		}
		if got := (&Solver{Steps: 1e6}).Impossible((&Reader{}).Read(source)); got == possible {
			t.Fatalf("%s: impossible = %t", source, got)
		}
	})
}

func TestASpentSolverClaimsNothing(t *testing.T) {
	f := (&Reader{}).Read("x > 2 && x < 1")
	for steps := range 40 {
		if s := (&Solver{Steps: steps}); s.Impossible(f) == s.Spent() {
			t.Errorf("with %d steps, spent = %t", steps, s.Spent())
		}
	}
}
