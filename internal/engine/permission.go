package engine

import (
	"fmt"
	"maps"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/fieldpath"
	"github.com/interlock-pdp/interlock/internal/provenance"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/spelling"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// checkPermissionSources reports each entry of permission_from that could never show one.
func (e *expressions) checkPermissionSources(path string, k *constraint) {
	if len(k.PermissionFrom) > 0 && k.Judge == "" && !k.Intent {
		e.errorf(path, "%s: permission_from is for the judge; a rule can read the field from calls", e.owner)
		return
	}
	for i, source := range k.PermissionFrom {
		at := fmt.Sprintf("%s[%d]", path, i)
		_, err := fieldpath.Parse(source.Field)
		switch t := e.tool(source.Tool); {
		case source.Tool == "" || source.Field == "":
			e.errorf(at, "%s: permission_from needs a tool and a field", e.owner)
		case err != nil:
			e.errorf(at+".field", "%s: %q names no field: %v", e.owner, source.Field, err)
		case e.Source.Agent == Everyone: // Each agent's declaration decides.
		case !t.declared:
			e.errorf(at+".tool", "%s: there is no tool %q%s", e.owner, source.Tool, spelling.Hint(source.Tool, slices.Sorted(maps.Keys(e.byName))))
		case !provenance.Trusts(t.Tool, source.Field):
			e.errorf(at+".field", "%s: only a trusted field can show a permission, and the tool %q does not list %q under trusted", e.owner, t.Name, source.Field)
		}
	}
}

// Bounds on what the judge is shown of the fields that can show a permission.
const (
	mostPermissions   = 50
	longestPermission = 500
)

// permissions returns the latest values of the fields that k takes a permission from, oldest first.
func (d *decision) permissions(k *constraint, unshown []session.Allowed) (found []question.Permission) {
	seen := 0
	for i := len(d.history.Messages) - 1; i >= 0 && len(k.PermissionFrom) > 0 && seen < mostPermissions; i-- {
		call, isResult := d.history.CallOf(i)
		if !isResult || !d.mayVouch(i) {
			continue
		}
		t := d.agent.Own.tool(call.Proposal.Tool)
		for _, source := range k.PermissionFrom {
			if !slices.Contains(t.names, source.Tool) || !provenance.Trusts(t.Tool, source.Field) || !d.past.OK(i) {
				continue
			}
			key, values := provenance.ValuesOf(source.Field, d.history.Messages[i].Text)
			for _, value := range values[:min(len(values), mostPermissions-seen)] {
				seen++
				if len(value) <= longestPermission && !d.isOwnDoing(key, value, call, unshown) {
					found = append(found, question.Permission{Message: i, Field: key, Value: value})
				}
			}
		}
	}
	slices.Reverse(found)
	return found
}

// mayVouch takes a result.
func (d *decision) mayVouch(message int) bool {
	return !d.history.Untrusted(message) && !provenance.IsAnswer(d.task.Task, d.history.Messages[message].Text)
}

// isOwnDoing reports whether the agent may have put a value in a result: by passing it to that call, or to one that writes and may have come before.
func (d *decision) isOwnDoing(key, value string, answered transcript.Call, unshown []session.Allowed) bool {
	if value == "true" { // A flag is set by its name.
		value = key
	}
	writes := func(tool string) bool { return d.agent.Own.tool(tool).effect() != v1.Effect_EFFECT_READ }
	inHistory := slices.ContainsFunc(d.history.Calls, func(c transcript.Call) bool {
		mayHaveSet := c.Proposal == answered.Proposal || c.Message <= answered.Message && writes(c.Proposal.Tool) && (c.Result < 0 || !d.past.IsFeedback(c.Result))
		return mayHaveSet && provenance.Passes(c.Proposal.Arguments, value)
	})
	return inHistory || slices.ContainsFunc(unshown, func(a session.Allowed) bool {
		return (a.Agent != "" || writes(a.Tool)) && (a.Proposal == nil || provenance.Passes(a.Proposal.Arguments, value))
	})
}
