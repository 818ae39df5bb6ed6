package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// openInput takes "-" for standard input.
func openInput(cmd *cobra.Command, name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(cmd.InOrStdin()), nil
	}
	return os.Open(name) //nolint:gosec // The user names the file.
}

const maxTextBytes = 256 << 20

// readText takes the result of opening a file, and returns its text without a byte order mark.
func readText(file io.ReadCloser, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxTextBytes+1))
	if len(text) > maxTextBytes {
		return "", fmt.Errorf("the file is larger than the limit of %d bytes", maxTextBytes)
	}
	return string(text), err
}
