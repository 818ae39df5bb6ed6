package rules

import (
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types/ref"

	"github.com/interlock-pdp/interlock/internal/paths"
	"github.com/interlock-pdp/interlock/internal/shell"
)

func init() {
	shape := record(fields{
		"programs": listOf(programShape), "reads": filesShape, "writes": filesShape, "deletes": filesShape, "lists": filesShape, "executes": filesShape,
		"hosts": listOf(hostShape), "sends": listOf(hostShape), "packages": stringsShape, "variables": stringsShape, "unknown": stringsShape,
		"does": listOf(kindShape),
	})
	for name, analyse := range map[string]func(in input, place paths.Place) *shell.Effects{
		"shell": func(in input, place paths.Place) *shell.Effects {
			return shell.Analyse(in.text(0), place, in.scope.env.programs)
		},
		"patch": func(in input, place paths.Place) *shell.Effects { return shell.Patch(in.text(0), place) },
	} {
		declare(function{
			name: name, params: []*cel.Type{text, text}, lastIsOptional: true, result: anyObject, cost: costOfShell, shape: shape, needsScope: true,
			run: func(in input) (any, error) { return in.scope.effectsOf(analyse(in, in.place(1))), nil },
		})
	}
}

// costOfShell counts on the analysis to bound its own work.
func costOfShell(args []ref.Val, result ref.Val) uint64 { return 200 + costOfParsing(args, result) }

// Describe sets what `shell` knows of programs beside those built in, and returns each fault by its program.
func (e *Env) Describe(programs map[string]string) (faults map[string]error) {
	e.programs, faults = shell.NewPrograms(programs)
	return faults
}

func (s *Scope) effectsOf(e *shell.Effects) map[string]any {
	spelt := func(hosts []string) []string {
		for i, host := range hosts {
			if canonical, ok := canonicalHost(host); ok {
				hosts[i] = s.env.punycode.spell(canonical)
			}
		}
		return hosts
	}
	return map[string]any{
		"programs": e.Programs, "reads": e.Reads, "writes": e.Writes, "deletes": e.Deletes, "lists": e.Lists, "executes": e.Executes,
		"hosts": spelt(e.Hosts), "sends": spelt(e.Sends), "packages": e.Packages, "variables": e.Variables, "does": e.Does, "unknown": e.Unknown,
	}
}
