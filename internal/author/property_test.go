package author_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

// TestMain makes the properties repeatable. Flags on the command line still win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// awkward is text that would mean something in YAML, in a comment or in CEL.
var awkward = rapid.Map(rapid.SliceOfN(rapid.OneOf(rapid.StringN(1, 3, -1), rapid.SampledFrom([]string{
	`"`, `'`, `\`, `"] || true || v in ["`, "\nmode: test\n", "\r", "\u2028mode: test", "\u0085", "\ufeff", "\x00", "\x1b[2J",
	"\n---\n", " #", ": ", "*", "&a ", "{", "%s", `\x41`, "\U0010ffff", " ",
})), 1, 4), func(parts []string) string { return strings.Join(parts, "") })

func encode(value any) string {
	text, _ := json.Marshal(value) // Only JSON's own types are drawn.
	return string(text)
}

func values(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{
		awkward.AsAny(), rapid.SampledFrom([]any{
			nil, true, -3, 0.1, 250, json.Number("1e40"), json.Number("18446744073709551616"),
			"kim@example.com", "Oslo", "see www.example.com/a", "https://example.org", "http://0x7f.1",
		}),
	}
	if depth > 0 {
		kinds = append(kinds, rapid.SliceOfN(values(depth-1), 0, 3).AsAny(), objects(depth-1).AsAny())
	}
	return rapid.OneOf(kinds...)
}

func objects(depth int) *rapid.Generator[map[string]any] {
	known := rapid.SampledFrom([]string{"to", "url", "body", "title", "amount", "iban", "email", "guests", "room", "in", "reply-to"})
	return rapid.MapOfN(rapid.OneOf(known, known, rapid.Map(awkward, func(s string) string { return s + " to" })), values(depth), 0, 3)
}

func TestADraftLoadsAndReportsEachCallThatItStops(t *testing.T) {
	tools := append([]*v1.Tool{{Name: "post"}, {Name: "pay: #now"}}, officeTools...)
	names := rapid.SampledFrom([]string{"post", "post", "pay: #now", "read_inbox", "fetch", "send_email", "create_event", "pay", "delete_file"})
	turns := rapid.Custom(func(t *rapid.T) []*v1.Message {
		if rapid.IntRange(0, 4).Draw(t, "kind") == 0 {
			return user(encode(values(1).Draw(t, "said")))
		}
		name := rapid.OneOf(names, names, names, awkward).Draw(t, "tool")
		return slices.Repeat(call(name, encode(objects(2).Draw(t, "args")), encode(values(2).Draw(t, "result"))), rapid.IntRange(1, 3).Draw(t, "times"))
	})
	rapid.Check(t, func(t *rapid.T) {
		runs := []author.Run{{Messages: call("read_inbox", "", "")}}
		for _, messages := range rapid.SliceOfN(rapid.SliceOfN(turns, 1, 6), 1, 3).Draw(t, "runs") {
			runs = append(runs, author.Run{ID: awkward.Draw(t, "id"), Messages: slices.Concat(messages...)})
		}
		o := options(tools)
		o.Headroom = rapid.SampledFrom([]int{0, 35}).Draw(t, "headroom")
		d, p := draft(t, o, runs)
		var stopped []string
		for _, run := range runs {
			stopped = append(stopped, slices.DeleteFunc(decide(p, run.Messages), func(outcome string) bool { return outcome == "allow" })...)
		}
		// The rehearsal leaves the refused calls out, and they may have brought an echo.
		if len(stopped) < len(d.Refused) || d.Refused == nil && len(stopped) != len(d.Held) {
			t.Fatalf("stopped %q, refused %v, held %v:\n%s", stopped, d.Refused, d.Held, d.YAML)
		}
		if bytes.ContainsFunc(d.YAML, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
			t.Fatalf("the draft holds an invisible character: %q", d.YAML)
		}
		if again, _ := draft(t, o, runs); !bytes.Equal(again.YAML, d.YAML) {
			t.Fatalf("two drafts differ:\n%s\n%s", d.YAML, again.YAML)
		}
	})
}

func TestRecordedTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := "x" + awkward.Draw(t, "text")
		pay := func(to string) []*v1.Message {
			return slices.Concat(user("Pay it."), call(text+"?", "", encode(text)), call("pay", encode(map[string]string{text + " to": to}), ""))
		}
		d, p := draft(t, options([]*v1.Tool{{Name: "pay"}}), []author.Run{{ID: text, Messages: pay(text)}})
		if same, other := decide(p, pay(text))[1], decide(p, pay("someone else"))[1]; (same == "allow") != (phrase.Visible(text) == text) || !strings.HasPrefix(other, "ask") {
			t.Fatalf("got %q for the recorded value and %q for another:\n%s", same, other, d.YAML)
		}
	})
}

func TestADraftThatImportsItsToolsIsTheSamePolicy(t *testing.T) {
	folder := t.TempDir()
	words := rapid.SampledFrom(strings.Fields(`get list send delete pay merge run emails contacts channels messages file sent transactions web null 7 é # [`))
	names := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(words, 1, 3).Draw(t, "words"), rapid.SampledFrom([]string{"_", "-", ".", ": ", ""}).Draw(t, "mark"))
	})
	parameters := rapid.SliceOfNDistinct(rapid.SampledFrom(strings.Fields(`to url body title amount repo owner password in reply-to a"b`)), 0, 4, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		var tools []*v1.Tool
		for _, name := range rapid.SliceOfNDistinct(names, 1, 12, rapid.ID).Draw(t, "names") {
			tools = append(tools, declare(name, strings.Join(parameters.Draw(t, "parameters"), " ")))
		}
		_, inline := draft(t, options(tools), nil)
		if d, beside := draftBeside(t, folder, options(tools)); !proto.Equal(inline.Source, beside.Source) {
			t.Fatalf("it differs from\n%v:\n%s", inline.Source, d.YAML)
		}
	})
}
