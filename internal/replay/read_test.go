package replay

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

const chat = v1.Format_FORMAT_OPENAI_CHAT

func said(text string) string { return `[{"role":"user","content":"` + text + `"}]` }

func named(id, text string) string { return `{"id":"` + id + `","messages":` + said(text) + `}` }

// readAll gives "ID=text" for each transcript, and the text of each error.
func readAll(file io.Reader, format v1.Format, maxBytes int) (got []string) {
	for t, err := range Read(file, "f", format, maxBytes) {
		if err != nil {
			got = append(got, err.Error())
			continue
		}
		text := t.ID + "="
		for _, m := range t.Messages {
			text += m.Text
		}
		got = append(got, text)
	}
	return got
}

func wantStarts(t interface{ Fatalf(string, ...any) }, got []string, want ...string) {
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Fatalf("got  %.200q\nwant %.200q", got, want)
	}
}

func gzipped(t testing.TB, text string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := io.WriteString(w, text); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return packed.String()
}

func TestRead(t *testing.T) {
	a, b := named("a", "é"), named("b", "y")
	both := []string{"a=é", "b=y"}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(a + "\r\n" + b)
	if err != nil {
		t.Fatal(err)
	}
	packed := gzipped(t, a+"\n"+b+"\n")
	for name, tc := range map[string]struct {
		text string
		want []string
	}{
		"JSON Lines":       {a + "\n" + b + "\n", both},
		"Windows":          {"\ufeff" + a + "\r\n\r\n" + b, both},
		"UTF-16":           {utf16, both},
		"gzip":             {packed, both},
		"joined gzips":     {gzipped(t, a) + gzipped(t, b), both},
		"arrays":           {"\n[\n  {\"role\": \"user\", \"content\": \"x\"}\n]\n" + said("y"), []string{"f:2=x", "f:5=y"}},
		"a request's body": {`{"model": "m", "messages": ` + said("x") + `}`, []string{"f:1=x"}},
		"other IDs":        {`{"id": 9007199254740993, "messages": []} {"id": null, "messages": []}`, []string{"9007199254740993=", "f:1="}},

		"empty":           {" \n", []string{"f holds no transcript"}},
		"no messages":     {`{"role": "user"}` + "\n" + b, []string{`f:1: an object needs "messages"`, "b=y"}},
		"another format":  {`[{"role": "user", "parts": []}]` + "\n" + b, []string{`f:1: messages[0]: "parts" is not a field`, "b=y"}},
		"Latin-1":         {named("a", "\xe9") + "\n" + b, []string{"f:1: the text is not valid UTF-8", "b=y"}},
		"a cut row":       {a + "\n" + `{"messages":[` + "\n" + b, []string{"a=é", "f:2: invalid JSON: the text is cut short", "b=y"}},
		"a cut first row": {`{"messages":[` + "\n" + b, []string{"f:1: invalid JSON: the text is cut short"}},
		"a comment":       {"// runs\n" + b, []string{"f:1: invalid JSON: JSON has no comments", "b=y"}},
		"a fence":         {"```json\n" + b, []string{"f:1: invalid JSON: remove the Markdown fence", "b=y"}},
		"Python's repr":   {"{'id': 1}\n" + b, []string{"f:1: invalid JSON: JSON takes only straight double quotes", "b=y"}},
		"a last comma":    {"\n[\n  {},\n  {\"a\": 1,}\n]\n", []string{"f:2: invalid JSON by line 4: remove the comma"}},
		"a cut gzip":      {packed[:len(packed)-4], append(both, "f:3: the file is cut short")},
		"a gzip's start":  {packed[:5], []string{"f: the file is cut short"}},
		"a changed gzip":  {packed[:len(packed)-1] + "\x7f", append(both, "f:3: the file cannot be read further: gzip: invalid checksum")},
	} {
		t.Run(name, func(t *testing.T) {
			wantStarts(t, readAll(strings.NewReader(tc.text), chat, 1000), tc.want...)
			wantStarts(t, readAll(iotest.OneByteReader(strings.NewReader(tc.text)), chat, 1000), tc.want...)
		})
	}
}

// To the Responses API an object with only an ID is a reference, so this could pass for one
// transcript with no calls.
func TestAnArrayOfTranscriptsIsRefused(t *testing.T) {
	for _, format := range []v1.Format{chat, v1.Format_FORMAT_OPENAI_RESPONSES, v1.Format_FORMAT_ANTHROPIC, v1.Format_FORMAT_GEMINI} {
		for _, item := range []string{named("a", "x"), said("x")} {
			wantStarts(t, readAll(strings.NewReader("["+item+"]"), format, 1000), "f:1: this is an array of transcripts")
		}
	}
}

func TestAFailedReadIsReportedEvenAfterABrokenRow(t *testing.T) {
	file := io.MultiReader(strings.NewReader("oops\n"), iotest.ErrReader(errors.New("disk fault")))
	wantStarts(t, readAll(file, chat, 1000), "f:1: invalid JSON", "f:2: the file cannot be read further: disk fault")
}

func TestReadingGoesOnAfterALargeTranscript(t *testing.T) {
	large := named("a", strings.Repeat("x", 1<<20))
	text := large + "\n" + said("y")
	wantStarts(t, readAll(strings.NewReader(text), chat, len(large)), "a=xxx", "f:2=y")
	wantStarts(t, readAll(strings.NewReader(text), chat, len(large)-1), "f:1: "+ErrTooLarge.Error(), "f:2=y")
}

func TestEveryRowIsReadOrReportedAtItsLine(t *testing.T) {
	const limit = 200
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		var want []string
		for line := range rapid.IntRange(1, 12).Draw(t, "rows") {
			place := fmt.Sprintf("f:%d", line+1)
			words := strings.Repeat("x", rapid.SampledFrom([]int{0, 40, 170, 171, 172, 173, 5000}).Draw(t, "length"))
			row := said(words)
			switch {
			case line > 0 && rapid.Bool().Draw(t, "cut"):
				row, want = row[:rapid.IntRange(1, len(row)-1).Draw(t, "at")], append(want, place+": ")
			case len(row) > limit:
				want = append(want, place+": "+ErrTooLarge.Error())
			default:
				want = append(want, place+"="+words)
			}
			text.WriteString(row + rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "end"))
		}
		wantStarts(t, readAll(strings.NewReader(text.String()), chat, limit), want...)
	})
}

// endless repeats a text, and counts what is taken.
type endless struct {
	text  string
	taken int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.taken%len(e.text):])
	e.taken += n
	return n, nil
}

func TestReadStaysCloseToWhatItYields(t *testing.T) {
	file, rows := &endless{text: named("a", "x") + "\n"}, 0
	for _, err := range Read(file, "f", chat, 16<<20) {
		if ahead := file.taken - rows*len(file.text); err != nil || ahead > 64<<10 {
			t.Fatalf("row %d: read %d bytes ahead, with error %v", rows, ahead, err)
		}
		if rows++; rows == 10_000 {
			break
		}
	}
	if rows != 10_000 {
		t.Errorf("got %d rows", rows)
	}
}

func BenchmarkRead(b *testing.B) {
	file := &endless{text: named("a", strings.Repeat("some words ", 700)) + "\n"}
	b.SetBytes(int64(len(file.text)))
	for _, err := range Read(file, "f", chat, 16<<20) {
		if err != nil {
			b.Fatal(err)
		}
		if !b.Loop() {
			break
		}
	}
}
