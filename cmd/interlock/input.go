package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/internal/text"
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
	all, err := io.ReadAll(io.LimitReader(text.NewReader(file), maxTextBytes+1))
	if len(all) > maxTextBytes {
		return "", fmt.Errorf("the file is larger than the limit of %d bytes", maxTextBytes)
	}
	return string(all), err
}
