package datafile

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Table says what to make of a file whose first row names its columns. With neither Key nor
// Column it is a list of objects.
type Table struct {
	// Key makes it an object, with a field for each value of this column.
	Key string
	// Column takes only this one of each row.
	Column string
	// Numbers are the columns that are not text. Nothing is guessed, since 00123 may be an ID.
	Numbers []string
	// Delimiter is 0 for the format's own.
	Delimiter rune
}

type tableReader struct {
	Table
	*csv.Reader
	names []string
	// key and column are -1 if they are not set.
	key, column int
	// rows has the first row of each key, as JSON, and its line.
	rows map[string]keyedRow
}

type keyedRow struct {
	json string
	line int
}

func (t Table) convert(content []byte, format string) ([]byte, error) {
	if !bytes.Contains(content, []byte("\n")) { // As some spreadsheets for the Mac end lines.
		content = bytes.ReplaceAll(content, []byte("\r"), []byte("\n"))
	}
	r := &tableReader{Table: t, Reader: csv.NewReader(bytes.NewReader(content)), rows: map[string]keyedRow{}}
	r.Comma = cmp.Or(t.Delimiter, map[string]rune{CSV: ',', TSV: '\t'}[format])
	r.FieldsPerRecord, r.TrimLeadingSpace = -1, r.Comma != '\t'
	if err := r.readHeader(); err != nil {
		return nil, err
	}
	var entries [][]byte
	for {
		row, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		line, _ := r.FieldPos(0)
		entry, err := r.entry(row, line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		if entry != nil {
			entries = append(entries, entry)
		}
	}
	switch joined := bytes.Join(entries, []byte(",")); {
	case entries == nil:
		return nil, errEmpty
	case r.key >= 0:
		return slices.Concat([]byte("{"), joined, []byte("}")), nil
	default:
		return slices.Concat([]byte("["), joined, []byte("]")), nil
	}
}

// next passes over rows that are blank.
func (r *tableReader) next() ([]string, error) {
	for {
		row, err := r.Read()
		if err != nil {
			return nil, err
		}
		for i, cell := range row {
			row[i] = trim(cell)
		}
		if strings.Join(row, "") != "" {
			return row, nil
		}
	}
}

func (r *tableReader) readHeader() (err error) {
	if r.names, err = r.next(); errors.Is(err, io.EOF) {
		return errEmpty
	} else if err != nil {
		return err
	}
	for r.names[len(r.names)-1] == "" { // A spreadsheet may save columns that were once used.
		r.names = r.names[:len(r.names)-1]
	}
	if len(r.names) == 1 && strings.ContainsAny(r.names[0], ";\t|,") {
		return fmt.Errorf("its first row is the one column %.80q; if another character divides the columns, name it with --delimiter", r.names[0])
	}
	if len(r.names) == 1 && r.Column == "" { // If there is no header, the first entry would be lost.
		return fmt.Errorf("it has one column: if %.80q is its name, say so with --column; if that is an entry, use --format lines", r.names[0])
	}
	seen := map[string]bool{}
	for i, name := range r.names {
		if r.Column == "" && (name == "" || seen[name]) {
			return fmt.Errorf("column %d of the first row needs a name of its own", i+1)
		}
		if seen[name] && (name == r.Column || name == r.Key) && name != "" {
			return fmt.Errorf("two columns are named %q", name)
		}
		seen[name] = true
	}
	for _, name := range slices.Concat([]string{r.Key, r.Column}, r.Numbers) {
		if name != "" && !seen[name] {
			return fmt.Errorf("it has no column %q; its first row has %.80q", name, r.names[:min(len(r.names), 50)])
		}
	}
	r.key, r.column = r.placeOf(r.Key), r.placeOf(r.Column)
	return nil
}

func (r *tableReader) placeOf(name string) int {
	if name == "" {
		return -1
	}
	return slices.Index(r.names, name)
}

// entry returns an item of the list or a field of the object, or nil for a row that adds nothing.
func (r *tableReader) entry(row []string, line int) ([]byte, error) {
	if len(row) < len(r.names) || strings.Join(row[len(r.names):], "") != "" {
		return nil, fmt.Errorf("it has %d cells, and the first row has %d", len(row), len(r.names))
	}
	if r.key < 0 && r.column >= 0 && row[r.column] == "" {
		return nil, nil
	}
	value, err := r.value(row)
	if err != nil || r.key < 0 {
		return value, err
	}
	key := row[r.key]
	switch first, isRepeated := r.rows[key]; {
	case key == "":
		return nil, fmt.Errorf("its %q is empty", r.Key)
	case isRepeated && first.json == string(value):
		return nil, nil
	case isRepeated:
		return nil, fmt.Errorf("the key %.80q has other values on line %d", key, first.line)
	}
	r.rows[key] = keyedRow{string(value), line}
	return slices.Concat(quoted(key), []byte(":"), value), nil
}

func (r *tableReader) value(row []string) ([]byte, error) {
	if r.column >= 0 {
		return r.cell(r.Column, row[r.column])
	}
	var fields [][]byte
	for i, name := range r.names {
		cell, err := r.cell(name, row[i])
		if err != nil {
			return nil, err
		}
		fields = append(fields, slices.Concat(quoted(name), []byte(":"), cell))
	}
	return slices.Concat([]byte("{"), bytes.Join(fields, []byte(",")), []byte("}")), nil
}

func (r *tableReader) cell(column, cell string) ([]byte, error) {
	number := jsontext.Value(cell)
	switch {
	case !slices.Contains(r.Numbers, column):
		return quoted(cell), nil
	case cell == "":
		return []byte("null"), nil
	case number.Kind() != '0' || !number.IsValid():
		return nil, fmt.Errorf("its %q is %.40q, which is no plain number such as 1250.5", column, cell)
	}
	return number, nil
}

func quoted(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // The file is valid UTF-8.
	return quoted
}
