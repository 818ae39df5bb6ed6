package rules

import (
	"errors"

	"cel.dev/cel-go/cel"

	"github.com/interlock-pdp/interlock/internal/schema"
)

func init() {
	declare(function{
		name: "json", params: []*cel.Type{text}, result: cel.DynType, cost: costOfParsing,
		run: func(in input) (any, error) {
			value, ok := schema.ParseExact(in.text(0))
			if !ok {
				return nil, errors.New("not one JSON value with distinct keys")
			}
			return value, nil
		},
	})
}
