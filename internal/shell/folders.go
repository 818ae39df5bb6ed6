package shell

import (
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/paths"
)

// The state keeps these beside the variables, under names that none can have.
const (
	// pushedFolder is the top of pushd's stack.
	pushedFolder = "<pushed>"
	// madeFolder stands before each that mkdir has made.
	madeFolder = "<made>"
)

func (a *analysis) changeDir(arguments []word, s state) outcome {
	arguments = slices.DeleteFunc(slices.Clone(arguments), isOption)
	if len(arguments) == 0 {
		arguments = []word{a.variable("HOME", s)}
	}
	target := arguments[0]
	if target == literalWord("-") {
		target = s.variables["OLDPWD"]
	}
	moved := s.in([]string{unknownDir})
	if len(arguments) == 1 && target.isKnown && !strings.HasPrefix(target.text, "+") {
		moved = s.in(a.resolve(target, s))
	}
	moved = moved.with("OLDPWD", s.folder())
	if _, isSet := moved.variables["PWD"]; isSet {
		moved = moved.with("PWD", word{})
	}
	if s.exitsOnError || !slices.ContainsFunc(moved.dirs, func(dir string) bool { return !a.exists(dir, s) }) {
		return outcome{ok: moved}
	}
	return outcome{ok: moved, failed: s}
}

// folder is the working one, if only one may be.
func (s state) folder() word {
	if len(s.dirs) != 1 || s.dirs[0] == unknownDir {
		return word{}
	}
	return globWord(s.dirs[0])
}

// changeStack follows pushd and popd one level deep.
func (a *analysis) changeStack(command string, arguments []word, s state) outcome {
	target, top := word{}, word{}
	switch {
	case command == "pushd" && len(arguments) == 1 && !isOption(arguments[0]):
		target, top = arguments[0], s.folder()
	case command == "popd" && len(arguments) == 0:
		target = s.variables[pushedFolder]
	}
	o := a.changeDir([]word{target}, s)
	o.ok = o.ok.with(pushedFolder, top)
	return o
}

// withFolders takes mkdir's words.
func (a *analysis) withFolders(arguments []word, s state) state {
	const most = 4 // Each takes the place of a variable.
	for _, w := range arguments[:min(len(arguments), most)] {
		if w.isKnown && !isOption(w) && len(s.dirs) == 1 && len(s.variables) < mostVariables/2 {
			s = s.with(madeFolder+a.place.Resolve(s.dirs[0], w.pattern), literalWord(""))
		}
	}
	return s
}

// exists holds for the folders to which a cd does not fail.
func (a *analysis) exists(dir string, s state) bool {
	return dir == "/tmp" || s.variables[madeFolder+dir].isKnown ||
		paths.Inside(a.place.Dir(), dir) || paths.Inside(a.place.ProjectDir(), dir)
}
