// Package engine compiles policies and decides tool calls.
//
// Deciding is a pure function of a call, its history and its session's state: see [Call.Decide].
// What else it takes, such as a counter or the judge's ruling, it asks for as a [Need].
// Live calls, test mode, policy tests, replay and backtest all go through it.
package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/guard"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
)

// Everyone is the agent name of the policy that applies to every agent.
const Everyone = "*"

const defaultApprovalExpiry = 15 * time.Minute

// A Policy is compiled and ready to decide. It is safe for concurrent use.
type Policy struct {
	Source *v1.Policy

	tools       []*tool
	byName      map[string]*tool // aliases too
	bySafeName  map[string]*tool
	schemas     Schemas
	budgets     map[string]*v1.Budget
	env         *rules.Env
	labels      []label
	constraints []*constraint
	// ids has those of constraints and guards.
	ids map[string]bool
	// limits has the constraints of that kind.
	limits     []*limit
	needsJudge bool
	// readsHistory means that a rule parses the conversation.
	readsHistory bool
	// named lists constraints by the tools that they name, and general holds those with globs.
	named   map[string][]*constraint
	general []*constraint
	guards  []*outputGuard
	// sensitive has the part of each such guard that every live request needs.
	sensitive []sensitiveGuard
	actions   func() guard.Actions
}

// HasConstraint reports whether an ID is that of one of its constraints or guards.
func (p *Policy) HasConstraint(id string) bool { return p.ids[id] }

func (p *Policy) inTest() bool { return p.Source.Mode == v1.Mode_MODE_TEST }

func (p *Policy) allowsUndeclared() bool {
	return p.Source.UndeclaredTools == v1.UndeclaredTools_UNDECLARED_TOOLS_ALLOW
}

// governsUndeclared reports whether the policy's constraints can meet a tool that it does not declare.
func (p *Policy) governsUndeclared() bool { return p.allowsUndeclared() || p.Source.Agent == Everyone }

func (p *Policy) approvalExpiry() time.Duration {
	return cmp.Or(p.Source.ApprovalExpiry.AsDuration(), defaultApprovalExpiry)
}

// A compiler gathers every problem of a policy.
type compiler struct {
	*Policy
	problems []*v1.Problem
	locate   func(p *v1.Problem, offset int)
	// matches remembers the tools of each glob.
	matches map[string][]*tool
	// wasAccepted tells by its path a part that has been in force. A fault that leaves such a part
	// able to run is only a warning, so that what an earlier release stored still loads.
	wasAccepted func(path string) bool
}

// Schemas has compiled schemas by their text.
type Schemas map[string]*schema.Schema

// Schemas returns a copy of the set that its tools use.
func (p *Policy) Schemas() Schemas { return maps.Clone(p.schemas) }

func isNew(string) bool { return false }

// Compile checks a policy that did not come as a document. With any error among the problems,
// the result is nil. source must not be changed afterwards.
func Compile(source *v1.Policy, limits Limits) (*Policy, []*v1.Problem) {
	return CompileWith(source, limits, Schemas{})
}

// CompileWith is Compile for a caller that has compiled some of the schemas, and seen their warnings. It adds the others to the set.
func CompileWith(source *v1.Policy, limits Limits, schemas Schemas) (*Policy, []*v1.Problem) {
	return compile(&Policy{Source: source, schemas: schemas}, limits, isNew, func(*v1.Problem, int) {}, nil)
}

// CompileStored is Compile for a policy that has been in force, but for the constraint with the ID
// edited, if there is one.
func CompileStored(source *v1.Policy, limits Limits, edited string) (*Policy, []*v1.Problem) {
	i := slices.IndexFunc(source.Constraints, func(k *v1.Constraint) bool { return k.Id == edited })
	newPart := fmt.Sprintf("constraints[%d]", i)
	wasAccepted := func(path string) bool { return !strings.HasPrefix(path, newPart) }
	return compile(&Policy{Source: source, schemas: Schemas{}}, limits, wasAccepted, func(*v1.Problem, int) {}, nil)
}

// Load is Compile for a document. Its problems have positions and include the document's own.
func Load(doc *policy.Document, limits Limits) (*Policy, []*v1.Problem) {
	if doc.Policy == nil {
		return nil, doc.Problems
	}
	p, problems := compile(&Policy{Source: doc.Policy, schemas: Schemas{}}, limits, isNew, doc.Locate, slices.Clone(doc.Problems))
	policy.SortProblems(problems)
	// What the reader could not read, the compiler finds missing. The first says it better.
	return p, slices.CompactFunc(problems, func(a, b *v1.Problem) bool {
		return a.Path == b.Path && a.Line == b.Line && a.Column == b.Column && slices.Contains(doc.Problems, a) != slices.Contains(doc.Problems, b) && a.Warning == b.Warning
	})
}

func compile(p *Policy, limits Limits, wasAccepted func(string) bool, locate func(*v1.Problem, int), problems []*v1.Problem) (*Policy, []*v1.Problem) {
	c := &compiler{Policy: p, locate: locate, problems: problems, matches: map[string][]*tool{}, wasAccepted: wasAccepted}
	c.ids = map[string]bool{}
	c.actions = sync.OnceValue(c.findActions)
	if c.checkSize(limits) {
		c.checkKnown()
		c.checkAgent()
		c.compileTools()
		c.checkAccess()
		c.compileBudgets()
		c.checkOutside()
		c.compileLets()
		c.compileLabels()
		c.compileConstraints()
		c.compileOutput()
		c.checkTests()
		c.checkIgnores()
		c.checkUnseen()
	}
	if slices.ContainsFunc(c.problems, func(p *v1.Problem) bool { return !p.Warning }) {
		return nil, policy.Sift(p.Source, c.problems)
	}
	return c.Policy, policy.Sift(p.Source, c.problems)
}

// maxProblems keeps a reply about a hopeless policy small.
const maxProblems = 1000

func (c *compiler) report(path string, offset int, warning bool, message string) {
	c.add(&v1.Problem{Path: path, Message: message, Warning: warning}, offset)
}

func (c *compiler) add(p *v1.Problem, offset int) {
	if len(c.problems) >= maxProblems && (p.Warning || len(c.problems) >= 2*maxProblems) {
		return
	}
	c.locate(p, offset)
	c.problems = append(c.problems, p)
}

func (c *compiler) errorf(path, format string, args ...any) {
	c.report(path, 0, false, fmt.Sprintf(format, args...))
}

func (c *compiler) warnf(path, format string, args ...any) {
	c.report(path, 0, true, fmt.Sprintf(format, args...))
}

// checkKnown refuses what a later version wrote, which would otherwise be ignored.
func (c *compiler) checkKnown() {
	_ = protorange.Options{Stable: true}.Range(c.Source.ProtoReflect(), func(v protopath.Values) error {
		last := v.Index(-1)
		path := func() string { return strings.TrimPrefix(v.Path[1:].String(), ".") }
		if last.Step.Kind() == protopath.UnknownAccessStep {
			c.errorf(strings.TrimRight(path(), ".?"), "the policy has a field that this version of Interlock does not know")
		}
		if n, ok := last.Value.Interface().(protoreflect.EnumNumber); ok {
			// An item of a list has its field in the step before.
			if field := cmp.Or(last.Step.FieldDescriptor(), v.Index(-2).Step.FieldDescriptor()); field.Enum().Values().ByNumber(n) == nil {
				c.errorf(path(), "%d is not a value of %s", n, field.Name())
			}
		}
		return nil
	}, nil)
}

func (c *compiler) checkAgent() {
	s := c.Source
	if c.checkName("agent", "agent", s.Agent) && s.Agent != Everyone && policy.IsGlob(s.Agent) {
		c.errorf("agent", `agent %q is not a glob; name one agent, or write "*" for all`, s.Agent)
	}
	if e := s.ApprovalExpiry; e != nil && (e.CheckValid() != nil || e.AsDuration() <= 0 || e.AsDuration() > maxSpan) {
		c.errorf("approval_expiry", "approval_expiry must be more than 0 and at most ten years")
	}
	if s.Agent != Everyone {
		return
	}
	agentOnly := map[string]bool{
		"prompt": s.Prompt != "", "permissions": len(s.Permissions) > 0, "undeclared_tools": c.allowsUndeclared(), "tools": len(s.Tools) > 0,
		"roles": len(s.Roles) > 0, "scopes": len(s.Scopes) > 0, "budgets": len(s.Budgets) > 0, "approval_expiry": s.ApprovalExpiry != nil,
	}
	for _, key := range slices.Sorted(maps.Keys(agentOnly)) {
		if agentOnly[key] {
			c.errorf(key, `the "*" policy cannot have %s; put that in each agent's policy`, key)
		}
	}
}

func (c *compiler) checkIgnores() {
	for i, ignore := range c.Source.LintIgnore {
		c.checkName(fmt.Sprintf("lint_ignore[%d].check", i), "the check to ignore", ignore.Check)
	}
}

// MaxNameBytes bounds the names in a policy, which are also stored in indexed columns.
const MaxNameBytes = 256

func (c *compiler) checkName(path, what, name string) bool {
	switch {
	case strings.TrimSpace(name) == "":
		c.errorf(path, "%s is required", what)
	case len(name) > MaxNameBytes:
		c.errorf(path, "%s is longer than %d bytes", what, MaxNameBytes)
	case name != strings.TrimSpace(name) || strings.ContainsFunc(name, func(r rune) bool { return unicode.IsControl(r) || r == '\u200b' || r == '\ufeff' }):
		c.errorf(path, "%s %+q has a space at one end or an invisible character", what, name)
	default:
		return true
	}
	return false
}
