package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/internal/text"
)

// OpenInput takes "-" for standard input.
func OpenInput(cmd *cobra.Command, name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(cmd.InOrStdin()), nil
	}
	return os.Open(name) //nolint:gosec // The user names the file.
}

// MaxTextBytes bounds a file that is read whole.
const MaxTextBytes = 256 << 20

// ReadText takes the result of opening a file, and returns its text without a byte order mark.
func ReadText(file io.ReadCloser, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer file.Close()
	all, err := io.ReadAll(io.LimitReader(text.NewReader(file), MaxTextBytes+1))
	if len(all) > MaxTextBytes {
		return "", fmt.Errorf("the file is larger than the limit of %d bytes", MaxTextBytes)
	}
	return string(all), err
}
