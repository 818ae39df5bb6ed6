package rules

import (
	"errors"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/interlock-pdp/interlock/internal/paths"
)

func init() {
	declare(function{
		name: "files", params: []*cel.Type{text, text}, lastIsOptional: true, result: cel.ListType(text), shape: filesShape, cost: costOfSizes, needsScope: true,
		run: filesOf,
	})
	declare(function{
		name: "inside", params: []*cel.Type{cel.DynType, cel.DynType}, result: cel.BoolType, cost: costOfPairs, needsScope: true, run: inside,
	})
	declare(function{
		name: "may_match", params: []*cel.Type{cel.DynType, cel.DynType}, result: cel.BoolType, cost: costOfPairs, needsScope: true, run: mayMatch,
	})
}

// place is where the session's attributes say that a call runs. The argument at dir, if there is one, is a folder from there.
func (in input) place(dir int) paths.Place {
	attributes := in.scope.facts.Session.GetAttributes().GetFields()
	place := paths.Place{Cwd: attributes["cwd"].GetStringValue(), Home: attributes["home"].GetStringValue(), Project: attributes["project_dir"].GetStringValue()}
	if found := attributes[paths.FoundAttribute].GetStructValue().GetFields(); len(found) > 0 {
		place.Found = func(pattern string) (names []string) {
			for _, name := range found[pattern].GetListValue().GetValues() {
				names = append(names, name.GetStringValue())
			}
			return names
		}
	}
	if dir < len(in.args) {
		return place.In(in.text(dir))
	}
	return place
}

// noDir is for a function that has no such argument.
const noDir = 2

func filesOf(in input) (any, error) {
	var glob string
	if len(in.args) > 1 {
		glob = in.text(1)
	}
	place := in.place(noDir)
	patterns, err := place.Files(in.text(0), glob)
	return place.WithFound(patterns), err
}

const longestPath = 32 << 10

// pathsIn takes one text or a list of them.
func pathsIn(value ref.Val) (texts []string, _ error) {
	for item := range eachOf(value) {
		text, isText := item.(types.String)
		switch {
		case !isText:
			return nil, errors.New("a path is not text")
		case len(text) > longestPath || strings.ContainsRune(string(text), 0):
			return nil, errors.New("a path is too long, or holds a NUL")
		}
		texts = append(texts, string(text))
	}
	return texts, nil
}

func costOfPairs(args []ref.Val, _ ref.Val) (cost uint64) {
	var counts [2]uint64
	for i := range counts {
		for item := range eachOf(args[i]) {
			counts[i] += 1 + weight(item)
		}
	}
	return counts[0] * counts[1]
}

// pair returns both arguments resolved: patterns, and what they are held against.
func (in input) pair() (place paths.Place, patterns, others []string, err error) {
	if costOfPairs(in.args, nil) > costLimit {
		return place, nil, nil, errors.New("it would pass the cost limit")
	}
	if patterns, err = pathsIn(in.args[0]); err != nil {
		return place, nil, nil, err
	}
	place = in.place(noDir)
	for i, pattern := range patterns {
		patterns[i] = place.Resolve(place.Dir(), pattern)
	}
	others, err = pathsIn(in.args[1])
	return place, patterns, others, err
}

func inside(in input) (any, error) {
	place, patterns, dirs, err := in.pair()
	for i, dir := range dirs {
		dirs[i] = place.Resolve(".", paths.Escape(dir))
	}
	isOutside := func(pattern string) bool {
		return !slices.ContainsFunc(dirs, func(dir string) bool { return paths.Inside(pattern, dir) })
	}
	return !slices.ContainsFunc(patterns, isOutside), err
}

func mayMatch(in input) (any, error) {
	place, patterns, globs, err := in.pair()
	for i, glob := range globs {
		if rest, isException := strings.CutPrefix(glob, "!"); strings.HasPrefix(rest, "~") {
			if globs[i] = place.Resolve(".", rest); strings.HasPrefix(globs[i], "~") { // With no home, it may be anywhere.
				globs[i] = strings.TrimPrefix(rest, "~/")
			}
			if isException {
				globs[i] = "!" + globs[i]
			}
		}
	}
	return slices.ContainsFunc(patterns, paths.NewGlobs(globs).MayMatch), err
}
