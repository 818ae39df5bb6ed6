// Package paths compares files' names, and globs that stand for them, with no look at a disk.
//
// A pattern is a glob with / between folders, in which ** is any number of them. A character that is only itself stands in brackets.
package paths

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

var (
	escaper   = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")
	unescaper = strings.NewReplacer("[*]", "*", "[?]", "?", "[[]", "[")
	literals  = strings.NewReplacer("[*]", "", "[?]", "", "[[]", "")
)

// Escape returns the pattern that matches only a name.
func Escape(name string) string { return escaper.Replace(name) }

// Name undoes Escape. It reports false for a pattern with a wildcard.
func Name(pattern string) (string, bool) {
	if !strings.ContainsAny(pattern, "*?[") {
		return pattern, true
	}
	return unescaper.Replace(pattern), !strings.ContainsAny(literals.Replace(pattern), "*?[")
}

func hasDrive(p string) bool {
	return len(p) >= 2 && p[1] == ':' && 'a' <= p[0]|0x20 && p[0]|0x20 <= 'z'
}

// IsAbsolute holds for the paths of any system.
func IsAbsolute(p string) bool { return strings.HasPrefix(p, "/") || hasDrive(p) }

// A Place is where a call runs. Any of its fields may be empty.
type Place struct {
	Cwd, Home, Project string
	// Found has the other files that a pattern leads to, through links and wildcards, as seen beside them.
	Found func(pattern string) []string
}

func (p Place) isWindows() bool { return hasDrive(p.Cwd) || hasDrive(p.Home) }

// Dir returns the pattern of the working folder, which is "." if that is not known.
func (p Place) Dir() string { return p.Resolve(".", Escape(p.Cwd)) }

// ProjectDir is Dir for the project's folder.
func (p Place) ProjectDir() string { return p.Resolve(".", Escape(p.Project)) }

// Resolve gives a pattern one spelling, from a folder that has it already. A ~ with no home stays, and so is in no folder.
func (p Place) Resolve(dir, pattern string) string {
	if p.isWindows() || hasDrive(pattern) {
		pattern = onWindows(dir, pattern)
	}
	switch first, rest, _ := strings.Cut(pattern, "/"); {
	case first == "~" && IsAbsolute(p.Home):
		pattern = p.Resolve(".", Escape(p.Home)) + "/" + rest
	case !IsAbsolute(pattern) && !strings.HasPrefix(first, "~"):
		pattern = dir + "/" + pattern
	}
	if hasDrive(pattern) {
		return strings.ToUpper(pattern[:2]) + path.Clean("/"+pattern[2:])
	}
	if first, rest, _ := strings.Cut(pattern, "/"); strings.HasPrefix(first, "~") && slices.Contains(strings.Split(rest, "/"), "..") {
		return pattern // It must not turn into a plain relative path.
	}
	return path.Clean(pattern)
}

// onWindows also takes Git Bash's /c/, and drops what Windows ignores at the end of a name.
func onWindows(dir, pattern string) string {
	pattern = strings.ReplaceAll(pattern, `\`, "/")
	for _, device := range []string{"//[?]/", "//?/", "//./"} {
		pattern = strings.TrimPrefix(pattern, device)
	}
	if len(pattern) >= 2 && pattern[0] == '/' && (len(pattern) == 2 || pattern[2] == '/') && hasDrive(pattern[1:2]+":") {
		pattern = pattern[1:2] + ":/" + pattern[2:]
	}
	names := strings.Split(pattern, "/")
	for i, name := range names {
		if i == 0 && hasDrive(name) {
			continue
		}
		if name, _, _ = strings.Cut(name, ":"); strings.Trim(name, ".") != "" {
			names[i] = strings.TrimRight(name, ". ")
		}
	}
	if pattern = strings.Join(names, "/"); hasDrive(pattern) && len(pattern) > 2 && pattern[2] != '/' && strings.EqualFold(pattern[:2], dir[:min(2, len(dir))]) {
		return pattern[2:] // As in D:notes.txt, which is in that drive's working folder.
	}
	return pattern
}

// WithFound returns some resolved patterns, and all that they lead to.
func (p Place) WithFound(patterns []string) []string {
	if p.Found == nil {
		return patterns
	}
	all := slices.Clone(patterns)
	for _, pattern := range patterns {
		for _, name := range p.Found(pattern) {
			all = append(all, p.Resolve(".", Escape(name)))
		}
	}
	return all
}

// Inside reports whether all that a resolved pattern may name is a folder, or is in it. Letter case counts, except on a drive.
func Inside(pattern, dir string) bool {
	if !IsAbsolute(pattern) || !IsAbsolute(dir) {
		return false
	}
	pattern, dir = pattern+"/", strings.TrimSuffix(dir, "/")+"/"
	if hasDrive(dir) {
		pattern, dir = strings.ToLower(pattern), strings.ToLower(dir)
	}
	rest, isInside := strings.CutPrefix(pattern, dir)
	return isInside && !mayClimb(rest)
}

// mayClimb is for a pattern such as .*/.*/etc, in which some shells take .* for the folder above.
func mayClimb(pattern string) bool {
	folders := strings.Split(pattern, "/")
	return slices.ContainsFunc(folders[:max(0, len(folders)-2)], func(name string) bool {
		return strings.HasPrefix(name, ".") && meet(name, "..") != apart
	})
}

const mostAlternatives = 256

// Alternatives returns the patterns of a search tool's glob, which may have several, and {a,b}. It reports false for too many.
func Alternatives(glob string) (all []string, ok bool) {
	todo := []string{glob}
	for steps := 0; len(todo) > 0; steps++ {
		if steps > mostAlternatives {
			return nil, false
		}
		next := todo[0]
		todo = todo[1:]
		end := strings.IndexByte(next, '}')
		start := strings.LastIndexByte(next[:max(end, 0)], '{')
		if start < 0 {
			all = append(all, strings.FieldsFunc(next, func(r rune) bool { return r == ',' || r == ' ' })...)
			continue
		}
		for choice := range strings.SplitSeq(next[start+1:end], ",") {
			if todo = append(todo, next[:start]+choice+next[end+1:]); len(todo) > mostAlternatives {
				return nil, false
			}
		}
	}
	return slices.DeleteFunc(all, func(pattern string) bool { return strings.HasPrefix(pattern, "!") }), true
}

// FoundAttribute is the session's attribute in which a host beside the files gives [Place.Found], as lists by pattern.
const FoundAttribute = "found"

// In returns the place with another working folder, which may be relative to this one's.
func (p Place) In(dir string) Place {
	p.Cwd, _ = Name(p.Resolve(p.Dir(), Escape(dir)))
	return p
}

// Files returns the pattern of a tool's path, and those of the files that a glob picks at any depth under it. glob may be empty.
func (p Place) Files(name, glob string) ([]string, error) {
	globs, ok := Alternatives(glob)
	if !ok {
		return nil, fmt.Errorf("the glob has more than %d alternatives", mostAlternatives)
	}
	patterns := []string{p.Resolve(p.Dir(), Escape(name))}
	for _, g := range globs {
		if !strings.ContainsAny(g, `/\`) {
			g = "**/" + g
		}
		patterns = append(patterns, p.Resolve(patterns[0], g))
	}
	return patterns, nil
}
