package author

import (
	"context"
	"errors"
	"fmt"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A tool is a declaration, and what the runs did with it.
type tool struct {
	*v1.Tool
	schema *schema.Schema
	// verb is the word of its name from which its effect is guessed, if there is one.
	verb string
	// args holds those of each call.
	args      []any
	arguments []argument
	// runs is how many used it, and peak the most calls in one.
	runs, peak int
	// supplied counts, by trusted field, the values that later calls took from it.
	supplied    map[string]int
	constraints []*constraint
}

// A run has the calls that keep to their declarations.
type run struct {
	Run
	calls []call
}

type call struct {
	tool     *tool
	proposal *v1.ToolCallProposal
	args     map[string]any
	// turn is the index of the message that made it.
	turn int
}

// observe sorts calls into valid and refused, and tools into used and unused.
func (d *drafter) observe(runs []Run) error {
	declared := &v1.Policy{Agent: d.Agent}
	byName := map[string]*tool{}
	for _, source := range d.Tools {
		t := &tool{Tool: &v1.Tool{Name: source.Name, Description: source.Description, Parameters: source.Parameters}}
		t.Effect, t.verb = guessEffect(t.Name)
		if t.Parameters != "" {
			t.schema, _, _ = schema.Compile(t.Parameters) // The engine reports any fault below.
		}
		declared.Tools = append(declared.Tools, t.Tool)
		byName[t.Name] = t
	}
	if _, err := d.compile(declared); err != nil {
		return err
	}
	for _, recorded := range runs {
		d.observeRun(recorded, byName)
	}
	for _, source := range d.Tools {
		if t := byName[source.Name]; t.runs > 0 {
			t.arguments = argumentsOf(t)
			d.tools = append(d.tools, t)
		} else {
			d.unused = append(d.unused, t.Name)
		}
	}
	switch {
	case d.calls > 0:
		return nil
	case len(d.refused) > 0:
		return fmt.Errorf("no recorded call fits the declared tools; the first is to %.128q: %s", d.refused[0].Tool, d.refused[0].Reason)
	}
	return errors.New("the recordings hold no tool call")
}

func (d *drafter) observeRun(recorded Run, byName map[string]*tool) {
	r := &run{Run: recorded}
	uses := map[*tool]int{}
	index := 0
	for turn, m := range r.Messages {
		for _, proposal := range m.ToolCalls {
			t := byName[proposal.Tool]
			if args, reason := d.arguments(t, proposal); reason != "" {
				d.refused = append(d.refused, Refusal{r.ID, index, proposal.Tool, reason})
			} else {
				r.calls = append(r.calls, call{t, proposal, args, turn})
				t.args = append(t.args, args)
				uses[t]++
			}
			index++
		}
	}
	for t, n := range uses {
		t.runs++
		t.peak = max(t.peak, n)
	}
	d.runs = append(d.runs, r)
	d.calls += len(r.calls)
}

// arguments returns a call's arguments, or why it is not valid. t may be nil.
func (d *drafter) arguments(t *tool, proposal *v1.ToolCallProposal) (args map[string]any, reason string) {
	if t == nil {
		return nil, "The tool is not declared."
	}
	args, fault := schema.ParseArguments(proposal.Arguments, d.Limits.ArgumentBytes, d.Limits.ArgumentDepth)
	if fault != nil {
		return nil, fault.Message
	}
	if faults := t.schema.Validate(t.schema.WithDefaults(args)); len(faults) > 0 {
		return nil, faults[0].Message
	}
	return args, ""
}

// eachCall visits every valid call with the history before its turn, as rules would see it under
// the trusted fields chosen so far.
func (d *drafter) eachCall(ctx context.Context, visit func(r *run, c call, facts *rules.Facts)) error {
	byName := map[string]*v1.Tool{}
	for _, t := range d.tools {
		byName[t.Name] = t.Tool
	}
	declaration := func(name string) *v1.Tool {
		if t := byName[name]; t != nil {
			return t
		}
		return &v1.Tool{Name: name}
	}
	for _, r := range d.runs {
		history := transcript.NewHistory(nil)
		past := rules.NewPast(history, declaration, nil)
		for _, c := range r.calls {
			if err := ctx.Err(); err != nil {
				return err
			}
			history.Append(r.Messages[len(history.Messages):c.turn]...)
			visit(r, c, &rules.Facts{Tool: c.tool.Name, Effect: c.tool.Effect, Args: c.args, Past: past})
		}
	}
	return nil
}
