package hook

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// SettingsFile returns where a host looks for hooks, in a project or in a user's home.
func (h Host) SettingsFile(dir string) string {
	if h == Codex {
		return filepath.Join(dir, ".codex", "hooks.json")
	}
	return filepath.Join(dir, "."+string(h), "settings.json")
}

// An installed is one event's hook in a host's settings.
type installed struct {
	event string
	hook  rawjson.Object
}

// hooksFor takes how long the command may wait for an approver.
func (h Host) hooksFor(command string, wait time.Duration) []installed {
	const toDecide, toEnd = time.Minute, 3 * time.Second
	hook := func(command string, timeout time.Duration) rawjson.Object {
		unit := time.Second
		if h == Gemini {
			unit = time.Millisecond
		}
		return rawjson.Object{}.With("type", "command").With("command", command).With("timeout", int64(timeout/unit))
	}
	// These two run the tool after any other status, as when the program is missing.
	blocking := hook(command+" || exit 2", toDecide+wait)
	switch h {
	case Codex:
		return []installed{{preToolUse, blocking}, {postToolUse, blocking}, {sessionEnd, hook(command, toEnd)}}
	case Gemini:
		return []installed{{beforeTool, blocking}, {afterTool, blocking}, {sessionEnd, hook(command, toEnd)}}
	default:
		before, after := hook(command, toDecide+wait).With("onFailure", "block"), hook(command, toDecide)
		return []installed{{preToolUse, before}, {preSkillCommand, before}, {postToolUse, after}, {postToolUseFailure, after}, {sessionEnd, hook(command, toEnd)}}
	}
}

// Install returns a host's settings with the hook in place of any earlier one of Interlock's, and all else as it was. They may be empty.
func (h Host) Install(settings []byte, command string, wait time.Duration) ([]byte, error) {
	if len(bytes.TrimSpace(settings)) == 0 {
		settings = []byte("{}")
	}
	if err := json.Unmarshal(settings, new(jsontext.Value)); err != nil {
		return nil, fmt.Errorf("it is not plain JSON, and any comments would be lost: %w", err)
	}
	all := rawjson.Parse(settings)
	events := all.Child("hooks")
	if all == nil || events == nil && all.Get("hooks") != nil {
		return nil, errors.New(`it, or its "hooks", is not an object`)
	}
	for _, i := range h.hooksFor(command, wait) {
		if had := events.Get(i.event); had != nil && had.Kind() != '[' {
			return nil, fmt.Errorf("its hooks for %s are not a list", i.event)
		}
		own := rawjson.Encode(rawjson.Object{}.With("hooks", []rawjson.Object{i.hook}))
		events = events.With(i.event, append(withoutOwn(events.List(i.event)), own))
	}
	text := rawjson.Encode(all.With("hooks", events))
	err := text.Indent(jsontext.WithIndent("  "))
	return append(text, '\n'), err
}

// withoutOwn takes Interlock's hooks out of an event's groups.
func withoutOwn(groups []rawjson.Value) (kept []rawjson.Value) {
	ownCommand := regexp.MustCompile(`^('[^']*[/\\]|\S*[/\\])?interlock(-hook[^/\\ ]*|[^/\\ ]* hook) `)
	for _, item := range groups {
		group := rawjson.Parse(item)
		hooks := group.List("hooks")
		others := slices.DeleteFunc(slices.Clone(hooks), func(hook rawjson.Value) bool { return ownCommand.MatchString(rawjson.Parse(hook).Text("command")) })
		switch len(others) {
		case len(hooks):
			kept = append(kept, item)
		case 0:
		default:
			kept = append(kept, rawjson.Encode(group.With("hooks", others)))
		}
	}
	return kept
}
