// Package compile drafts rules and limits from a constraint in plain language, for a person to
// review. A model proposes, and code checks: each word of the text ends up in a rule that loads, or
// stays with the judge.
package compile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/judge"
)

// A Job is one constraint to compile.
type Job struct {
	// Policy declares the tools. Its constraint with the ID of Source, if any, is the one to replace.
	Policy *engine.Policy
	// Source has the text in Judge. Every drafted constraint inherits its tools, guard, outcome and mode.
	Source *v1.Constraint
	Limits engine.Limits
	// Attempts is the most requests to the model, and at least 1.
	Attempts int
	// Rejected hears what was wrong with each answer, if anything.
	Rejected func(attempt int, faults []string)
}

// A Draft is the constraints and tests to put in the policy.
type Draft struct {
	YAML []byte
	// These count constraints and tests.
	Rules, Judged, Tests int
	Attempts             int
}

// Compile fails only if the job is wrong or the model never gives an answer that can be read.
func Compile(ctx context.Context, model judge.Worker, job Job) (Draft, error) {
	c, err := newCompiler(job)
	if err != nil {
		return Draft{}, err
	}
	var best *plan
	input := c.firstInput()
	attempts := 0
	for attempts < job.Attempts {
		attempts++
		var a answer
		var faults []string
		reply, err := model.Do(ctx, judge.Task{Instructions: instructions, Input: input, Schema: answerSchema}, &a)
		switch {
		case err == nil:
			p := c.check(ctx, a)
			faults = p.faults
			if best == nil || len(faults) == 0 || p.compiledWords() >= best.compiledWords() {
				best = p
			}
		case best == nil && (reply.Text == "" || attempts == job.Attempts):
			return Draft{}, fmt.Errorf("the judge gave no draft: %w", err)
		default:
			faults = []string{err.Error()}
		}
		if len(faults) == 0 {
			break
		}
		job.Rejected(attempts, faults)
		input.EarlierAnswer = fmt.Sprintf("%.4000s", reply.Text)
		input.Faults = faults
	}
	if err := ctx.Err(); err != nil {
		return Draft{}, err
	}
	draft, err := best.withRemainder().write(ctx)
	draft.Attempts = attempts
	return draft, err
}

type compiler struct {
	Job
	// base is the policy without Source and without tests, enforced.
	base *v1.Policy
	// tools are the declared ones that Source covers.
	tools []*v1.Tool
	now   time.Time
}

func newCompiler(job Job) (*compiler, error) {
	c := &compiler{Job: job, base: proto.CloneOf(job.Policy.Source), now: time.Now().UTC().Truncate(time.Second)}
	c.base.Tests = nil
	c.base.LintIgnore = nil
	c.base.Mode = v1.Mode_MODE_UNSPECIFIED
	c.base.Constraints = slices.DeleteFunc(c.base.Constraints, func(k *v1.Constraint) bool { return k.Id == job.Source.Id })
	alone, problems := c.load(nil, job.Source)
	if alone == nil {
		return nil, errors.New(problems[0])
	}
	c.tools = covered(alone)
	if len(c.tools) == 0 {
		return nil, errors.New("the constraint covers no declared tool, so there are no parameters to write rules about")
	}
	return c, nil
}

// load compiles the base policy with other constraints. It returns the errors, and the warnings about those after kept.
func (c *compiler) load(kept []*v1.Constraint, added ...*v1.Constraint) (*engine.Policy, []string) {
	source := proto.CloneOf(c.base)
	source.Constraints = slices.Concat(kept, added)
	p, problems := engine.Compile(source, c.Limits)
	var messages []string
	for _, problem := range problems {
		if !problem.Warning || p != nil && isAbout(problem, added) && problem.Check == policy.CheckLoad {
			messages = append(messages, problem.Message)
		}
	}
	return p, messages
}

func isAbout(p *v1.Problem, constraints []*v1.Constraint) bool {
	return strings.HasPrefix(p.Path, "constraints[") && slices.ContainsFunc(constraints, func(k *v1.Constraint) bool { return k.Id == p.Subject })
}

// covered returns the declared tools that any of p's constraints covers.
func covered(p *engine.Policy) []*v1.Tool {
	return slices.DeleteFunc(slices.Clone(p.Source.Tools), func(t *v1.Tool) bool { return len(p.Covering(t.Name, nil)) == 0 })
}
