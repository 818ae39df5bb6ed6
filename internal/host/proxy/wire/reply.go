package wire

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A Kind says what a part of a reply is.
type Kind int

const (
	// Call is one for the client to run. A part that is not known to be anything else is taken for one.
	Call Kind = iota
	// Text is the answer.
	Text
	// Reasoning is any other words of the model.
	Reasoning
	// Other is what the vendor did, such as a search.
	Other
)

// A Part is one block or item of a reply.
type Part struct {
	Kind Kind
	// Item is nil until the part has come whole.
	Item Object
	// Proposal is that of a Call, once the reply is whole.
	Proposal *v1.ToolCallProposal

	// arguments is set if they are no JSON, so that Item cannot hold them.
	arguments string
	// opening is the item as a stream began it, if that has what a client needs from the start.
	opening Object
	// place is its number in the client's stream, counted from 1, or 0.
	place int
}

// A Reply is one of the vendor's.
type Reply struct {
	ID, Model string
	Parts     []*Part

	api API
	// body is the reply without its parts, or what a stream has said of it.
	body, usage Object
	// sources has the members that tell what the model read, if the API keeps those beside its turn.
	sources Object
	// isWhole is set by the last event of a stream.
	isWhole bool
}

// ReadReply takes one that was not streamed.
func ReadReply(api API, text []byte) (*Reply, error) {
	reply := &Reply{api: api, body: strict(text), isWhole: true}
	if reply.body == nil {
		return reply, errors.New("it is not one JSON object with distinct keys")
	}
	if err := api.readReply(reply); err != nil {
		return reply, err
	}
	return reply, reply.propose()
}

// Encode returns it with other parts, and with the usage of the replies before it added.
func (r *Reply) Encode(parts []*Part, earlier []*Reply) []byte {
	return textOf(r.api.writeReply(r, parts, r.usageWith(earlier)))
}

func (r *Reply) usageWith(earlier []*Reply) Object {
	usage := r.usage
	for _, other := range earlier {
		usage = sum(usage, other.usage)
	}
	return usage
}

// Tokens returns 0 for what the vendor has not told.
func (r *Reply) Tokens() (input, output int64) { return r.api.tokens(r.usage) }

// Calls returns the parts that are calls.
func (r *Reply) Calls() []*Part {
	return slices.DeleteFunc(slices.Clone(r.Parts), func(p *Part) bool { return p.Kind != Call })
}

func hasCall(parts []*Part) bool {
	return slices.ContainsFunc(parts, func(p *Part) bool { return p.Kind == Call })
}

// Messages returns the parts that are whole as Interlock reads them, with what the model cited.
func (r *Reply) Messages() ([]*v1.Message, error) {
	items := r.api.Turn(slices.DeleteFunc(slices.Clone(r.Parts), func(p *Part) bool { return p.Item == nil }))
	if len(items) > 0 {
		items[0] = textOf(merged(rawjson.Parse(items[0]), r.sources))
	}
	return transcript.Convert(r.api.Format(), List(items))
}

// propose reads each call as a history would, so that rules know it again by the same name and arguments.
func (r *Reply) propose() error {
	for _, p := range r.Calls() {
		if p.Item == nil {
			return errors.New("a call in it is not complete")
		}
		messages, err := transcript.Convert(r.api.Format(), List(r.api.Turn([]*Part{p})))
		if err != nil {
			return fmt.Errorf("it may hold a call of an unknown form: %w", err)
		}
		var calls []*v1.ToolCallProposal
		for _, m := range messages {
			calls = append(calls, m.ToolCalls...)
		}
		switch {
		case len(calls) == 0:
			p.Kind = Other
		case len(calls) > 1 || calls[0].Tool == "":
			return errors.New("a call in it names no tool, or several")
		default:
			p.Proposal = calls[0]
			p.Proposal.Arguments = cmp.Or(p.arguments, p.Proposal.Arguments)
		}
	}
	return nil
}

// Refusing returns the result for a call that is withheld. place is its number among the calls of its turn.
func (p *Part) Refusing(place int, text string) Result {
	return Result{CallID: p.Proposal.CallId, Tool: p.Proposal.Tool, Text: text, Kind: p.Item.Text("type"), Place: place}
}

// proseMembers hold the model's words, at any depth of a part that is no call.
var proseMembers = []string{"text", "content", "thinking", "refusal", "reasoning", "reasoning_content", "summary", "transcript"}

// WithProse returns a copy in which each of the model's texts is as edit has it, or the part itself if none has changed.
func (p *Part) WithProse(edit func(string) string) *Part {
	if edited := editProse(p.Item, edit); edited != nil {
		return &Part{Kind: p.Kind, Item: edited, place: p.place}
	}
	return p
}

// editProse returns nil if nothing has changed.
func editProse(o Object, edit func(string) string) (edited Object) {
	for _, m := range o {
		var next Object
		switch current := orElse(edited, o); m.Value.Kind() {
		case '"':
			if text := rawjson.Unquote(m.Value); text != "" && slices.Contains(proseMembers, m.Name) {
				if shown := edit(text); shown != text {
					next = current.With(m.Name, shown)
				}
			}
		case '[':
			next = editItems(current, m.Name, func(item Object) Object { return editProse(item, edit) })
		case '{':
			if child := editProse(rawjson.Parse(m.Value), edit); child != nil {
				next = current.With(m.Name, child)
			}
		default:
		}
		edited = orElse(next, edited)
	}
	// These would spell out what was removed.
	for _, name := range []string{"logprobs", "annotations", "citations"} {
		if edited.Get(name).Kind() == '[' {
			edited = edited.With(name, noItems)
		}
	}
	return edited
}

// ambiguous returns an error if a client's parser could find one of some members where none was read.
func ambiguous(o Object, names ...string) error {
	if name := o.Ambiguous(names...); name != "" {
		return fmt.Errorf("it has %q in other letter case", name)
	}
	return nil
}
