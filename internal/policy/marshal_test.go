package policy

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// awkwardText is made of pieces that mean something to YAML.
var awkwardText = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.OneOf(rapid.StringN(1, 2, -1), rapid.SampledFrom([]string{
		"a", " ", " ", "\n", "\n", "\r", "\t", ":", ": ", "#", " #", "- ", "!", "*", "&", "?", "|", ">", "%", "@", "`", "'", `"`, `\`,
		",", "[", "]", "{", "}", "---", "...", "<<", "~", "null", "true", "no", "010", "1e3", "0x1", "1_0", ".inf", "2030-01-01",
		"\x00", "\x7f", "\u0085", "\u00a0", "\u2028", "\ufeff", "\ufffd", "\uffff", "😀",
	}))
	return strings.Join(rapid.SliceOfN(piece, 0, 5).Draw(t, "pieces"), "")
})

func jsonText(depth int) *rapid.Generator[string] {
	quoted := rapid.Map(awkwardText, func(s string) string { return string(appendString(nil, s)) })
	scalar := rapid.OneOf(quoted, rapid.SampledFrom([]string{"true", "null", `"\u00e9"`, `"\ud83d"`}),
		rapid.StringMatching(`-?(0|[1-9][0-9]{0,25})(\.[0-9]{1,25})?([eE][-+]?[0-9]{1,3})?`))
	if depth == 0 {
		return scalar
	}
	child := jsonText(depth - 1)
	member := rapid.Custom(func(t *rapid.T) string { return quoted.Draw(t, "key") + ": " + child.Draw(t, "value") })
	return rapid.OneOf(scalar,
		rapid.Map(rapid.SliceOfN(child, 0, 3), func(s []string) string { return "[" + strings.Join(s, ", ") + "]" }),
		rapid.Map(rapid.SliceOfN(member, 0, 3), func(s []string) string { return "{" + strings.Join(s, ", ") + "}" }))
}

func drawPolicy(t *rapid.T) *v1.Policy {
	text := func() string { return awkwardText.Draw(t, "text") }
	list := func() []string { return rapid.SliceOfN(awkwardText, 0, 3).Draw(t, "list") }
	data := jsonText(2)
	return &v1.Policy{
		Agent: text(), Prompt: text(), Permissions: list(), Mode: v1.Mode(rapid.Int32Range(0, 2).Draw(t, "mode")),
		Tools: []*v1.Tool{{
			Name: "t", Description: text(), Server: &v1.ToolServer{Name: text()}, Parameters: data.Draw(t, "schema"),
			Effect: v1.Effect(rapid.Int32Range(0, 3).Draw(t, "effect")),
		}},
		Roles:       map[string]*v1.ToolSet{text(): {Tools: list()}},
		Let:         rapid.MapOfN(awkwardText, awkwardText, 0, 3).Draw(t, "let"),
		Constraints: []*v1.Constraint{{Id: text(), Tools: list(), Require: text() + "x", Invariant: rapid.Bool().Draw(t, "invariant")}},
		Tests: []*v1.PolicyTest{{
			Args: data.Draw(t, "args"), Want: v1.Verdict_VERDICT_DENY,
			Now:     timestamppb.New(time.Unix(0, rapid.Int64().Draw(t, "now"))),
			History: []*v1.TestTurn{{Result: text()}, {Result: data.Draw(t, "result")}},
			Principal: &v1.Principal{Attributes: &structpb.Struct{Fields: map[string]*structpb.Value{
				text(): structpb.NewStringValue(text()), "n": structpb.NewNumberValue(rapid.Float64().Draw(t, "n")),
			}}},
		}},
	}
}

func TestMarshalRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPolicy(t)
		text, err := Marshal(p)
		if err != nil {
			t.Fatal(err)
		}
		docs := Parse("", text)
		if Normalize(p); describeAll(docs...) != "" || !proto.Equal(docs[0].Policy, p) {
			t.Fatalf("%s\n%s\ngot  %v\nwant %v", text, describeAll(docs...), docs[0].Policy, p)
		}
	})
}

func TestMarshalWritesAsAPersonWould(t *testing.T) {
	const text = `agent: '*'
prompt: |
  One.
  Two.
tools:
  - name: refund
    effect: destructive
    parameters:
      type: object
      properties:
        amount: {type: number, maximum: 0.30}
roles:
  guest: []
  viewer: [get_*]
constraints:
  - id: clean
    require: '!tainted'
    invariant: true
`
	if got, err := Marshal(mustParse(t, text).Policy); err != nil || string(got) != text {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestMarshalRefusesWhatWouldNotReadBack(t *testing.T) {
	for says, p := range map[string]*v1.Policy{
		"glob":                   {Tools: []*v1.Tool{{Name: "a*"}}},
		"mode: unknown value 9":  {Mode: 9},
		"prompt: the text is no": {Prompt: "\xff"},
	} {
		if _, err := Marshal(p); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
