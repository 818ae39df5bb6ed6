package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/replay"
)

// recordings reads the transcript files that a command is given.
type recordings struct {
	cmd      *cobra.Command
	format   *v1.Format
	maxBytes int
}

func recordingFlags(cmd *cobra.Command) *recordings {
	r := &recordings{cmd: cmd, format: formatFlag(cmd), maxBytes: 16 << 20}
	positiveFlag(cmd, &r.maxBytes, "max-transcript-bytes", "the largest transcript")
	return r
}

// each visits every transcript that can be read. It prints why any other cannot, and then
// returns errReported at the end.
func (r *recordings) each(files []string, bar *progress, visit func(replay.Transcript) error) (err error) {
	complain := func(fault error) {
		bar.clear()
		r.cmd.PrintErrln(visible(fault.Error()))
		err = errReported
	}
	defer bar.clear()
	for _, name := range files {
		file, fault := openInput(r.cmd, name)
		if fault != nil {
			complain(fault)
			continue
		}
		var stop error
		for t, fault := range replay.Read(file, name, *r.format, r.maxBytes) {
			if stop = r.cmd.Context().Err(); stop != nil {
				break
			}
			if fault != nil {
				complain(fault)
			} else if stop = visit(t); stop != nil {
				break
			}
		}
		if _ = file.Close(); stop != nil {
			return stop
		}
	}
	return err
}

// openInput takes "-" for standard input.
func openInput(cmd *cobra.Command, name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(cmd.InOrStdin()), nil
	}
	return os.Open(name) //nolint:gosec // The user names the file.
}
