package rules

import (
	"errors"
	"path"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
)

func init() {
	declare(function{
		name: "path_within", params: []*cel.Type{text, text}, result: cel.BoolType, cost: costOfSizes,
		run:        func(in input) (any, error) { return in.scope.pathWithin(in.text(0), in.text(1)) },
		needsScope: true,
		check:      checkDirectory,
	})
}

func (s *Scope) pathWithin(p, dir string) (any, error) {
	if strings.ContainsRune(p, 0) {
		return false, errors.New("the path holds a NUL")
	}
	if !path.IsAbs(p) || !path.IsAbs(dir) {
		return s.either(false, types.NewErr("path_within: the path is relative, so give it in full")), nil
	}
	inside := isWithin(p, dir)
	if onWindows := isWithin(strings.ReplaceAll(p, `\`, "/"), strings.ReplaceAll(dir, `\`, "/")); onWindows != inside {
		return false, errors.New("the answer depends on whether a backslash parts folders")
	}
	return inside, nil
}

func isWithin(p, dir string) bool {
	return strings.HasPrefix(path.Clean(p)+"/", strings.TrimSuffix(path.Clean(dir), "/")+"/")
}

func checkDirectory(f *frame, args []ast.Expr, _ []value) {
	if dir, isLiteral := args[1].AsLiteral().(types.String); isLiteral && !path.IsAbs(string(dir)) {
		f.failAt(args[1], "path_within needs an absolute directory, and is always false for %q", dir)
	}
}
