package shell

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// A state is what is known of the shell at one point. It is never changed in place. The zero value is for a point that is not reached.
type state struct {
	// dirs has each folder that may be the working one, since a cd can fail.
	dirs []string
	// variables has those that the line has set. Any other is the environment's.
	variables map[string]word
	// exitsOnError is Bash's set -e.
	exitsOnError bool
}

const (
	// unknownDir is relative, so that all within it is in no folder.
	unknownDir    = "?"
	mostDirs      = 8
	mostVariables = 128
	// allVariables, as a variable, means that none is known.
	allVariables = "*"
)

func (s state) isReached() bool { return s.dirs != nil }

// or returns what is known after either of two ways.
func (s state) or(other state) state {
	if !s.isReached() {
		return other
	}
	if !other.isReached() {
		return s
	}
	if !slices.Equal(s.dirs, other.dirs) {
		s = s.in(slices.Concat(s.dirs, other.dirs))
	}
	for _, variables := range []map[string]word{s.variables, other.variables} {
		for name := range variables {
			mine, hasMine := s.variables[name]
			if theirs, hasTheirs := other.variables[name]; mine != theirs || hasMine != hasTheirs {
				s = s.with(name, word{})
			}
		}
	}
	s.exitsOnError = s.exitsOnError && other.exitsOnError
	return s
}

// in takes a list of its own.
func (s state) in(dirs []string) state {
	slices.Sort(dirs)
	if s.dirs = slices.Compact(dirs); len(s.dirs) == 0 || len(s.dirs) > mostDirs {
		s.dirs = []string{unknownDir}
	}
	return s
}

func (s state) with(name string, value word) state {
	if len(s.variables) >= mostVariables {
		s.variables = map[string]word{allVariables: {}}
	}
	variables := map[string]word{}
	maps.Copy(variables, s.variables)
	variables[name] = value
	s.variables = variables
	return s
}

// forChild is the state in which another shell starts. A variable may or may not have been exported to it.
func (s state) forChild() state {
	child := state{dirs: s.dirs, variables: map[string]word{}}
	for name := range s.variables {
		child.variables[name] = word{}
	}
	return child
}

func dirOf(pattern string) string { return path.Dir(pattern) }

// emptiedBy returns the folder of which a pattern matches all, or "".
func emptiedBy(pattern string) string {
	dir := pattern
	for name := path.Base(dir); strings.Trim(name, "*?") == "" && strings.Contains(name, "*") || name == "*.*"; name = path.Base(dir) {
		dir = path.Dir(dir)
	}
	if dir == pattern {
		return ""
	}
	return dir
}

// An output is what a command prints, as far as another may take it for words or for a script. nil is for any that is not known.
type output struct {
	// names are files' names, one a line. Without them it is text.
	names []word
	text  string
	// file, if it is known, holds the output in their place.
	file word
}

var noInput = &output{}

// An outcome is the state after a command has succeeded, and after it has failed.
type outcome struct {
	ok, failed state
	printed    *output
}

func either(s state) outcome { return outcome{ok: s, failed: s} }

func (o outcome) any() state { return o.ok.or(o.failed) }

func (o outcome) or(other outcome) outcome {
	return outcome{ok: o.ok.or(other.ok), failed: o.failed.or(other.failed)}
}
