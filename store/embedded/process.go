//go:build linux || darwin

package embedded

import (
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

// How long Postgres gets to obey each signal.
const stopPatience = 20 * time.Second

// A process is a child that gets SIGINT, Postgres's fast shutdown, when this process ends.
type process struct {
	cmd  *exec.Cmd
	done chan struct{}
	// err is how it ended, once done is closed.
	err error
}

func startProcess(cmd *exec.Cmd) (*process, error) {
	p := &process{cmd: cmd, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux signals the child when the thread that forked it ends, and Go ends a thread if a
		// goroutine exits while locked to it. So keep this thread for as long as the child lives.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		release, err := startTied(cmd)
		started <- err
		if err != nil {
			return
		}
		p.err = cmd.Wait()
		release()
		close(p.done)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// stop asks for a fast shutdown, then an immediate one, and then kills. None loses a commit.
func (p *process) stop() error {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGKILL} {
		_ = p.cmd.Process.Signal(signal) // It fails only if the process has ended.
		select {
		case <-p.done:
			if p.err != nil {
				return fmt.Errorf("embedded Postgres did not shut down cleanly: %w", p.err)
			}
			return nil
		case <-time.After(stopPatience):
		}
	}
	return fmt.Errorf("embedded Postgres (process %d) does not stop", p.cmd.Process.Pid)
}

// watch stands in for Linux's parent-death signal. A shell waits on a pipe, which closes however
// this process ends, and then signals the child. Call release once the child is gone.
func watch(pid int) (pipe io.Closer, release func(), err error) {
	watcher := exec.Command("/bin/sh", "-c", `read -r _; kill -INT "$0"`, strconv.Itoa(pid)) //nolint:gosec,noctx // A number; release ends it.
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err = watcher.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	if err := watcher.Start(); err != nil {
		return nil, nil, err
	}
	return pipe, func() {
		_ = watcher.Process.Kill()
		_ = watcher.Wait()
	}, nil
}
