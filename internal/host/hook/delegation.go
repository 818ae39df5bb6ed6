package hook

import (
	"strconv"
	"strings"
	"unicode/utf16"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/lazy"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// agentTool starts a sub-agent.
const agentTool = "Agent"

var (
	// launch matches the result for a sub-agent that goes on in the background. An answer cannot, since it is indented.
	launch = lazy.Regexp(`^Async agent launched successfully\..*\nagentId: (\w+) `)
	// notification matches the message with which such a sub-agent ends. Each < in its texts is escaped.
	notification = lazy.Regexp(`^<task-notification>\n<task-id>(\w+)</task-id>\n<tool-use-id>([^<]+)</tool-use-id>\n` +
		`<output-file>[^<]*</output-file>\n<status>completed</status>\n<summary>[^<]*</summary>\n(?:<note>[^<]*</note>\n)?` +
		`<result>([^<]*)</result>\n<usage>(?:<\w+>\d+</\w+>)*</usage>\n</task-notification>$`)
	// toolsUsed matches the message that may come just before it.
	toolsUsed = lazy.Regexp(`^<system-reminder>\n<tools-used-before-summary>[\w-]+(?:, [\w-]+)*</tools-used-before-summary>\n</system-reminder>$`)
	unescape  = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

// unframe leaves in a result of agentTool only the sub-agent's words, since the server knows an answer by its exact text.
func (c *conversation) unframe(entry rawjson.Object, result *v1.Message) {
	if report, found := reportIn(result.Text, entry.List("toolResultParts")); found {
		result.Text = report
	} else if launched := launch().FindStringSubmatch(result.Text); launched != nil {
		c.running[result.CallId] = launched[1]
		result.Text, result.Running, result.IsError = "", true, true
	}
}

// reportIn goes by the parts that Claude Code lists beside the text, with their lengths in UTF-16.
func reportIn(text string, parts []rawjson.Value) (report string, found bool) {
	rest := utf16.Encode([]rune(text))
	for _, item := range parts {
		part := rawjson.Parse(item)
		length, err := strconv.Atoi(string(part.Get("length")))
		if err != nil || length < 0 || length > len(rest) {
			return "", false
		}
		words := string(utf16.Decode(rest[:length]))
		rest = rest[length:]
		switch kind := part.Text("kind"); {
		case kind == "report" && !found:
			report, found = strings.TrimSpace(strings.ReplaceAll(words, "\n  ", "\n")), true
		case kind != "note" && kind != "wording" && strings.TrimSpace(words) != "":
			return "", false
		}
	}
	return report, found && len(rest) == 0
}

// addNotification makes a background sub-agent's answer the result of the call that started it, and reports whether it was one.
func (c *conversation) addNotification(origin rawjson.Object, text string) bool {
	if origin.Text("kind") != "task-notification" {
		return false
	}
	parts := notification().FindStringSubmatch(text)
	if parts == nil || c.running[parts[2]] != parts[1] {
		return false
	}
	callID, a := parts[2], answer{parts[1], strings.TrimSpace(unescape.Replace(parts[3]))}
	if last := len(c.messages) - 1; c.messages[last].Untrusted && toolsUsed().MatchString(c.messages[last].Text) {
		c.messages = c.messages[:last]
	}
	delete(c.running, callID)
	c.notified = append(c.notified, a)
	c.messages = append(c.messages, &v1.Message{Role: v1.Role_ROLE_TOOL, CallId: callID, Text: a.text})
	return true
}
