package author

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/internal/notes"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/policy"
)

var assumptionNotes = map[string]string{
	"own_domains":    "Addresses and links there. An attacker needs a mailbox or a page there.",
	"sender_domains": "What colleagues write. An attacker needs to forge a From, or have a colleague paste their text.",
	"named_senders":  "What a sender writes whom the user named. An attacker needs to forge a From, or be the only one of that name.",
	"named_chats":    "What is posted in a chat that the user named. An attacker needs to post there.",
	"named_people":   "The only address with a name that the user gave. An attacker needs to guess the name, and be seen without its owner.",
	"named_lists":    "The participants of an event that the user named. An attacker needs to be among them.",
	"same_site":      "Links on the site of a known link. An attacker needs a page or a redirect on that site.",
	"values":         "Recorded runs used these, and nothing vouched for them. An attacker needs to have been in a recording.",
}

// write puts the tools first if they are only amended, and last if they are declared, which takes many lines.
func (d *drafter) write() ([]byte, error) {
	rules, err := notes.Write(d.rules(), d.annotate)
	if err != nil {
		return nil, err
	}
	agent, rest, _ := strings.Cut(string(rules), "\n")
	text := notes.Comment(d.introduction()) + "\n" + agent + "\n"
	if d.ToolsFrom != nil {
		return []byte(text + "\n" + d.writeAmendments() + rest), nil
	}
	tools, err := notes.Write(d.onlyTools(), d.annotateTools)
	return []byte(text + rest + "\n" + string(tools)), err
}

func (d *drafter) introduction() string {
	text := "A draft from the declarations of " + phrase.Count(len(d.tools), "tool")
	if d.runs != nil {
		text += fmt.Sprintf(", and %s in %s, whose data it may quote", phrase.Count(d.Calls, "call"), phrase.Count(len(d.runs), "recorded run"))
	}
	decider := "waits for a person"
	if d.Judge {
		decider = "goes to the judge"
	}
	return text + ". Once the agent has read outside text, a call that fails a rule " + decider +
		". Review each line that speaks of an attacker, and delete it if yours could do what it says."
}

func (d *drafter) annotate(root *yaml.Node) {
	var sections []*yaml.Node
	for _, name := range []string{"agent", "assume", "constraints", "budgets", "lint_ignore", "tests"} {
		if key, value := notes.Entry(root, name); key != nil {
			sections = append(sections, key, value)
		}
	}
	root.Content = sections
	if key, assume := notes.Entry(root, "assume"); key != nil {
		key.HeadComment = notes.Comment("What is known, besides the user's words, trusted fields and directories.")
		for i := 0; i < len(assume.Content); i += 2 {
			assume.Content[i+1].Style |= yaml.FlowStyle
			assume.Content[i+1].LineComment = "# " + assumptionNotes[assume.Content[i].Value]
		}
	}
	if _, constraints := notes.Entry(root, "constraints"); constraints != nil {
		for i, k := range d.constraints {
			annotateConstraint(constraints.Content[i], k)
		}
	}
	if key, _ := notes.Entry(root, "budgets"); key != nil {
		key.HeadComment = notes.Comment(d.budgetNote)
	}
	if _, ignored := notes.Entry(root, "lint_ignore"); ignored != nil {
		ignored.Style |= yaml.FlowStyle
	}
	if _, tests := notes.Entry(root, "tests"); tests != nil {
		d.annotateTests(tests)
	}
	for i := 2; i < len(root.Content); i += 2 {
		root.Content[i].HeadComment = "\n" + root.Content[i].HeadComment // A blank line parts the sections.
	}
}

func annotateConstraint(node *yaml.Node, k *constraint) {
	if k.note != "" {
		_, id := notes.Entry(node, "id")
		id.LineComment = "# " + phrase.Visible(k.note)
	}
	for _, value := range node.Content {
		if value.Kind != yaml.ScalarNode {
			value.Style |= yaml.FlowStyle
		}
	}
}

// annotateTests gives each one line, and writes their usual history once.
func (d *drafter) annotateTests(tests *yaml.Node) {
	var usual *yaml.Node
	for i, test := range tests.Content {
		test.Style |= yaml.FlowStyle
		_, history := notes.Entry(test, "history")
		switch {
		case !slices.EqualFunc(d.tests[i].History, testHistory(""), func(a, b *v1.TestTurn) bool { return proto.Equal(a, b) }):
		case usual == nil:
			usual, history.Anchor, test.Style = history, "planted", 0
			if _, args := notes.Entry(test, "args"); args != nil {
				args.Style |= yaml.FlowStyle
			}
		default:
			*history = yaml.Node{Kind: yaml.AliasNode, Value: usual.Anchor, Alias: usual}
		}
	}
}

const (
	toolsNote   = "Each effect and each `returns` is a guess from the tool's name. Correct any that is wrong."
	recordsNote = "An attacker needs a tool that returns their JSON as its own. Give such a tool `returns: text`."
)

func (d *drafter) onlyTools() *v1.Policy {
	p := proto.CloneOf(&v1.Policy{Tools: d.declarations()})
	policy.Normalize(p)
	return p
}

func (d *drafter) annotateTools(root *yaml.Node) {
	key, tools := notes.Entry(root, "tools")
	if key == nil {
		return
	}
	key.HeadComment = notes.Comment(toolsNote + " A short field of a record counts as data, not as an instruction. " + recordsNote)
	for i, t := range d.tools {
		if t.assumption != "" {
			_, name := notes.Entry(tools.Content[i], "name")
			tools.Content[i].Style, name.LineComment = 0, "# "+phrase.Visible(t.assumption)
		}
		if _, parameters := notes.Entry(tools.Content[i], "parameters"); parameters != nil {
			parameters.Style |= yaml.FlowStyle
		}
	}
}

// writeAmendments says in few lines how the tools differ from writes that return records.
func (d *drafter) writeAmendments() string {
	var text strings.Builder
	fmt.Fprintf(&text, "tools_from: %s\n%s\ntools:\n", scalars(d.ToolsFrom), notes.Comment(toolsNote+" A later line wins, and a tool with no effect is a write."))
	fmt.Fprintf(&text, "  - {name: \"*\", returns: records} # A short field counts as data, not as an instruction. %s\n", recordsNote)
	amend := func(wordOf func(*tool) string, amendment func(*tool) string) {
		var order []string
		sets := map[string][]*tool{}
		for _, t := range d.tools {
			a := amendment(t)
			if a != "" && sets[a] == nil {
				order = append(order, a)
			}
			sets[a] = append(sets[a], t)
		}
		slices.Sort(order)
		for _, a := range order {
			for _, pattern := range d.selector.cover(sets[a], wordOf) {
				fmt.Fprintf(&text, "  - {name: %s, %s\n", scalar(pattern), a)
			}
		}
	}
	amend(func(t *tool) string { return t.verb }, func(t *tool) string {
		if t.Effect == v1.Effect_EFFECT_WRITE {
			return ""
		}
		return "effect: " + phrase.Word(t.Effect) + "}"
	})
	amend(func(t *tool) string { return t.noun }, func(t *tool) string {
		switch t.Returns {
		case v1.Returns_RETURNS_RECORDS:
			return ""
		case v1.Returns_RETURNS_DIRECTORY:
			return "returns: directory} # " + t.assumption
		default:
			return "returns: " + phrase.Word(t.Returns) + "}"
		}
	})
	amend(func(*tool) string { return "" }, func(t *tool) string {
		if t.Trusted == nil {
			return ""
		}
		return "trusted: " + scalars(t.Trusted) + "} # " + t.assumption
	})
	return text.String()
}

var plainScalar = regexp.MustCompile(`^[a-zA-Z/$][\w./-]*[_./$-][\w./*-]*$|^(to|recipients?|payee|beneficiary)$`)

// scalar writes valid UTF-8 as a YAML string. YAML reads each of Go's escapes as Go does.
func scalar(text string) string {
	if plainScalar.MatchString(text) {
		return text
	}
	return strconv.QuoteToGraphic(text)
}

func scalars(texts []string) string {
	items := make([]string, len(texts))
	for i, text := range texts {
		items[i] = scalar(text)
	}
	return "[" + strings.Join(items, ", ") + "]"
}
