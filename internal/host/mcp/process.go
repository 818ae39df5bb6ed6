package mcp

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// ownVariables starts the name of each of Interlock's, which hold keys.
const ownVariables = "INTERLOCK_"

// Command prepares an MCP server's process. It gets none of Interlock's variables.
func Command(ctx context.Context, argv []string, stderr io.Writer) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...) //nolint:gosec // The user names the server.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, ownVariables) })
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.Stderr, cmd.WaitDelay = stderr, 5*time.Second
	return cmd
}

// A process is a server that speaks on its standard input and output.
type process struct {
	input  io.WriteCloser
	lines  lineWriter
	output *io.PipeReader
	// exited closes once it has. Its output then ends with the error of its exit.
	exited chan struct{}
}

// startProcess takes what Command has prepared.
func startProcess(cmd *exec.Cmd) (*process, error) {
	output, outputPipe := io.Pipe()
	cmd.Stdout = outputPipe
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start the MCP server: %w", err)
	}
	p := &process{input: input, lines: lineWriter{to: input}, output: output, exited: make(chan struct{})}
	go func() {
		_ = outputPipe.CloseWithError(cmd.Wait())
		close(p.exited)
	}()
	return p, nil
}

func (p *process) send(line value) { p.lines.write(line) }

func (p *process) listen(r receiver) error { return eachLine(p.output, r.received) }

func (p *process) hangUp() { _ = p.input.Close() }
