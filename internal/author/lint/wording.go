package lint

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/internal/logic"
	"github.com/interlock-pdp/interlock/internal/lazy"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// anyOf matches any of the phrases, which commas separate, as whole words in any case.
func anyOf(phrases string) func() *regexp.Regexp {
	alternatives := strings.ReplaceAll(strings.Join(strings.Fields(phrases), " "), ", ", "|")
	return lazy.Regexp(`(?i)\b(` + strings.ReplaceAll(alternatives, " ", `\s+`) + `)\b`)
}

var (
	subjective = anyOf(`(un)?reasonabl[ey], (in)?appropriate(ly)?, excessive(ly)?, too (much|many|high|large|big|often|long|expensive|old), overly \w+, large, small, big, huge,
		high[- ](value|risk), low[- ](value|risk), expensive, cheap, significant(ly)?, substantial, suspicious, unusual(ly)?, risky, (un)?safe, sensible,
		(un)?acceptable, (un)?suitable, adequate, proper(ly)?, (un)?professional, fair, important, minor, major, recently, soon, promptly, frequent(ly)?,
		good (reason|customer|judge?ment)s?, (un)?necessary`)
	// definition follows a term that the author has explained.
	definition = lazy.Regexp(`(?i)^["”']?(\s+[\pL-]+){0,2}(\s*[(:]|,?\s+(means|meaning|that is|i\.e\.|such as|(over|above|under|below|of (more|less) than) [$€£]?\d))`)
	weak       = anyOf(`try (not )?to, aim to, strive to, attempt to avoid, (if|where|when|whenever) (possible|feasible|practical), as far as possible, ideally, preferably, prefer(s)? (not )?to,
		probably, perhaps, maybe, generally, usually, typically, in general, in most cases, (should |please )?avoid, (should|please) consider, best effort, do (your|its) best,
		(might|may) want to, would be (nice|good|best), be careful, use (your )?(caution|discretion)`)
	negation = lazy.Regexp(`(?i)(never|not|n['’]t|who|that|they)\s+$`)

	timeOfDay = lazy.Regexp(`(?i)\b(\d{1,2}([:.]\d\d)?\s?[ap]\.?m\b|([01]?\d|2[0-4]):[0-5]\d\b|\d{1,2} o['’]clock|\w+ in the (morning|afternoon|evening)|noon\b|midnight\b|(business|office|working|opening|trading) hours|after[- ]hours|at night|overnight)`)
	zone      = lazy.Regexp(`\b(UTC|GMT|[A-Z][a-z]+/[A-Z]\w+|[A-Z]{1,3}[SDE]T|[ECMP]T|MSK|Z|[A-Z][a-z]+ [Tt]ime)\b|(?i:time ?zone)|:\d\d ?[+-]\d\d:\d\d`)

	amount = `(?:[$€£¥]\s?|(?:USD|EUR|GBP) ?)?(\d[\d,]*(?:\.\d+)?[kKM]?|(?:a )?(?:` + strings.Join(slices.Sorted(maps.Keys(numberWords)), "|") + `)(?: hundred| thousand)?)\b`
	limit  = lazy.Regexp(`(?i)(?:\b(?:(?:more|less|fewer|greater|higher|lower|larger|longer) than|at (?:most|least)|up to|over|under|above|below|exceed(?:s|ing)?|between|` +
		`(?:max(?:imum)?|min(?:imum)?|limit|cap)(?: of| is)?|(?:limited|capped) (?:to|at))\s+|[<>]=?\s*)` + amount + `|` + amount + `(?: \w+)? or (?:more|less|fewer|longer|shorter|higher|lower)`)
	countOfCalls = lazy.Regexp(`(?i)^(\s+\w+)?\s+(times|calls|per|in (a|one|any)|an? (day|hour|week|month|session))\b`)
	money        = lazy.Regexp(`(?i)^ (dollars|euros|pounds|percent)`)
	numericType  = lazy.Regexp(`(?i)"(number|integer)"`)
)

func (l *linter) checkWording() {
	for i, k := range l.Source.Constraints {
		path := fmt.Sprintf("constraints[%d]", i)
		l.checkClock(path+".when", k.Id, k.When)
		l.checkClock(path+".require", k.Id, k.Require)
		if k.Judge == "" {
			continue
		}
		w := wording{linter: l, k: k, path: path + ".judge"}
		for _, t := range l.covered[k] {
			if !l.afford(len(t.Parameters)/8 + 1) {
				return
			}
			w.schemas = append(w.schemas, t.Parameters)
		}
		w.checkPhrases()
		w.checkLimits()
		w.checkTerms()
	}
}

// A wording is the text of one judged constraint.
type wording struct {
	*linter
	k       *v1.Constraint
	path    string
	schemas []string
}

func (w wording) say(check string, span []int, reason, fix string) {
	w.remark(check, within(w.path, w.k.Judge, span[0]), fmt.Sprintf("constraint %q: %q %s", w.k.Id, w.k.Judge[span[0]:span[1]], reason), fix)
}

func (w wording) inSchemas(text string) bool {
	return slices.ContainsFunc(w.schemas, func(schema string) bool { return w.afford(len(schema)/64) && strings.Contains(schema, text) })
}

func (w wording) checkPhrases() {
	text := w.k.Judge
	settled := map[string]bool{}
	terms := subjective().FindAllStringIndex(text, -1)
	for _, span := range terms {
		// A value that a parameter takes, such as the size "large", is no opinion.
		term := strings.ToLower(text[span[0]:span[1]])
		settled[term] = settled[term] || definition().MatchString(text[span[1]:]) || w.inSchemas(`"`+term+`"`)
	}
	for _, span := range terms {
		if term := strings.ToLower(text[span[0]:span[1]]); !settled[term] {
			settled[term] = true
			w.say(subjectiveTerm, span, "is a matter of opinion, so the judge will draw the line in a different place each time", "say what makes it so, as a number, a list or a fact that the conversation shows")
		}
	}
	for _, span := range weak().FindAllStringIndex(text, -1) {
		if !negation().MatchString(text[max(0, span[0]-12):span[0]]) {
			w.say(weakPhrasing, span, "makes the constraint optional, so a call that breaks it can still comply", `write "must", "only" or "never"`)
		}
	}
	if span := timeOfDay().FindStringIndex(text); span != nil && !zone().MatchString(text) {
		w.say(timeWithoutZone, span, "has no time zone, and the judge is told only the server's time", `name the zone, or better write a rule such as now.getHours("Europe/Lisbon") < 17`)
	}
}

// checkLimits leaves alone a number that `when` already tests, and one that no argument could hold.
func (w wording) checkLimits() {
	text := w.k.Judge
	tested := numbersIn(w.k.When)
	numeric := slices.ContainsFunc(w.schemas, func(schema string) bool { return schema == "" || numericType().MatchString(schema) })
	for _, span := range limit().FindAllStringIndex(text, -1) {
		phrase := text[span[0]:span[1]]
		isClock := timeOfDay().MatchString(text[span[0]:min(span[1]+6, len(text))])
		isCount := countOfCalls().MatchString(text[span[1]:]) || strings.HasSuffix(phrase, "once") || strings.HasSuffix(phrase, "twice")
		if !isClock && !numbersIn(phrase).meets(tested) && (isCount || numeric && (number().MatchString(phrase) || money().MatchString(text[span[1]:]))) {
			w.say(numericLimit, span, "is a limit that code checks exactly, and a model does not", "move it to `require`, `when` or `limit`; `interlock compile` drafts that")
			return
		}
	}
}

// checkTerms needs every covered tool to be declared, since any term might be in the others.
func (w wording) checkTerms() {
	covered := w.covered[w.k]
	text := w.k.Judge
	if len(covered) == 0 || slices.ContainsFunc(covered, func(t *tool) bool { return t.path == "" }) {
		return
	}
	for _, span := range identifier().FindAllStringIndex(text, -1) {
		name := strings.TrimPrefix(strings.Trim(text[span[0]:span[1]], "`"), "args.")
		// A short first word, as in iPhone or eBay, makes a brand.
		if brand := len(name) > 1 && name[1] <= 'Z' && !strings.Contains(name, "_"); brand || w.inSchemas(name) || !w.afford(8*len(w.tools)) {
			continue
		}
		var known []string
		for _, t := range w.tools {
			known = append(append(append(known, t.Name), t.Aliases...), t.Trusted...)
		}
		if slices.Contains(known, name) || slices.ContainsFunc(w.tools, func(t *tool) bool { return strings.Contains(t.Description, name) }) {
			continue
		}
		fix := "use the name that the tool gives it, or explain it in the tool's description"
		if meant := spelling.Nearest(name, append(celName().FindAllString(covered[0].Parameters, -1), known...)); meant != "" {
			fix = fmt.Sprintf("write %q", meant)
		}
		w.say(unknownTerm, span, "is not a tool, or a parameter of a tool that the constraint covers", fix)
		return
	}
	w.checkTopic(covered)
}

// commonplace ideas can be said of any tool.
var commonplace = ideasOf(`approve grant share contact`)

// checkTopic finds a constraint that speaks of actions, and has no word in common with its tools.
func (w wording) checkTopic(covered []*tool) {
	said := ideasOf(w.k.Judge)
	if !isEnglish(w.k.Judge) || !w.afford(len(said)*len(covered)) || slices.ContainsFunc(covered, func(t *tool) bool { return said.meets(t.terms) || t.shell }) {
		return
	}
	for _, span := range wordPattern().FindAllStringIndex(w.k.Judge, -1) {
		if meaning := idea(strings.ToLower(w.k.Judge[span[0]:span[1]])); isVerb(meaning) && !commonplace[meaning] {
			w.say(unknownTerm, span, "matches nothing in the tools that the constraint covers, so the judge may find that it never applies", "check `tools`, or use the words of the tool's description")
			return
		}
	}
}

var clockMethods = setOf("getHours", "getDayOfWeek")

// checkClock finds a rule that reads the hour in UTC without saying so.
func (l *linter) checkClock(path, id, source string) {
	if !strings.Contains(source, "now.get") {
		return
	}
	if tree := logic.Parse(source); tree != nil {
		ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(n ast.Expr) {
			if call := n.AsCall(); clockMethods[call.FunctionName()] && len(call.Args()) == 0 && call.Target().AsIdent() == "now" {
				place, _ := tree.SourceInfo().GetOffsetRange(call.Target().ID())
				l.remark(timeWithoutZone, at{path: path, offset: int(place.Start)}, fmt.Sprintf("constraint %q: %s() with no zone reads UTC", id, call.FunctionName()),
					fmt.Sprintf(`name the zone, as in %s("Europe/Lisbon") or "UTC"`, call.FunctionName()))
			}
		}))
	}
}
