// Package text reads text as people save it: UTF-8 with or without a byte order mark, or UTF-16
// with one. It gives UTF-8 with no mark, and leaves invalid UTF-8 for the caller to report.
package text

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader decodes a file as it is read.
func NewReader(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// Decode takes the whole of a file.
func Decode(data []byte) ([]byte, error) {
	return io.ReadAll(NewReader(bytes.NewReader(data)))
}

// ReadFile returns the decoded text of a file.
func ReadFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path) //nolint:gosec // The user names the file.
	if err != nil {
		return nil, err
	}
	return Decode(data)
}

// NewLogReader is NewReader for logs and recordings, which may be gzipped. They may come on
// standard input, where no name says so.
func NewLogReader(file io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(file)
	if magic, _ := buffered.Peek(2); string(magic) != "\x1f\x8b" {
		return NewReader(buffered), nil
	}
	unpacked, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, err
	}
	return NewReader(unpacked), nil
}

// TrimBOM is for text that can only be UTF-8, such as a protocol's message. It copies nothing.
func TrimBOM(message []byte) []byte {
	return bytes.TrimPrefix(message, []byte("\ufeff"))
}
