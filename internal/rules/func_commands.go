package rules

import (
	"cel.dev/cel-go/cel"

	"github.com/interlock-pdp/interlock/internal/shell"
)

func init() {
	declare(function{
		name: "commands", params: []*cel.Type{text}, result: cel.ListType(cel.ListType(text)), cost: costOfParsing,
		run: func(in input) (any, error) { return shell.Commands(in.text(0)) },
	})
}
