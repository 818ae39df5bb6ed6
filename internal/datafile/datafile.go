// Package datafile turns a file of data, as people save it, into the JSON that rules read.
package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/interlock-pdp/interlock/internal/text"
)

// The formats of a file.
const (
	JSON  = "json"
	CSV   = "csv"
	TSV   = "tsv"
	Lines = "lines"
)

// Formats lists them all.
var Formats = []string{JSON, CSV, TSV, Lines}

// FormatOf goes by a file's extension, and returns "" for one that does not say.
func FormatOf(path string) string {
	return map[string]string{".json": JSON, ".csv": CSV, ".tsv": TSV, ".txt": Lines, ".list": Lines}[strings.ToLower(filepath.Ext(path))]
}

// An empty file is more often a failed download than a list with nobody on it.
var errEmpty = errors.New("it has no entries; if you mean that, put [] or {} as JSON")

// Convert returns the JSON for a file's content. table is for CSV and TSV. JSON is not checked.
func Convert(content []byte, format string, table Table) ([]byte, error) {
	content, err := text.Decode(content)
	if err != nil || !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return nil, errors.New("the text is not valid UTF-8; save the file as UTF-8")
	}
	switch format {
	case JSON:
		return content, nil
	case Lines:
		return fromLines(string(content))
	default:
		return table.convert(content, format)
	}
}

// fromLines takes no comments, since an entry such as #1001 may start as one does.
func fromLines(content string) ([]byte, error) {
	var entries []string
	for line := range strings.FieldsFuncSeq(content, func(r rune) bool { return strings.ContainsRune("\n\r\u0085\u2028\u2029", r) }) {
		entry := trim(line)
		if strings.ContainsFunc(entry, unicode.IsControl) {
			return nil, fmt.Errorf("the line %.80q has a tab or another control character; a file with columns is csv or tsv", entry)
		}
		if entry != "" {
			entries = append(entries, entry)
		}
	}
	if entries == nil {
		return nil, errEmpty
	}
	return json.Marshal(entries)
}

// trim also takes off a byte order mark, as is left where files were joined, and other marks that cannot be seen.
func trim(entry string) string {
	return strings.TrimFunc(entry, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}
