package hook

import (
	"slices"
	"strings"
	"unicode/utf8"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/lazy"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// addText takes text in the user's role, where Claude Code puts much that the user did not write.
func (c *conversation) addText(entry rawjson.Object, text string) {
	origin, turn, source := entry.Child("origin").Text("kind"), entry.Text("turnOrigin"), entry.Text("promptSource")
	// The prompt of `claude -p`, or of an SDK, is the word of whoever runs it.
	fromUser := origin == "human" || origin == "" && turn == "sdk"
	switch {
	case interruption().MatchString(text):
	case c.addNotification(entry.Child("origin"), text):
	case entry.IsTrue("isSidechain") && entry.Text("brief") == "asked": // The parent's model wrote it, and no skill or script.
		c.say(v1.Role_ROLE_ASSISTANT, text)
	case entry.IsTrue("isSidechain"), entry.IsTrue("isCompactSummary"), entry.IsTrue("turnCompanion"):
		c.outside(text)
	case origin == "" && turn == "" && source == "" && entry.Child("message").Get("content").Kind() == '"':
		c.addLocal(text)
	case !fromUser, entry.IsTrue("isMeta"):
		c.outside(text)
	case source == "suggestion_accepted":
		c.say(v1.Role_ROLE_ASSISTANT, text)
	case slices.Contains([]string{"", "typed", "queued", "sdk"}, source):
		c.addPrompt(text)
	default:
		c.outside(text)
	}
}

var (
	interruption = lazy.Regexp(`^\[Request interrupted by user( for tool use)?\]$`)
	// wrapped matches the tags in which Claude Code puts output, notices and an editor's selection into the user's turn.
	wrapped      = lazy.Regexp(`<[a-z-]+-(?:stdout|stderr|notification|reminder|message)\b|<ide_`)
	pasteStart   = lazy.Regexp(`<pasted_content\b([^<>]*)>`)
	slashCommand = lazy.Regexp(`(?s)^(?:<command-message>[^<]*</command-message>\s*)?<command-name>([^<\s]*)</command-name>\s*` +
		`(?:<command-message>[^<]*</command-message>\s*)?(?:<command-args>(.*)</command-args>)?$`)
	localCaveat = lazy.Regexp(`^<local-command-caveat>[^<]*</local-command-caveat>$`)
)

// addPrompt takes what the user sent, and sets apart what they pasted into it.
func (c *conversation) addPrompt(text string) {
	if command := slashCommand().FindStringSubmatch(text); command != nil {
		c.command = command[1]
		c.addUnmarked(strings.TrimSpace(command[1] + " " + command[2]))
		return
	}
	if wrapped().MatchString(text) {
		c.outside(text)
		return
	}
	for start := pasteStart().FindStringSubmatchIndex(text); start != nil; start = pasteStart().FindStringSubmatchIndex(text) {
		end := "</pasted_content" + text[start[2]:start[3]] + ">"
		pasted, rest, _ := strings.Cut(text[start[1]:], end)
		c.say(v1.Role_ROLE_USER, text[:start[0]])
		c.outside(pasted)
		text = rest
	}
	c.say(v1.Role_ROLE_USER, text)
}

// addUnmarked takes the user's text from a place where Claude Code does not mark a paste.
func (c *conversation) addUnmarked(text string) {
	if mayHoldPaste(text) {
		c.outside(text)
	} else {
		c.say(v1.Role_ROLE_USER, text)
	}
}

// mayHoldPaste goes by the size from which Claude Code marks a paste in a prompt.
func mayHoldPaste(text string) bool {
	return utf8.RuneCountInString(text) > 800 || strings.Count(text, "\n") > 2 || pasteStart().MatchString(text)
}

// quietCommands print only Claude Code's own words and settings.
var quietCommands = []string{
	"/add-dir", "/clear", "/config", "/cost", "/effort", "/exit", "/fast", "/help", "/login", "/model", "/permissions", "/status", "/theme", "/usage",
}

// addLocal takes text that has no author. Only the record of a built-in command, such as /clear, is known to be harmless.
func (c *conversation) addLocal(text string) {
	command := slashCommand().FindStringSubmatch(text)
	output, isOutput := strings.CutPrefix(text, "<local-command-stdout>")
	switch {
	case command != nil && !mayHoldPaste(command[2]):
		c.command = command[1]
	case localCaveat().MatchString(text):
	case isOutput && (output == "</local-command-stdout>" || slices.Contains(quietCommands, c.command)):
		c.command = ""
	default:
		c.outside(text)
	}
}
