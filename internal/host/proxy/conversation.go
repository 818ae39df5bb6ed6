package proxy

import (
	"fmt"
	"math"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/host/proxy/wire"
	"github.com/interlock-pdp/interlock/internal/rawjson"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A conversation is a request's items as Interlock reads them, before anyone is told apart from the user.
type conversation struct {
	api      wire.API
	seed     string
	items    []wire.Value
	messages []*v1.Message
	turns    []turn
	// sum is a digest of the user's words and the model's turns so far.
	sum   digest.Sum
	carry transcript.Carry
}

// A turn is all that the model said in a row.
type turn struct {
	// from and to are its place among the items, and message among the messages.
	from, to, message int
	// calls counts those for the client to run.
	calls int
	// inContext names it with all that came before, and alone without. before is the sum of the conversation up to it.
	inContext, alone, before digest.Sum
	// isDistinctive means that no other conversation is likely to have it.
	isDistinctive bool
}

// keys are those by which a turn can be known, the surer first.
func (t turn) keys() []digest.Sum {
	if t.isDistinctive {
		return []digest.Sum{t.inContext, t.alone}
	}
	return []digest.Sum{t.inContext}
}

func responseKey(seed, id string) digest.Sum { return digest.Of("response", seed, id) }

func newConversation(api wire.API, seed string) *conversation {
	return &conversation{api: api, seed: seed, sum: digest.Of(seed), carry: transcript.Carry{Apart: true}}
}

// add reads items in runs, each of which is the model's or is not.
func (c *conversation) add(items []wire.Value) error {
	isModels := make([]bool, len(items))
	for i, item := range items {
		isModels[i] = c.api.IsModels(rawjson.Parse(item))
	}
	for from, to := 0, 0; from < len(items); from = to {
		for to < len(items) && isModels[to] == isModels[from] {
			to++
		}
		c.carry.Speaker = v1.Role_ROLE_UNSPECIFIED
		messages, err := c.carry.Convert(math.MaxInt, c.api.Format(), wire.List(items[from:to]))
		if err != nil {
			return fmt.Errorf("from item %d of its conversation on, %w", len(c.items), err)
		}
		c.addRun(items[from:to], withPolicyNames(c.api, messages), isModels[from])
	}
	return nil
}

func (c *conversation) addRun(items []wire.Value, messages []*v1.Message, isModels bool) {
	if isModels && len(messages) > 0 {
		t := turn{from: len(c.items), to: len(c.items) + len(items), message: len(c.messages), before: c.sum}
		t.describe(c, messages)
		c.sum, c.turns = t.inContext, append(c.turns, t)
	}
	for _, m := range messages {
		if !isModels && m.Role == v1.Role_ROLE_USER {
			c.sum = digest.Of(string(c.sum[:]), m.Text)
		}
	}
	c.items, c.messages = append(c.items, items...), append(c.messages, messages...)
}

// describe names a turn by what clients send back unchanged: its first call, or else its text without white space.
func (t *turn) describe(c *conversation, messages []*v1.Message) {
	const shortestUniqueID, shortestDistinctive = 12, 64
	calls := openCalls(messages)
	var content, id string
	switch t.calls = len(calls); {
	case t.calls == 0:
		for _, m := range messages {
			if m.Role == v1.Role_ROLE_ASSISTANT && !strings.HasPrefix(m.Text, "[sources]") {
				content += strings.Join(strings.Fields(m.Text), "")
			}
		}
	case len(calls[0].CallId) >= shortestUniqueID && c.api != wire.Gemini: // Gemini's clients make up IDs.
		id = calls[0].CallId
	case strings.TrimSpace(calls[0].Arguments) == "":
		content = calls[0].Tool + "{}"
	default:
		content = calls[0].Tool + rawjson.Canonical(wire.Value(calls[0].Arguments))
	}
	t.alone, t.isDistinctive = digest.Of("turn", c.seed, id, content), id != "" || len(content) >= shortestDistinctive
	t.inContext = digest.Of(string(t.before[:]), string(t.alone[:]))
}

// openCalls returns those that have no result among some messages.
func openCalls(messages []*v1.Message) (calls []*v1.ToolCallProposal) {
	for _, c := range transcript.NewHistory(messages).Calls {
		if c.Result < 0 {
			calls = append(calls, c.Proposal)
		}
	}
	return calls
}

// answered leaves out a turn that ends the conversation, which the model is to go on with.
func (c *conversation) answered() []turn {
	if last := len(c.turns) - 1; last >= 0 && c.turns[last].to == len(c.items) {
		return c.turns[:last]
	}
	return c.turns
}

// keys returns those of the latest turns, as many as one look-up takes.
func (c *conversation) keys() (keys []digest.Sum) {
	const mostTurns = 128
	for _, t := range c.turns[max(0, len(c.turns)-mostTurns):] {
		keys = append(keys, t.keys()...)
	}
	return keys
}

// next returns the turns that a client will have after some items of a reply, and the items before them that belong to the first.
func (c *conversation) next(reply []wire.Value) (turns []turn, start []wire.Value) {
	after := &conversation{api: c.api, seed: c.seed, sum: c.sum}
	if open := c.turns[len(c.answered()):]; len(open) > 0 {
		after.sum, start = open[0].before, c.items[open[0].from:]
	}
	if after.add(slices.Concat(start, reply)) != nil {
		return nil, nil
	}
	return after.turns, start
}

// withPolicyNames changes the messages.
func withPolicyNames(api wire.API, messages []*v1.Message) []*v1.Message {
	if api != wire.Responses {
		return messages
	}
	for _, m := range messages {
		m.Tool = wire.WithoutDefaultNamespace(m.Tool)
		for _, c := range m.ToolCalls {
			c.Tool = wire.WithoutDefaultNamespace(c.Tool)
		}
	}
	return messages
}
