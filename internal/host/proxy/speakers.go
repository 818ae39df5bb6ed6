package proxy

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/host/history"
)

// A Wrapper is how a host marks text in the user's role that the user did not write.
type Wrapper struct {
	// An empty end means the end of all that the user's role has in a row.
	start, end string
	// isTag means that start is followed by the end of a tag's name.
	isTag bool
}

var tagName = regexp.MustCompile(`^<?([\pL_][\pL\pN_:.-]*)>?$`)

// ParseWrapper takes a tag's name, or the texts START...END, where END may be empty.
func ParseWrapper(text string) (Wrapper, error) {
	if start, end, isPair := strings.Cut(text, "..."); isPair && strings.TrimSpace(start) != "" {
		return Wrapper{start: start, end: end}, nil
	}
	if name := tagName.FindStringSubmatch(text); name != nil {
		return tag(name[1]), nil
	}
	return Wrapper{}, errors.New(`write a tag's name, such as document, or two texts such as "BEGIN MAIL...END MAIL"`)
}

func tag(name string) Wrapper { return Wrapper{start: "<" + name, end: "</" + name, isTag: true} }

// knownWrappers are the same for every caller, since each is particular to its host.
var knownWrappers = []Wrapper{
	// Claude Code. A command's or a skill's text follows its name with no mark.
	tag("system-reminder"), tag("pasted_content"), tag("task-notification"), tag("teammate-message"), tag("ide_selection"), tag("ide_opened_file"),
	tag("bash-stdout"), tag("bash-stderr"), tag("local-command-stdout"), tag("local-command-stderr"), tag("user-prompt-submit-hook"),
	{start: "Base directory for this skill:"}, {start: "This session is being continued from a previous conversation"}, {start: "Stop hook feedback:"},
	// Codex
	{start: "# AGENTS.md instructions", end: "</INSTRUCTIONS>"}, {start: "Another language model started to solve this problem"},
	tag("environment_context"), tag("user_shell_command"), tag("subagent_notification"),
	// Gemini CLI
	tag("session_context"), tag("hook_context"), tag("state_snapshot"), {start: "--- Content from referenced "}, {start: "I ran the following shell command:\n"},
	{start: "Here is the user's editor context"}, {start: "Here is a summary of changes in the user's editor"},
	// CrewAI, LangChain and Google ADK
	{start: "This is the context you're working with:"}, {start: "# Useful context:"}, {start: "Additional Information:"}, {start: "Relevant memories:"},
	{start: "Here is a summary of the conversation to date"}, {start: "For context:"},
}

// find returns where the first starts, or -1.
func (w Wrapper) find(text string) int {
	for from := 0; ; {
		i := strings.Index(text[from:], w.start)
		if i < 0 {
			return -1
		}
		from += i + len(w.start)
		if !w.isTag || from < len(text) && strings.IndexByte("> \t\r\n/", text[from]) >= 0 {
			return from - len(w.start)
		}
	}
}

// lastEnd returns the place after the last end, or -1. Outsiders can write an end too, so no earlier one counts.
func (w Wrapper) lastEnd(text string) int {
	i := strings.LastIndex(text, w.end)
	if w.end == "" || i < 0 {
		return -1
	}
	i += len(w.end)
	if w.isTag {
		i += strings.IndexByte(text[i:], '>') + 1
	}
	return i
}

// speakers tells the user's words from all else in the user's and the system's roles.
type speakers struct {
	// wrappers are the operator's.
	wrappers                   []Wrapper
	isCodingAgent, isDelegated bool
}

// tell takes messages in which each block of text stands apart, and does not change them.
func (s speakers) tell(messages []*v1.Message) (told []*v1.Message) {
	var hasBegun, hasTurn bool
	for len(messages) > 0 {
		m, n := messages[0], 1
		switch {
		case m.Role == v1.Role_ROLE_USER:
			for n < len(messages) && messages[n].Role == v1.Role_ROLE_USER {
				n++
			}
			followsResult := len(told) > 0 && told[len(told)-1].Role == v1.Role_ROLE_TOOL
			told = append(told, s.tellUsers(messages[:n], followsResult, !hasTurn)...)
		case m.Role != v1.Role_ROLE_SYSTEM:
			told, hasTurn = append(told, m), true
		case hasBegun: // Hosts put what they have fetched there.
			told = append(told, history.Outside(m.Text))
		case s.isCodingAgent: // Its maker wrote it, around what the host found.
			told = append(told, &v1.Message{Role: v1.Role_ROLE_ASSISTANT, Text: m.Text})
		default:
			// A prompt may speak of a wrapper and hold none.
			isUnused := func(w Wrapper) bool { return w.end != "" && w.lastEnd(m.Text) < 0 }
			told = append(told, unwrap(messages[:1], slices.DeleteFunc(slices.Clone(s.wrappers), isUnused))...)
		}
		hasBegun, messages = hasBegun || m.Role != v1.Role_ROLE_SYSTEM, messages[n:]
	}
	return told
}

var (
	startsWithTag = regexp.MustCompile(`^\s*<[a-z]+[_-][a-z_-]+[\s>]|^\s*<(skill|tools|heartbeat)>`)
	interruption  = regexp.MustCompile(`^\[Request interrupted by user|^<turn_aborted>`)
)

func (s speakers) tellUsers(run []*v1.Message, followsResult, isOpening bool) []*v1.Message {
	run = slices.Clone(run)
	// A coding agent's user does not get a word in after a result without interrupting, and a command expands into text with no mark.
	isHosts := s.isCodingAgent && followsResult
	for i, m := range run {
		if interruption.MatchString(m.Text) {
			isHosts = false
		}
		isWrapped := s.isCodingAgent && startsWithTag.MatchString(m.Text) && !strings.HasPrefix(strings.TrimSpace(m.Text), "<pasted_content")
		if isHosts || isWrapped || s.isDelegated && isOpening {
			run[i] = history.Outside(m.Text)
		}
		isHosts = isHosts || s.isCodingAgent && strings.Contains(m.Text, "<command-message>") && !strings.HasPrefix(m.Text, "<command-name>")
	}
	return unwrap(run, slices.Concat(s.wrappers, knownWrappers))
}

// unwrap marks what wrappers hold. One that does not end in its own block of text reaches to its last end in the run.
func unwrap(run []*v1.Message, wrappers []Wrapper) (told []*v1.Message) {
	outside := make([][][2]int, len(run))
	for _, w := range wrappers {
		for i := 0; i < len(run); i++ {
			start := w.find(run[i].Text)
			if start < 0 || run[i].Untrusted {
				continue
			}
			last, end := w.reach(run, i, start)
			for ; i < last; i, start = i+1, 0 {
				outside[i] = append(outside[i], [2]int{start, len(run[i].Text)})
			}
			outside[i] = append(outside[i], [2]int{start, end})
		}
	}
	for i, m := range run {
		told = append(told, split(m, outside[i])...)
	}
	return told
}

// reach returns the block and the place in it at which a wrapper ends.
func (w Wrapper) reach(run []*v1.Message, first, start int) (block, end int) {
	opened := start + len(w.start)
	if end := w.lastEnd(run[first].Text[opened:]); end >= 0 {
		return first, opened + end
	}
	for block = len(run) - 1; block > first; block-- {
		if end := w.lastEnd(run[block].Text); end >= 0 {
			return block, end
		}
	}
	return len(run) - 1, len(run[len(run)-1].Text)
}

// split takes stretches of a message's text that may overlap.
func split(m *v1.Message, outside [][2]int) (parts []*v1.Message) {
	if outside == nil || m.Untrusted {
		return []*v1.Message{m}
	}
	slices.SortFunc(outside, func(a, b [2]int) int { return a[0] - b[0] })
	at := 0
	add := func(to int, isOutside bool) {
		if to > at && strings.TrimSpace(m.Text[at:to]) != "" {
			parts = append(parts, &v1.Message{Role: m.Role, Text: m.Text[at:to], Untrusted: isOutside})
		}
		at = max(at, to)
	}
	for _, stretch := range outside {
		add(stretch[0], false)
		add(stretch[1], true)
	}
	add(len(m.Text), false)
	return parts
}
