package hook

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/paths"
	"github.com/interlock-pdp/interlock/internal/rawjson"
	"github.com/interlock-pdp/interlock/internal/shell"
)

// These bound the look at the disk, and what it adds to a request. Past them a pattern stands for itself, as it does with no hook.
const (
	mostPatterns   = 256
	mostMatches    = 128
	mostFoundBytes = 32 << 10
	mostLinks      = 40
)

// patternsOf returns those that rules will get for a call of one of the hosts' own tools, and the ways by which a command reaches them through "..".
func patternsOf(e Event, place paths.Place) (patterns []string, detours map[string][]string) {
	arguments, effects := rawjson.Parse(e.Input), &shell.Effects{}
	switch command := arguments.Text("command"); {
	case e.Tool == "apply_patch":
		effects = shell.Patch(command, place)
	case command != "":
		effects = shell.Analyse(command, place.In(arguments.Text("dir_path")), nil)
	}
	patterns = effects.Files()
	glob := cmp.Or(arguments.Text("glob"), arguments.Text("include_pattern"))
	file := cmp.Or(arguments.Text("file_path"), arguments.Text("notebook_path"), arguments.Text("path"), arguments.Text("dir_path"))
	if file != "" || glob != "" {
		resolved, _ := place.Files(cmp.Or(file, "."), glob) // The rule then fails too.
		patterns = append(patterns, resolved...)
	}
	slices.Sort(patterns)
	return slices.Compact(patterns), effects.Detours
}

// findFiles returns the other files that each of a call's patterns leads to.
func findFiles(e Event, place paths.Place) map[string]any {
	patterns, detours := patternsOf(e, place)
	found, room := map[string]any{}, mostFoundBytes
	roots := rootsOf(place)
	for _, pattern := range patterns[:min(len(patterns), mostPatterns)] {
		var others []any
		for _, name := range append(endsOf(detours[pattern], pattern, roots), othersOf(pattern, roots)...) {
			if room -= len(name) + len(pattern)/8 + 8; room > 0 {
				others = append(others, name)
			}
		}
		if others != nil {
			found[pattern], room = others, room-len(pattern)
		}
	}
	return found
}

// endsOf returns where some ways to a pattern really lead, since .. after a link goes up from its target.
func endsOf(ways []string, pattern string, roots []root) (ends []string) {
	for _, way := range slices.Compact(ways) {
		end := strings.LastIndex(way+"/", "/../")
		if end < 0 {
			continue
		}
		start, _ := paths.Name(way[:end+len("/..")])
		if dir, err := filepath.EvalSymlinks(start); err == nil {
			if other := path.Join(paths.Escape(asWritten(dir, roots)), way[end+len("/.."):]); other != pattern {
				name, _ := paths.Name(other)
				ends = slices.Concat(ends, []string{name}, othersOf(other, roots))
			}
		}
	}
	return ends
}

// othersOf puts links' targets first, since they matter most if there is no room for all.
func othersOf(pattern string, roots []root) []string {
	if !paths.IsAbsolute(pattern) {
		return nil
	}
	if name, isName := paths.Name(pattern); isName {
		return targetsOf([]string{name}, roots)
	}
	// What lies at any depth is not looked for, but the folder may be a link.
	start, _, goesDeep := strings.Cut(pattern, "/**")
	matches := shownBy(start)
	if goesDeep {
		return targetsOf(matches, roots)
	}
	return append(targetsOf(matches, roots), matches[:min(len(matches), mostMatches)]...)
}

// targetsOf returns where links lead, for those of some files that have one on their way.
func targetsOf(names []string, roots []root) (targets []string) {
	for _, name := range names {
		if target := asWritten(followLinks(filepath.FromSlash(name), mostLinks), roots); target != name {
			targets = append(targets, target)
		}
	}
	return targets
}

// shownBy leaves out, as a shell does, the hidden files that only a wildcard matches.
func shownBy(pattern string) (names []string) {
	matches, _ := filepath.Glob(filepath.FromSlash(strings.ReplaceAll(pattern, "[!", "[^"))) // A malformed pattern matches nothing.
	for _, match := range matches {
		if !strings.HasPrefix(filepath.Base(match), ".") || strings.HasPrefix(filepath.Base(pattern), ".") {
			names = append(names, filepath.ToSlash(match))
		}
	}
	return names
}

// followLinks also takes a file that does not exist yet, and a link to one.
func followLinks(name string, linksLeft int) string {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	dir := filepath.Dir(name)
	if dir == name {
		return name
	}
	name = filepath.Join(followLinks(dir, linksLeft), filepath.Base(name))
	if info, err := os.Lstat(name); err != nil || info.Mode()&fs.ModeSymlink == 0 || linksLeft == 0 {
		return name
	}
	target, _ := os.Readlink(name)
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(name), target)
	}
	return followLinks(target, linksLeft-1)
}

// A root is a folder that rules know by one name, though that may be a link, as /tmp is on macOS.
type root struct{ written, real string }

func rootsOf(place paths.Place) (roots []root) {
	for _, dir := range []string{place.Project, place.Home, "/tmp"} {
		if target, err := filepath.EvalSymlinks(dir); err == nil && dir != "" {
			roots = append(roots, root{filepath.ToSlash(filepath.Clean(dir)), filepath.ToSlash(target)})
		}
	}
	return roots
}

func asWritten(name string, roots []root) string {
	name = filepath.ToSlash(name)
	for _, r := range roots {
		if rest, isInside := strings.CutPrefix(name+"/", r.real+"/"); isInside {
			return strings.TrimSuffix(r.written+"/"+rest, "/")
		}
	}
	return name
}

// attributes are what rules learn of where a call runs. The operator's own come last, and so stand.
func (h *Hook) attributes(subagent string) map[string]any {
	if h.surroundings == nil {
		h.surroundings = h.lookAround()
	}
	attributes := map[string]any{"subagent": subagent}
	maps.Copy(attributes, h.surroundings)
	return attributes
}

// lookAround reads the disk for the attributes that are the same in each of an event's sessions.
func (h *Hook) lookAround() map[string]any {
	e := h.event
	home, _ := os.UserHomeDir() // Without one, ~ is in no folder.
	attributes := map[string]any{"cwd": e.Cwd, "project_dir": h.project(), "home": home, "permission_mode": e.PermissionMode}
	maps.Copy(attributes, h.Session.Attributes)
	if e.IsProposal() || e.isResult() {
		text := func(name string) string { return fmt.Sprint(attributes[name]) }
		place := paths.Place{Cwd: text("cwd"), Home: text("home"), Project: text("project_dir")}
		if found := findFiles(e, place); len(found) > 0 {
			attributes[paths.FoundAttribute] = found
		}
	}
	return attributes
}

// project is never Codex's cwd, which the model chooses for each call.
func (h *Hook) project() string {
	switch e := h.event; e.Host {
	case Codex:
		return firstEntry(e.TranscriptPath, "session_meta").Child("payload").Text("cwd") // With none, all is outside it.
	case Gemini:
		return cmp.Or(os.Getenv("GEMINI_PROJECT_DIR"), e.Cwd)
	default:
		return cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), e.Cwd)
	}
}
