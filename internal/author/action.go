package author

import (
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// An action is the kind of thing that a tool does. It decides the tool's rules.
type action int

const (
	unclear action = iota
	runsCode
	reads
	signsIn
	writes
	// The user must have asked for each of the rest.
	pays
	buys
	books
	replies
	releases
	deletes
)

// A tool is a declaration, what the draft takes it for, and what any runs did with it.
type tool struct {
	*v1.Tool
	schema *schema.Schema
	// declared is its schema as written, or as translated from a vendor's dialect.
	declared *property
	words    []string

	action action
	// verb and noun are the words of its name that gave its action and its returns. Either may be "".
	verb, noun string
	arguments  []argument
	// assumption says how an attacker could get a value into a result that vouches.
	assumption string

	// args holds those of each recorded call. runs is how many used it, and peak the most calls in one.
	args       []any
	runs, peak int
}

// classify takes the riskier of what a tool's name, its description and its claimed effect say.
func (t *tool) classify() {
	claimed := t.Effect
	t.arguments = argumentsOf(t)
	t.action, t.verb = t.actionOf(t.words)
	described := t.describedAction()
	switch {
	case t.action == unclear && claimed == v1.Effect_EFFECT_READ && described <= reads:
		t.action = reads
	case t.action == unclear, t.action == reads && described > reads, t.action == writes && described == deletes:
		t.action, t.verb = described, ""
	}
	switch {
	case len(t.with(code)) > 0:
		t.action = runsCode
	case t.takesAnything() && (t.action == writes || t.action == reads && firstAmong(t.words, webNouns) != ""):
		t.action = unclear
	}
	switch {
	case t.action == deletes, t.action < reads, t.action != reads && len(t.with(deletion)) > 0:
		t.Effect = v1.Effect_EFFECT_DESTRUCTIVE
	case t.action == reads:
		t.Effect = max(claimed, v1.Effect_EFFECT_READ)
	default:
		t.Effect = max(claimed, v1.Effect_EFFECT_WRITE)
	}
}

// takesAnything reports whether a call may have arguments that no rule would know of.
func (t *tool) takesAnything() bool {
	if shape := t.schema.Shape(); shape != nil && shape.Fields != nil {
		return shape.Open || t.declared.isOpen()
	}
	return t.declared.Properties == nil && t.args == nil
}

// describedAction goes by the verb with which the description starts.
func (t *tool) describedAction() action {
	first, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(t.Description)), " ")
	if first == "return" || first == "returns" {
		return reads
	}
	for _, verb := range []string{first, strings.TrimSuffix(first, "s"), strings.TrimSuffix(first, "es")} {
		if slices.Contains(readVerbs, verb) {
			return reads
		}
		if slices.Contains(changeVerbs, verb) {
			a, _ := t.actionOf(append([]string{verb}, t.words...))
			return a
		}
	}
	return unclear
}

// actionOf goes by a name's first verb, unless a later one deletes or the name joins two actions.
func (t *tool) actionOf(words []string) (action, string) {
	read, change := firstOf(words, readVerbs), firstOf(words, changeVerbs)
	isJoined := firstOf(words, []string{"and", "or", "then"}) != ""
	if at := slices.Index(words, "check"); at >= 0 && at+1 < len(words) && (words[at+1] == "in" || words[at+1] == "out") {
		read = ""
	}
	if last := len(words) - 1; read == "list" && words[last] == read && change != "" { // It is a noun, as in comment_list.
		read = ""
	}
	if change == "download" && !t.hasParameter("dir", "directory", "folder", "path") { // It keeps nothing.
		read, change = change, ""
	}
	readsFirst := read != "" && (change == "" || slices.Index(words, read) < slices.Index(words, change))
	switch deleted := firstOf(words, deleteVerbs); {
	case readsFirst && !isJoined && deleted == "":
		return reads, read
	case change == "", slices.Contains(formVerbs, change) && len(t.with(link)) == 0:
		return unclear, ""
	case slices.Contains(codeVerbs, change):
		return runsCode, change
	case slices.Contains(signInVerbs, change):
		return signsIn, change
	case slices.Contains(words, "cart"):
		return buys, "cart"
	case deleted == "reset" && len(t.with(secret)) > 0:
		return writes, deleted
	case deleted != "":
		return deletes, deleted
	}
	return t.changeOf(words, change)
}

// changeOf tells the writes that spend money or cannot be taken back.
func (t *tool) changeOf(words []string, verb string) (action, string) {
	hasAmount := len(t.with(amount)) > 0
	switch money, booking, public := firstAmong(words, moneyNouns), firstAmong(words, bookingNouns), firstAmong(words, publicNouns); {
	case slices.Contains(payVerbs, verb), hasAmount && (verb == "transfer" || len(t.with(destination)) > 0):
		return pays, verb
	case money != "":
		return pays, money
	case slices.Contains(buyVerbs, verb) && !slices.Contains(words, "git"):
		return buys, verb
	case slices.Contains(words, "order") && slices.Contains([]string{"create", "submit", "make", "place"}, verb):
		return buys, "order"
	case slices.Contains(bookVerbs, verb):
		return books, verb
	case booking != "":
		return books, booking
	case slices.Contains(replyVerbs, verb) && len(t.with(destination)) == 0:
		return replies, verb
	case slices.Contains(releaseVerbs, verb):
		return releases, verb
	case public != "":
		return releases, public
	}
	return writes, verb
}

// with returns the tool's arguments that have a role.
func (t *tool) with(roles ...role) []argument { return withRole(t.arguments, roles...) }

func withRole(all []argument, roles ...role) (found []argument) {
	for _, a := range all {
		if slices.Contains(roles, a.role) {
			found = append(found, a)
		}
	}
	return found
}

func (t *tool) hasParameter(nouns ...string) bool {
	return slices.ContainsFunc(t.arguments, func(a argument) bool { return mentions(a.String(), nouns) })
}

func newTool(source *v1.Tool, schemas engine.Schemas) *tool {
	t := &tool{
		Tool:  &v1.Tool{Name: source.Name, Description: source.Description, Parameters: source.Parameters, Effect: source.Effect},
		words: spelling.Words(source.Name), declared: &property{},
	}
	if schemas[t.Parameters] == nil && t.Parameters != "" {
		schemas[t.Parameters], _, _ = schema.Compile(t.Parameters) // The engine reports any fault.
	}
	if t.schema = schemas[t.Parameters]; t.schema != nil {
		t.declared = readProperty(t.schema.Standard())
	}
	return t
}
