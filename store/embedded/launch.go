//go:build linux || darwin

package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	// leasePath is how a child on Linux names the lease, its first file after stderr.
	leasePath = "/proc/self/fd/3"

	maxLogSize  = 8 << 20
	logTailSize = 12 // lines
)

// launch starts Postgres and returns once it accepts connections.
func (c *cluster) launch(ctx context.Context) (*process, error) {
	lease, err := c.lease(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.removeStalePIDFile(ctx); err != nil {
		return nil, errors.Join(err, lease.Close())
	}
	if err := c.socket.reset(c.account); err != nil {
		return nil, errors.Join(err, lease.Close())
	}
	server, err := c.spawn(lease, "postgres", c.arguments()...)
	if err != nil {
		return nil, err
	}
	pid := strconv.Itoa(server.cmd.Process.Pid)
	if err := os.WriteFile(c.path(childFile), []byte(pid), 0o600); err != nil {
		return nil, errors.Join(err, server.stop())
	}
	for sleep(ctx, pollInterval) {
		select {
		case <-server.done:
			return nil, c.failure("postgres", server)
		default:
		}
		if published := c.readPIDFile(); published.pid == server.cmd.Process.Pid && published.status == "ready" {
			return server, nil
		}
	}
	return nil, errors.Join(ctx.Err(), server.stop())
}

// arguments holds the settings that postgresql.conf must not be able to change.
func (c *cluster) arguments() []string {
	socketDir := c.socket.dir
	if c.socket.link == "" {
		socketDir = filepath.Join(c.homePath, socketFolder)
	}
	args := []string{
		"-D", filepath.Join(c.homePath, dataFolder),
		"--listen_addresses=", "--port=" + port, "--unix_socket_permissions=0700",
		`--unix_socket_directories="` + strings.ReplaceAll(socketDir, `"`, `""`) + `"`,
		"--logging_collector=off", "--log_destination=stderr", "--log_checkpoints=off",
	}
	if c.durable {
		return append(args, "--fsync=on", "--synchronous_commit=on", "--full_page_writes=on")
	}
	return append(args, "--fsync=off", "--full_page_writes=off", "--max_connections=300")
}

// spawn starts one of Postgres's programs, hands the lease over to it, and logs its output.
func (c *cluster) spawn(lease *os.File, program string, args ...string) (*process, error) {
	defer func() { _ = lease.Close() }()
	path := c.path(logFile)
	c.logStart = 0
	if info, err := os.Stat(path); err == nil && info.Size() <= maxLogSize {
		c.logStart = info.Size()
	} else if err == nil {
		if err := os.Rename(path, path+".1"); err != nil {
			return nil, err
		}
	}
	output, err := os.OpenFile(filepath.Clean(path), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = output.Close() }()
	cmd := c.account.command(context.Background(), c.binaries.program(program), args...)
	cmd.Stdout = output
	cmd.Stderr = output
	cmd.ExtraFiles = []*os.File{lease}
	return startProcess(cmd)
}

// failure describes a child that has exited, with the last lines that it logged.
func (c *cluster) failure(program string, p *process) error {
	tail := make([]byte, 8<<10)
	n := 0
	if f, err := os.Open(c.path(logFile)); err == nil {
		if info, err := f.Stat(); err == nil {
			n, _ = f.ReadAt(tail, max(c.logStart, info.Size()-int64(len(tail)))) // Short at the end of the file.
		}
		_ = f.Close()
	}
	lines := strings.Split(strings.TrimSpace(string(tail[:n])), "\n")
	return fmt.Errorf("%s ended (%s); %s says:\n%s",
		program, p.cmd.ProcessState, c.path(logFile), strings.Join(lines[max(0, len(lines)-logTailSize):], "\n"))
}
