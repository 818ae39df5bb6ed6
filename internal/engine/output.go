package engine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/guard"
	"github.com/interlock-pdp/interlock/internal/guard/personal"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
)

const (
	flag     = v1.Action_ACTION_FLAG
	remove   = v1.Action_ACTION_REMOVE
	withhold = v1.Action_ACTION_DENY
)

// supportedClaims is the judge's question for `citations: {judge: true}`.
const supportedClaims = "Every statement of fact in the text must stand in, or follow from, a tool result, a retrieved record or what the " +
	"user said, and each source that it cites must say what it is cited for. Greetings, offers and questions need no source."

// An outputGuard is one guard on answers. Its constraint has its ID, message and mode, and any question for the judge.
type outputGuard struct {
	*constraint
	action v1.Action
	unless *rules.Expr
	// require is a condition on the whole answer.
	require *rules.Expr
	// find is nil for a condition on the whole answer.
	find func(a *ProposedAnswer) []sighting
	// data is set if it also runs on results.
	data guard.Finder
	// isLocal means that what it finds is short, and is told by the words around it.
	isLocal bool
}

// A sighting is what a guard found of one kind.
type sighting struct {
	code v1.Code
	hits []guard.Hit
}

// guardSource has the fields that every guard has.
type guardSource interface {
	GetId() string
	GetAction() v1.Action
	GetUnless() string
	GetMessage() string
	GetMode() v1.Mode
}

func (c *compiler) compileOutput() {
	o := c.Source.Output
	if o == nil {
		return
	}
	if len(o.Redact) > 0 {
		c.compileData("output.redact", c.addGuard("output.redact", "redact", 0, &v1.DataGuard{}, remove), &v1.DataGuard{Kinds: o.Redact})
	}
	for i, source := range o.Detect {
		path := fmt.Sprintf("output.detect[%d]", i)
		c.compileData(path, c.addGuard(path, "detect", i, source, remove), source)
	}
	c.resolve("output.results", "output.results", o.Results)
	if len(o.Results) > 0 && len(c.guards) == 0 {
		c.errorf("output.results", "output.results needs output.redact or output.detect, which say what to take out")
	}
	for i, source := range o.Sensitive {
		path := fmt.Sprintf("output.sensitive[%d]", i)
		c.compileSensitive(path, c.addGuard(path, "sensitive", i, source, remove), source)
	}
	if source := o.Citations; source != nil {
		c.compileCitations("output.citations", c.addGuard("output.citations", "citations", 0, source, flag), source)
	}
	if source := o.FalseSuccess; source != nil {
		c.compileSuccess("output.false_success", c.addGuard("output.false_success", "false_success", 0, source, flag), source)
	}
	for i, source := range o.Words {
		path := fmt.Sprintf("output.words[%d]", i)
		g := c.addGuard(path, "words", i, source, remove)
		c.checkPhrases(path+".words", g, source.Words)
		g.find = inText(v1.Code_CODE_LISTED_WORD, guard.Words(source.Words))
		g.isLocal = true
	}
	for i, source := range o.Constraints {
		path := fmt.Sprintf("output.constraints[%d]", i)
		c.compileCondition(path, c.addGuard(path, "", 0, source, withhold), source)
	}
}

// guardID takes the guard's key and its place under that key, which give its default ID.
func guardID(source guardSource, key string, index int) string {
	if index > 0 {
		key = fmt.Sprintf("%s-%d", key, index+1)
	}
	return cmp.Or(source.GetId(), key)
}

func (c *compiler) addGuard(path, key string, index int, source guardSource, byDefault v1.Action) *outputGuard {
	k := &v1.Constraint{Id: guardID(source, key, index), Message: source.GetMessage(), Mode: source.GetMode()}
	g := &outputGuard{constraint: &constraint{Constraint: k, policy: c.Policy}, action: cmp.Or(source.GetAction(), byDefault)}
	if c.checkName(path+".id", "a guard's id", k.Id) && c.ids[k.Id] {
		c.errorf(path+".id", "there is already a constraint or a guard %q", k.Id)
	}
	c.ids[k.Id] = true
	g.unless = c.answerRule(path+".unless", g, source.GetUnless())
	c.guards = append(c.guards, g)
	return g
}

func (g *outputGuard) isJudged() bool { return g.Judge != "" }

func (g *outputGuard) owner() string { return fmt.Sprintf("guard %q", g.Id) }

func (c *compiler) answerRule(path string, g *outputGuard, source string) *rules.Expr {
	e := expressions{compiler: c, owner: g.owner()}
	x := e.add(path, source, rules.Use{Want: schema.Bool})
	e.checkFor([]rules.Tool{{IsAnswer: true}})
	return x
}

func inText(code v1.Code, find guard.Finder) func(*ProposedAnswer) []sighting {
	return func(a *ProposedAnswer) []sighting { return []sighting{{code, find.In(a.Text, "")}} }
}

func (c *compiler) compileData(path string, g *outputGuard, source *v1.DataGuard) {
	switch hasPattern := source.Pattern != ""; {
	case hasPattern == (len(source.Kinds) > 0):
		c.errorf(path, "%s needs exactly one of kinds and pattern", g.owner())
	case slices.Contains(source.Kinds, v1.DataKind_DATA_KIND_UNSPECIFIED):
		c.errorf(path, "%s names a kind of data that is unspecified", g.owner())
	case hasPattern:
		g.data = guard.Pattern(g.Id, c.compilePattern(path, g, source.Pattern))
	default:
		g.data, g.isLocal = guard.Personal(personal.KindsOf(source.Kinds...)), true
	}
	g.find = inText(v1.Code_CODE_PERSONAL_DATA, g.data)
}

func (c *compiler) compilePattern(path string, g *outputGuard, source string) *regexp.Regexp {
	pattern, err := regexp.Compile(source)
	if err != nil {
		c.errorf(path+".pattern", "%s: the pattern is not RE2, which has no look-around and no back-references: %s", g.owner(), strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	} else if pattern.MatchString("") {
		c.errorf(path+".pattern", "%s: the pattern matches empty text", g.owner())
	}
	return pattern
}

func (c *compiler) compileSensitive(path string, g *outputGuard, source *v1.SensitiveGuard) {
	c.resolve(path+".tools", g.owner(), source.Tools)
	if len(source.Fields) == 0 {
		c.errorf(path+".fields", "%s needs fields", g.owner())
	}
	for i, field := range source.Fields {
		if at := fmt.Sprintf("%s.fields[%d]", path, i); c.checkName(at, "a field's name", field) && looksLikePath(field) {
			c.errorf(at, "%s: fields takes a field's own name, found at any depth, and not a path or a glob such as %q", g.owner(), field)
		}
	}
	sensitive := sensitiveGuard{tools: source.Tools, fields: guard.NewFields(source.Fields)}
	c.sensitive = append(c.sensitive, sensitive)
	g.find = func(a *ProposedAnswer) []sighting { return inText(v1.Code_CODE_SENSITIVE_VALUE, sensitive.find(a))(a) }
}

func (c *compiler) compileCitations(path string, g *outputGuard, source *v1.CitationGuard) {
	citations := guard.Citations{Required: source.Required}
	if source.Pattern != "" {
		citations.Pattern = c.compilePattern(path, g, source.Pattern)
	}
	if source.Judge {
		g.Judge = supportedClaims
	}
	g.find = func(a *ProposedAnswer) []sighting {
		unknown, unsupported := citations.Check(a.Text, a.evidence())
		return []sighting{{v1.Code_CODE_UNKNOWN_SOURCE, unknown}, {v1.Code_CODE_UNSUPPORTED_CLAIM, unsupported}}
	}
}

func (c *compiler) compileSuccess(path string, g *outputGuard, source *v1.SuccessGuard) {
	for i, claim := range source.Claims {
		at := fmt.Sprintf("%s.claims[%d]", path, i)
		c.resolve(at+".tools", g.owner(), claim.Tools)
		if len(claim.Tools) == 0 {
			c.errorf(at+".tools", "%s: a claim needs tools", g.owner())
		}
		c.checkPhrases(at+".phrases", g, claim.Phrases)
	}
	success := guard.NewSuccess(source.Claims)
	g.find = func(a *ProposedAnswer) []sighting {
		own := a.agent.Own
		covers := func(patterns []string, name string) bool { return own.tool(name).matches(patterns) }
		return []sighting{{v1.Code_CODE_FALSE_SUCCESS, success.Check(a.Text, a.evidence(), own.actions(), covers)}}
	}
}

func (c *compiler) checkPhrases(path string, g *outputGuard, phrases []string) {
	if len(phrases) == 0 {
		c.errorf(path, "%s needs a word or a phrase", g.owner())
	}
	for i, phrase := range phrases {
		if at := fmt.Sprintf("%s[%d]", path, i); !guard.HasWords(phrase) {
			c.errorf(at, "%s: %q has no letter, digit or symbol, so it would never match", g.owner(), phrase)
		} else if strings.ContainsAny(phrase, "*?$#+@") {
			c.warnf(at, "%s: only the letters and digits of %q count, as whole words; use a pattern under output.detect to match more", g.owner(), phrase)
		}
	}
}

func (c *compiler) compileCondition(path string, g *outputGuard, source *v1.AnswerConstraint) {
	g.Judge, g.require = strings.TrimSpace(source.Judge), c.answerRule(path+".require", g, source.Require)
	if (source.Require == "") == (g.Judge == "") {
		c.errorf(path, "%s needs exactly one of require and judge", g.owner())
	}
	if g.action == remove {
		c.errorf(path+".action", "%s is about the whole answer, so it can flag or deny but not remove", g.owner())
	}
}

// GuardIDs returns the IDs of the policy's output guards.
func (p *Policy) GuardIDs() (ids []string) {
	for _, g := range p.guards {
		ids = append(ids, g.Id)
	}
	return ids
}

func (a Agent) guards() (all []*outputGuard) {
	for _, p := range a.Policies() {
		all = append(all, p.guards...)
	}
	return all
}

// MayStream reports whether no guard can change or withhold an answer. A rule that cannot run withholds
// it, so a guard with one counts even if it only flags.
func (a Agent) MayStream() bool {
	return !slices.ContainsFunc(a.guards(), func(g *outputGuard) bool {
		return !g.inTest() && (g.action != flag || g.unless != nil || g.require != nil)
	})
}

// Guarding says when the agent's text must be checked.
func (a Agent) Guarding() v1.Guarding {
	needsWhole := func(g *outputGuard) bool { return !g.isLocal || g.unless != nil || g.action == withhold }
	switch guards := a.guards(); {
	case len(guards) == 0:
		return v1.Guarding_GUARDING_NONE
	case a.MayStream():
		return v1.Guarding_GUARDING_AFTER
	case slices.ContainsFunc(guards, needsWhole):
		return v1.Guarding_GUARDING_WHOLE
	}
	return v1.Guarding_GUARDING_BY_SENTENCE
}

// A Pattern is an author's own kind of data to redact.
type Pattern struct{ ID, Source string }

// Patterns returns those of a policy, which need not load and may be nil.
func Patterns(p *v1.Policy) (patterns []Pattern) {
	for i, g := range p.GetOutput().GetDetect() {
		if g.Pattern != "" {
			patterns = append(patterns, Pattern{guardID(g, "detect", i), g.Pattern})
		}
	}
	return patterns
}

// checksResults reports whether either policy asks that a tool's results be redacted.
func (a Agent) checksResults(t *tool) bool {
	return a.Own != nil && t.matches(a.Own.Source.Output.GetResults()) || a.Shared != nil && t.matches(a.Shared.Source.Output.GetResults())
}
