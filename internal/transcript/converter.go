package transcript

import (
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

const (
	system    = v1.Role_ROLE_SYSTEM
	user      = v1.Role_ROLE_USER
	assistant = v1.Role_ROLE_ASSISTANT
	tool      = v1.Role_ROLE_TOOL
)

// A converter collects messages. What one speaker says in a row becomes one message, so the prose
// and the parallel calls of a model's turn stay together however a format spreads them out.
type converter struct {
	reader

	format   v1.Format
	messages []*v1.Message
	// shown has the types of result so far that an answer may cite, sorted.
	shown []string
	heard hearing
	apart bool
	// inEarlierTurn means that the open turn began in an earlier part of the transcript, and changedEarlier that this part adds to it.
	inEarlierTurn, changedEarlier bool

	// The turn that is still open.
	speaker v1.Role
	texts   []string
	calls   []*v1.ToolCallProposal
	// sources is what the turn cites, if anything.
	sources []string
	// hosted holds the results of tools that the vendor ran within the turn. They follow it.
	hosted []*v1.Message
}

// begin makes role the speaker. Only the assistant's turn runs on across a vendor's messages.
func (c *converter) begin(role v1.Role) {
	if role != assistant || c.speaker != assistant {
		c.endTurn()
	}
	c.speaker = role
}

func (c *converter) endTurn() {
	cites := c.sources != nil
	if c.inEarlierTurn {
		c.inEarlierTurn, c.changedEarlier = false, cites || len(c.messages)+len(c.texts)+len(c.calls)+len(c.hosted) > 0
	}
	if cites {
		c.attach(strings.Join(c.sources, "\n"))
	}
	if len(c.texts) > 0 || len(c.calls) > 0 {
		c.messages = append(c.messages, &v1.Message{Role: c.speaker, Text: strings.Join(c.texts, "\n"), ToolCalls: c.calls, Untrusted: cites})
	}
	c.messages = append(c.messages, c.hosted...)
	c.speaker, c.texts, c.calls, c.sources, c.hosted = v1.Role_ROLE_UNSPECIFIED, c.texts[:0], nil, nil, c.hosted[:0]
}

// say adds the speaker's own words.
func (c *converter) say(text string) {
	switch {
	case text == "":
	case c.apart && (c.speaker == user || c.speaker == system):
		c.messages = append(c.messages, &v1.Message{Role: c.speaker, Text: text})
	default:
		c.texts = append(c.texts, text)
	}
}

// attach adds text that the speaker passed on and did not write. It goes before the open turn,
// so it never separates calls from their results.
func (c *converter) attach(text string) {
	role := c.speaker
	if role != assistant {
		role = user
	}
	c.messages = append(c.messages, &v1.Message{Role: role, Text: text, Untrusted: true})
}

// picture adds an image, a video or a recording. It may hold anyone's words, unless the model made it.
func (c *converter) picture(placeholder string) {
	if c.speaker == assistant {
		c.say(placeholder)
	} else {
		c.attach(placeholder)
	}
}

// sound adds audio, which is speech in the turn of a user or the model.
func (c *converter) sound(placeholder string) {
	if c.speaker == user || c.speaker == assistant {
		c.say(placeholder)
	} else {
		c.attach(placeholder)
	}
}

func (c *converter) call(id, name, arguments string) {
	if c.speaker != assistant {
		c.failf("only the model's messages may hold a tool call")
	}
	c.calls = append(c.calls, &v1.ToolCallProposal{CallId: id, Tool: name, Arguments: arguments})
}

// beginRole opens the turn of a message that has one of the roles that OpenAI and Anthropic share.
func (c *converter) beginRole(name string) {
	switch name {
	case "system", "developer":
		c.begin(system)
	case "user":
		c.begin(user)
	case "assistant":
		c.begin(assistant)
	default:
		c.failf("%.40q is not a role of this format", name)
	}
}
