package rules

import (
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types/ref"

	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/sql"
)

func init() {
	names := listOf(sqlNameShape)
	declare(function{
		name: "sql", params: []*cel.Type{text}, result: anyObject, run: queryOf,
		cost: func(args []ref.Val, _ ref.Val) uint64 { return 1000 + length(args[0]) },
		// The parser takes a while to load, which no call should wait for.
		check: func(*frame, []ast.Expr, []value) { sql.Load() },
		shape: record(fields{
			"statements": listOf(statementShape), "reads": names, "writes": names, "schemas": names, "functions": names,
			"locks": boolShape, "limit": {Kind: schema.Number},
		}),
	})
}

func queryOf(in input) (any, error) {
	q, err := sql.Analyse(in.text(0))
	if err != nil {
		return nil, err
	}
	return map[string]any{
		"statements": q.Statements, "reads": q.Reads, "writes": q.Writes, "schemas": q.Schemas, "functions": q.Functions, "locks": q.Locks, "limit": q.Limit,
	}, nil
}
