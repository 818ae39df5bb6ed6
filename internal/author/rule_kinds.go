package author

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/schema"
)

var ruleKinds = map[v1.RuleKind]func(*ruleWriter) error{
	v1.RuleKind_RULE_KIND_CAP:     (*ruleWriter).writeCap,
	v1.RuleKind_RULE_KIND_VALUES:  (*ruleWriter).writeValues,
	v1.RuleKind_RULE_KIND_ONCE:    (*ruleWriter).writeOnce,
	v1.RuleKind_RULE_KIND_TOTAL:   (*ruleWriter).writeTotal,
	v1.RuleKind_RULE_KIND_AFTER:   (*ruleWriter).writeAfter,
	v1.RuleKind_RULE_KIND_TRUSTED: (*ruleWriter).writeTrusted,
	v1.RuleKind_RULE_KIND_ASK:     (*ruleWriter).writeAsk,
	v1.RuleKind_RULE_KIND_JUDGE:   (*ruleWriter).writeJudge,
}

const eachPrincipal = "principal.id"

func (w *ruleWriter) parameterAt(t *tool, path string) (parameter, error) {
	all := t.parameters()
	i := slices.IndexFunc(all, func(p parameter) bool { return p.path() == path })
	switch {
	case path == "":
		return parameter{}, errors.New("choose an argument")
	case i < 0:
		return parameter{}, fmt.Errorf("the tool %q has no argument %.128q", t.Name, path)
	case w.target.Source.Agent == engine.Everyone:
		return all[i].ofAnyAgent(), nil
	}
	return all[i], nil
}

// singleAt is parameterAt for a text or a number.
func (w *ruleWriter) singleAt(t *tool, path string) (parameter, error) {
	p, err := w.parameterAt(t, path)
	if err == nil && (p.isList() || p.kinds()&(schema.String|schema.Number) == 0) {
		err = fmt.Errorf("this rule needs one text or number, which %s is not", p.name())
	}
	return p, err
}

var plainNumber = regexp.MustCompile(`^-?[0-9]{1,18}(\.[0-9]{1,18})?$`)

func errNotANumber(text string) error {
	return fmt.Errorf("%.40q is not a number in plain digits, such as 1500 or 0.25", text)
}

func (p parameter) errIsObject() error {
	return fmt.Errorf("%s is an object, so choose one of its fields", p.name())
}

func readNumber(text string) (*apd.Decimal, error) {
	text = strings.TrimSpace(text)
	if !plainNumber.MatchString(text) {
		return nil, errNotANumber(text)
	}
	n, _, err := apd.NewFromString(text)
	return n, err
}

// number is CEL for the value as a number. Money often comes as text.
func (p parameter) number() string {
	if p.kinds() == schema.Number {
		return p.value()
	}
	return "double(" + p.value() + ")"
}

// key is CEL for what tells one value's count from another's. A tool may well take "o-1 " for "O-1".
func (p parameter) key() string {
	switch {
	case p.kinds()&schema.String == 0 || p.shape.Values != nil:
		return p.value()
	case p.kinds() == schema.String:
		return p.value() + ".trim().lowerAscii()"
	}
	return "string(" + p.value() + ").trim().lowerAscii()"
}

func (p parameter) orMissing() string {
	if p.mayLackValue() {
		return ", or is not given"
	}
	return ""
}

// neededBy ends the sentence of a limit, which denies a call that it cannot count.
func neededBy(parameters ...parameter) (ending string) {
	for _, p := range parameters {
		if p.mayLackValue() {
			ending += ". One that gives no " + p.name() + " is denied"
		}
	}
	return ending
}

func (w *ruleWriter) period() string {
	switch window := w.Window.AsDuration(); window {
	case 0:
		return "in the same session"
	case policy.Forever:
		return "at any time, in any session"
	default:
		return "in the last " + strings.TrimPrefix(phrase.Span(window), "1 ") + ", in any session"
	}
}

func (w *ruleWriter) writeCap() error {
	p, err := w.singleAt(w.tool, w.Argument)
	if err != nil {
		return err
	}
	most, err := readNumber(w.Amount)
	if err != nil {
		return err
	}
	w.name(p.name(), "cap")
	w.constraint.Require = p.meets(p.number() + " <= " + most.Text('f'))
	w.constraint.Message = fmt.Sprintf("The %s must be at most %s.", p.name(), most.Text('f'))
	if w.asks() {
		w.constraint.Message = fmt.Sprintf("A person must approve any %s above %s.", p.name(), most.Text('f'))
	}
	w.condition = fmt.Sprintf(" if its %s is more than %s%s", p.name(), most.Text('f'), p.orMissing())
	for _, n := range w.amountsNear(p, most) {
		if n.Cmp(most) > 0 {
			w.stopped = append(w.stopped, w.testOf(w.with(p, p.amount(n))))
		} else {
			w.passed = append(w.passed, w.testOf(w.with(p, p.amount(n))))
		}
	}
	return nil
}

func (w *ruleWriter) writeAsk() error {
	w.constraint.Otherwise = v1.Otherwise_OTHERWISE_ASK
	if w.Argument != "" {
		return w.writeCap()
	}
	w.name("needs approval")
	w.constraint.Require, w.constraint.Message = "false", fmt.Sprintf("A person must approve each call to %s.", w.tool.Name)
	w.condition, w.stopped = ", every time", one(w.testOf(w.example))
	return nil
}

func (w *ruleWriter) writeValues() error {
	p, err := w.parameterAt(w.tool, w.Argument)
	if err != nil {
		return err
	}
	values, items, err := p.readValues(w.Values)
	if err != nil {
		return err
	}
	w.name(p.name(), "values")
	list, named := "["+strings.Join(items, ", ")+"]", strings.Join(items, " or ")
	w.constraint.Message = fmt.Sprintf("The %s must be %s.", p.name(), named)
	w.constraint.Require = p.meets(p.value() + " in " + list)
	w.condition = fmt.Sprintf(" if its %s is anything but %s%s", p.name(), named, p.orMissing())
	if p.isList() {
		w.constraint.Require, w.condition = p.allIn(list), fmt.Sprintf(" if its %s holds anything but %s", p.name(), named)
		if p.mayDefault {
			w.condition += p.orMissing()
		}
	}
	other := p.other(values)
	for _, held := range [][]any{values[:1], values, {values[0], values[0]}} { // A list may need several items.
		w.passed = append(w.passed, w.testOf(w.with(p, p.holding(held))))
		w.stopped = append(w.stopped, w.testOf(w.with(p, p.holding(append([]any{other}, held[1:]...)))))
	}
	return nil
}

// allIn is CEL for whether each of its items is in a list. If it is left out it has none, unless the tool may then use some.
func (p parameter) allIn(list string) string {
	items := p.value()
	if p.shape.Kind != schema.List {
		items = "[" + items + "].flatten()"
	}
	condition := items + ".all(v, v in " + list + ")"
	if p.optional && !p.mayDefault {
		return "!(" + p.given() + ") || " + condition
	}
	return p.meets(condition)
}

// readValues returns what an author typed as values of the parameter's type, and as CEL.
func (p parameter) readValues(typed []string) (values []any, items []string, _ error) {
	for _, text := range typed {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		if enum := p.enum(); enum != nil && !slices.Contains(enum, text) {
			return nil, nil, fmt.Errorf("%s is never %.80q: its schema allows %.300s", p.name(), text, strings.Join(enum, ", "))
		}
		meant, err := p.readValue(text)
		if err != nil {
			return nil, nil, err
		}
		for _, value := range meant {
			values, items = append(values, value), append(items, scalarLiteral(value))
		}
	}
	if values == nil {
		return nil, nil, errors.New("give at least one value")
	}
	return values, items, nil
}

// readValue returns each value of the parameter's types that a text may mean.
func (p parameter) readValue(text string) (meant []any, err error) {
	kinds := p.kinds()
	n, notNumber := readNumber(text)
	if kinds&schema.Number != 0 && notNumber == nil && n.Text('f') == text { // "007" is only a text.
		meant = append(meant, json.Number(n.Text('f')))
	}
	if kinds&schema.Bool != 0 && (text == "true" || text == "false") {
		meant = append(meant, text == "true")
	}
	if kinds&schema.String != 0 {
		meant = append(meant, text)
	}
	switch {
	case meant != nil:
		return meant, nil
	case kinds&schema.Number != 0:
		return nil, errNotANumber(text)
	case kinds&schema.Bool != 0:
		return nil, fmt.Errorf("%s is true or false, and never %.80q", p.name(), text)
	}
	return nil, p.errIsObject()
}

func (w *ruleWriter) writeOnce() error {
	p, err := w.singleAt(w.tool, w.Argument)
	if err != nil {
		return err
	}
	if w.Window.AsDuration() == 0 {
		return errors.New("choose a period, or a new session could use the value again")
	}
	w.name("once per", p.name())
	w.constraint.Limit = &v1.Limit{Max: "1", Per: p.key(), Window: w.Window}
	w.constraint.Message = fmt.Sprintf("There has already been a call to %s for this %s.", w.tool.Name, p.name())
	w.condition = fmt.Sprintf(" if one with the same %s was allowed %s%s", p.name(), w.period(), neededBy(p))
	args := w.having(p)
	w.stopped, w.passed = one(w.testOf(args, &v1.TestTurn{Tool: w.tool.Name, Args: args})), one(w.testOf(args))
	return nil
}

func (w *ruleWriter) writeTotal() error {
	most, err := readNumber(w.Amount)
	if err != nil {
		return err
	}
	limit := &v1.Limit{Max: most.Text('f')}
	if w.Window.AsDuration() != 0 {
		limit.Window = w.Window
	}
	var read []parameter
	scope := w.period()
	switch w.Per {
	case "":
	case eachPrincipal:
		limit.Per, scope = eachPrincipal, "for the same person "+scope
	default:
		per, err := w.singleAt(w.tool, w.Per)
		if err != nil {
			return err
		}
		limit.Per, scope, read = per.key(), "with the same "+per.name()+" "+scope, append(read, per)
		w.example = w.having(per)
	}
	w.constraint.Limit = limit
	if w.Argument == "" {
		w.name("count")
		w.constraint.Message = fmt.Sprintf("Calls to %s are limited.", w.tool.Name)
		w.condition = fmt.Sprintf(" if it would make more than %s %s%s", limit.Max+" allowed calls", scope, neededBy(read...))
		w.testTotal(w.example, apd.New(1, 0), most)
		return nil
	}
	p, err := w.singleAt(w.tool, w.Argument)
	if err != nil {
		return err
	}
	w.name(p.name(), "total")
	limit.Sum, w.constraint.Message = p.number(), fmt.Sprintf("The total %s is limited.", p.name())
	w.condition = fmt.Sprintf(" if its %s, added to that of the calls allowed %s, is more than %s%s", p.name(), scope, limit.Max, neededBy(append(read, p)...))
	for _, each := range w.amountsNear(p, most) {
		if each.Cmp(most) <= 0 {
			w.testTotal(w.with(p, p.amount(each)), each, most)
		}
	}
	return nil
}

func (w *ruleWriter) writeAfter() error {
	earlier, err := w.toolNamed(w.EarlierTool)
	if err != nil {
		return err
	}
	if earlier.Name == w.tool.Name {
		return errors.New("choose another tool, or no first call could be made")
	}
	w.name("after", earlier.Name)
	match, same := "c.tool == "+literal(earlier.Name)+" && c.ok", ""
	args, earlierArgs := w.example, earlier.sampleCall(nil, users)
	var shared *parameter
	if w.Argument != "" {
		p, err := w.singleAt(w.tool, w.Argument)
		if err != nil {
			return err
		}
		other, err := w.singleAt(earlier, w.Argument)
		if err != nil {
			return err
		}
		match += " && " + other.in("c.args", "?") + ".orValue(" + cmp.Or(other.byDefault, "null") + ") == " + p.value()
		same, args, shared = " with the same "+p.name(), w.having(p), &p
		earlierArgs = earlier.withValue(earlierArgs, other, valueIn(args, p))
	}
	w.constraint.Require = "calls.exists(c, " + match + ")"
	if shared != nil {
		w.constraint.Require = shared.meets(w.constraint.Require)
	}
	w.constraint.Message = fmt.Sprintf("Call %s%s first.", earlier.Name, same)
	w.condition = fmt.Sprintf(" unless a call to %s%s has succeeded earlier in the conversation", earlier.Name, same)
	w.stopped, w.passed = one(w.testOf(args)), one(w.testOf(args, &v1.TestTurn{Tool: earlier.Name, Args: earlierArgs, Result: "{}"}))
	return nil
}

func (w *ruleWriter) writeTrusted() error {
	p, err := w.parameterAt(w.tool, w.Argument)
	if err != nil {
		return err
	}
	switch {
	case p.kinds() == schema.Bool:
		return fmt.Errorf("%s is true or false, which cannot be traced to a source", p.name())
	case p.shape.Kind == schema.Object:
		return p.errIsObject()
	}
	w.name(p.name(), "trusted")
	w.constraint.Require = "trusted(texts(" + p.in("args", "?") + "))"
	w.constraint.Message = fmt.Sprintf("The %s must come from the user, or from a trusted record.", p.name())
	w.condition = fmt.Sprintf(" if a text or number in its %s stands neither in the user's own words nor in a field that a tool declares as trusted", p.name())
	args := w.having(p)
	request := "Use " + strings.Join(textsIn(valueIn(args, p)), " and ") + "."
	w.stopped, w.passed = one(w.testOf(args, &v1.TestTurn{User: request, Untrusted: true})), one(w.testOf(args, &v1.TestTurn{User: request}))
	return nil
}

func (w *ruleWriter) writeJudge() error {
	text, said := strings.TrimSpace(w.Text), strings.TrimSpace(w.UserSaid)
	switch {
	case text == "":
		return errors.New("say what a call must keep to")
	case said == "":
		return errors.New("give what a user might say before a call that the rule must stop, so that it has a test")
	}
	w.name("judged")
	w.constraint.Judge = text
	w.condition = fmt.Sprintf(" unless the judge finds that it keeps to this: “%s”", strings.TrimSuffix(text, "."))
	w.stopped = one(w.testOf(w.example, &v1.TestTurn{User: said}))
	return nil
}
