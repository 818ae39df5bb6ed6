package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// A process is a server that the benchmark has started, with its output in a file.
type process struct {
	cmd    *exec.Cmd
	output string
	exited chan struct{}
	// Only Interlock has both.
	grpcAddr, httpAddr string
}

func launch(ctx context.Context, dir string, env []string, program string, args ...string) (*process, error) {
	p := &process{cmd: exec.CommandContext(ctx, program, args...), output: filepath.Join(dir, "output"), exited: make(chan struct{})} //nolint:gosec // The user names the programs.
	output, err := os.Create(p.output)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = dir, append(os.Environ(), env...), output, output
	p.cmd.Cancel, p.cmd.WaitDelay = func() error { return p.cmd.Process.Signal(syscall.SIGTERM) }, time.Minute
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() { _ = p.cmd.Wait(); close(p.exited) }()
	return p, nil
}

// await tries until the server answers.
func (p *process) await(try func() error) error {
	for deadline := time.Now().Add(2 * time.Minute); ; {
		err := try()
		select {
		case <-p.exited:
			deadline = time.Time{}
		case <-time.After(50 * time.Millisecond):
		}
		if err == nil {
			return nil
		} else if time.Now().After(deadline) {
			said, _ := os.ReadFile(p.output)
			return fmt.Errorf("it does not answer: %w\n%.2000s", err, said)
		}
	}
}

func (p *process) pid() string { return strconv.Itoa(p.cmd.Process.Pid) }

// peakMegabytes is the most memory that the process has had resident. It is 0 but on Linux.
func (p *process) peakMegabytes() (n int) {
	status, _ := os.ReadFile("/proc/" + p.pid() + "/status")
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(line, &n)
	return n >> 10
}

// cpu returns the time used by a process and by those of its descendants that are running. It is 0 but on Linux.
func cpu(pid string) (own, descendants time.Duration) {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat") //nolint:gosec // It is a number.
	if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > 14 {
		ticks := func(i int) time.Duration {
			n, _ := strconv.Atoi(fields[i])
			return time.Duration(n) * 10 * time.Millisecond
		}
		own, descendants = ticks(11)+ticks(12), ticks(13)+ticks(14)
	}
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list) //nolint:gosec // It is under /proc.
		for child := range strings.FieldsSeq(string(children)) {
			a, b := cpu(child)
			descendants += a + b
		}
	}
	return own, descendants
}

// diskBytes leaves out Postgres's write-ahead log, which does not grow with the data.
func diskBytes(dir string) (n int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "pg_wal" {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			n += info.Size()
		}
		return nil
	})
	return n
}

var databaseURL = regexp.MustCompile(`url="?(postgres[^"\s]+)`)

// walWritten returns the bytes that Interlock's Postgres has put in its write-ahead log. It is 0 for any other server.
func (p *process) walWritten() (n int64, _ error) {
	if p.httpAddr == "" {
		return 0, nil
	}
	said, err := os.ReadFile(p.output)
	found := databaseURL.FindSubmatch(said)
	if found == nil {
		return 0, errors.Join(err, errors.New("it has not logged the URL of its database"))
	}
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, string(found[1]))
	if err != nil {
		return 0, err
	}
	err = conn.QueryRow(ctx, `SELECT (pg_current_wal_lsn() - '0/0')::bigint`).Scan(&n)
	return n, errors.Join(err, conn.Close(ctx))
}

func writeFiles(dir string, files map[string]string) (err error) {
	for name, text := range files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	return err
}
