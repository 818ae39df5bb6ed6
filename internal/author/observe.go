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

// A run has the calls that keep to their declarations.
type run struct {
	Run
	calls []call
}

type call struct {
	tool     *tool
	proposal *v1.ToolCallProposal
	args     map[string]any
	// turn is the index of the message that made it, and index its own among the calls of its run.
	turn, index int
}

// observe sorts the recorded calls into valid and refused.
func (d *drafter) observe(runs []Run) error {
	for _, recorded := range runs {
		d.observeRun(recorded)
	}
	switch {
	case d.Calls > 0, len(runs) == 0:
		return nil
	case len(d.Refused) > 0:
		return fmt.Errorf("no recorded call fits the declared tools; the first is to %.128q: %s", d.Refused[0].Tool, d.Refused[0].Reason)
	}
	return errors.New("the recordings hold no tool call")
}

func (d *drafter) observeRun(recorded Run) {
	r := &run{Run: recorded}
	uses := map[*tool]int{}
	index := 0
	for turn, m := range r.Messages {
		for _, proposal := range m.ToolCalls {
			t := d.byName[proposal.Tool]
			if args, reason := d.arguments(t, proposal); reason != "" {
				d.Refused = append(d.Refused, Refusal{r.ID, index, proposal.Tool, reason})
			} else {
				r.calls = append(r.calls, call{t, proposal, args, turn, index})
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
	d.Calls += len(r.calls)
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
	declaration := func(name string) *v1.Tool {
		if t := d.byName[name]; t != nil {
			return t.Tool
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
