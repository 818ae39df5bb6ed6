package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/replay"
	"github.com/interlock-pdp/interlock/server"
)

// recordings reads the transcript files that a command is given.
type recordings struct {
	cmd         *cobra.Command
	format      *v1.Format
	maxBytes    int
	maxMessages int
	since       time.Time
}

func recordingFlags(cmd *cobra.Command) *recordings {
	r := &recordings{cmd: cmd, format: formatFlag(cmd), maxBytes: server.DefaultLimits.RequestBytes, maxMessages: server.DefaultLimits.Messages}
	cli.PositiveFlag(cmd, &r.maxBytes, "max-transcript-bytes", "the largest transcript")
	cli.PositiveFlag(cmd, &r.maxMessages, "max-transcript-messages", "the most messages in a transcript")
	timeFlag(cmd, &r.since, "since", "of a folder's files, read only those that have changed since then, such as 7d")
	return r
}

// filesOf returns a file's own name, or the recordings at any depth of a folder.
func (r *recordings) filesOf(name string) (files []string, _ error) {
	if info, err := os.Stat(name); name == "-" || err != nil || !info.IsDir() {
		return []string{name}, nil
	}
	err := fs.WalkDir(os.DirFS(name), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(strings.TrimSuffix(path, ".gz"), ".jsonl") {
			return err
		}
		info, err := entry.Info()
		if err == nil && !info.ModTime().Before(r.since) {
			files = append(files, filepath.Join(name, path))
		}
		return err
	})
	if err == nil && files == nil {
		err = errors.New("the folder has no *.jsonl file, or none since --since")
	}
	if err != nil {
		return files, fmt.Errorf("%s: %w", name, err)
	}
	return files, nil
}

// maxComplaints keeps a large file in the wrong format from flooding the terminal.
const maxComplaints = 20

// each visits every transcript that can be read. It prints why any other cannot, and then
// fails at the end.
func (r *recordings) each(files []string, bar *progress, visit func(replay.Transcript) error) error {
	faults := 0
	complain := func(fault error) {
		faults++
		if faults > maxComplaints {
			return
		}
		if errors.Is(fault, replay.ErrTooLarge) {
			fault = fmt.Errorf("%w; raise --max-transcript-bytes, or if these are many transcripts, write one a line", fault)
		}
		bar.clear()
		r.cmd.PrintErrln(phrase.Visible(fault.Error()))
	}
	defer bar.clear()
	defer r.limitMemory()()
	for _, given := range files {
		names, fault := r.filesOf(given)
		if fault != nil {
			complain(fault)
		}
		for _, name := range names {
			if err := r.eachIn(name, visit, complain); err != nil {
				return err
			}
		}
	}
	switch {
	case faults > maxComplaints:
		return fmt.Errorf("%d more could not be read", faults-maxComplaints)
	case faults > 0:
		return cli.ErrReported
	}
	return nil
}

// eachIn fails only if visit does, or the command is interrupted.
func (r *recordings) eachIn(name string, visit func(replay.Transcript) error, complain func(error)) error {
	file, fault := cli.OpenInput(r.cmd, name)
	if fault != nil {
		complain(fault)
		return nil
	}
	defer file.Close()
	if name == "-" {
		name = "stdin"
	}
	for t, fault := range replay.Read(file, name, *r.format, r.maxBytes) {
		if err := r.cmd.Context().Err(); err != nil {
			return err
		}
		if fault == nil && len(t.Messages) > r.maxMessages {
			fault = fmt.Errorf("%s: the transcript %.200q has more than the limit of %d messages; raise --max-transcript-messages", name, t.ID, r.maxMessages)
		}
		if fault != nil {
			complain(fault)
			continue
		}
		if err := visit(t); err != nil {
			return err
		}
	}
	return nil
}

// limitMemory has the garbage collector work harder near the size limit, where it would otherwise
// let the heap grow to twice what a transcript needs. GOMEMLIMIT wins.
func (r *recordings) limitMemory() (restore func()) {
	before := debug.SetMemoryLimit(-1)
	if before == math.MaxInt64 {
		debug.SetMemoryLimit(10 * int64(max(r.maxBytes, server.DefaultLimits.RequestBytes)))
	}
	return func() { debug.SetMemoryLimit(before) }
}
