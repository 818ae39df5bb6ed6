//go:build linux

package faults

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// A process is a child that outlives neither its test nor the test binary.
type process struct {
	cmd  *exec.Cmd
	done chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

func spawn(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{cmd: cmd, done: make(chan struct{})}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGQUIT
	cmd.Stdout, cmd.Stderr = p, p
	check(t, cmd.Start())
	go func() { _ = cmd.Wait(); close(p.done) }()
	t.Cleanup(func() {
		wasRunning := p.running()
		if p.stop(syscall.SIGQUIT); t.Failed() && wasRunning {
			log, _, _ := strings.Cut(p.log(), "SIGQUIT")
			t.Logf("the log of %s ends:\n%s", filepath.Base(cmd.Path), log[max(0, len(log)-2000):])
		}
	})
	return p
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}

func (p *process) log() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func (p *process) linesWith(text string) (lines []string) {
	for line := range strings.Lines(p.log()) {
		if strings.Contains(line, text) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (p *process) running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// stop returns once the process has ended, and so has every child that shares its output.
func (p *process) stop(signal syscall.Signal) {
	_ = p.cmd.Process.Signal(signal) // It fails only if the process has ended.
	<-p.done
}

// crash kills the process and its children, as if their host had failed. Postgres puts each child
// in a process group of its own, so they are found by their parent, which is frozen meanwhile.
func (p *process) crash() {
	if p.cmd.Process.Signal(syscall.SIGSTOP) != nil {
		return
	}
	files, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, file := range files {
		status, _ := os.ReadFile(file)
		pid, err := strconv.Atoi(filepath.Base(filepath.Dir(file)))
		if err == nil && strings.Contains(string(status), "\nPPid:\t"+strconv.Itoa(p.cmd.Process.Pid)+"\n") {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
	p.stop(syscall.SIGKILL)
}
