package main

import (
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"golang.org/x/term"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/interlock-pdp/interlock/internal/phrase"
)

// An output writes a command's results, for people or with --json for scripts.
type output struct {
	cmd  *cobra.Command
	json bool
}

func newOutput(cmd *cobra.Command) *output {
	o := &output{cmd: cmd}
	cmd.Flags().BoolVar(&o.json, "json", false, "write one JSON object a line")
	return o
}

var protoAsJSON = json.WithMarshalers(json.MarshalFunc(protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal))

// object writes v, which may be or hold protobuf messages, as one line.
func (o *output) object(v any) error { return writeObject(o.cmd.OutOrStdout(), v) }

func writeObject(w io.Writer, v any) error {
	line, err := json.Marshal(v, protoAsJSON, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = w.Write(append(line, '\n'))
	}
	return err
}

// result writes m with --json, and otherwise a line for people.
func (o *output) result(m proto.Message, format string, args ...any) error {
	if o.json {
		return o.object(m)
	}
	o.line(format, args...)
	return nil
}

// line writes one line in which nothing can control the terminal.
func (o *output) line(format string, args ...any) {
	fmt.Fprintln(o.cmd.OutOrStdout(), phrase.Visible(fmt.Sprintf(format, args...)))
}

// A table aligns its rows when it is flushed.
type table struct{ *tabwriter.Writer }

func (o *output) table(headings ...any) table {
	t := table{tabwriter.NewWriter(o.cmd.OutOrStdout(), 0, 0, 2, ' ', 0)}
	if len(headings) > 0 {
		t.row(headings...)
	}
	return t
}

func (t table) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = phrase.Visible(fmt.Sprint(cell))
	}
	fmt.Fprintln(t, strings.Join(texts, "\t"))
}

// facts takes names and values in turn, and leaves out the values that are zero.
func (o *output) facts(pairs ...any) {
	t := o.table()
	for pair := range slices.Chunk(pairs, 2) {
		if !reflect.ValueOf(pair[1]).IsZero() {
			t.row(fmt.Sprint(pair[0], ":"), pair[1])
		}
	}
	_ = t.Flush()
}

// brief fits text into a table's cell.
func brief(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if start := fmt.Sprintf("%.80s", text); start != text {
		return start + "…"
	}
	return text
}

// A progress is a line on standard error that rewrites itself. It shows only on a terminal.
type progress struct {
	terminal io.Writer
	shown    bool
	last     time.Time
}

func newProgress(cmd *cobra.Command) *progress {
	p := &progress{last: time.Now()}
	if isTerminal(cmd.ErrOrStderr()) {
		p.terminal = cmd.ErrOrStderr()
	}
	return p
}

func (p *progress) show(format string, args ...any) {
	if p.terminal != nil && time.Since(p.last) > 100*time.Millisecond {
		fmt.Fprintf(p.terminal, "\r\x1b[K"+format, args...)
		p.shown, p.last = true, time.Now()
	}
}

// clear must come before any other output.
func (p *progress) clear() {
	if p.shown {
		fmt.Fprint(p.terminal, "\r\x1b[K")
		p.shown = false
	}
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
