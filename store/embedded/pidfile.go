//go:build linux || darwin

package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	pidFileName = "postmaster.pid"
	// A server writes its pid file a moment before it makes its shared memory.
	startingTime = time.Second
)

// A pidRecord is what a server has written in its pid file. What cannot be read is zero.
type pidRecord struct {
	pid int
	// memoryKey names its System V shared memory.
	memoryKey int
	status    string
}

func (c *cluster) readPIDFile() (p pidRecord) {
	const pidLine, memoryLine, statusLine = 0, 6, 7
	text, _ := os.ReadFile(c.path(dataFolder, pidFileName)) // No file means no server.
	lines := strings.Split(string(text), "\n")
	firstWord := func(line int) string {
		if line >= len(lines) {
			return ""
		}
		word, _, _ := strings.Cut(strings.TrimSpace(lines[line]), " ")
		return word
	}
	p.pid, _ = strconv.Atoi(firstWord(pidLine))
	key, _ := strconv.ParseUint(firstWord(memoryLine), 10, 64)
	p.memoryKey = asKey(key)
	p.status = firstWord(statusLine)
	return p
}

// removeStalePIDFile clears the file of a server that is gone, and refuses to go on beside one that
// someone started by hand. The caller holds the lease, which proves our own last child dead.
//
// Postgres would refuse a file that a power cut has emptied or garbled, and one whose process ID has
// been reused, as is usual in a container. So this goes by shared memory, which every process of a
// server holds and no restart of the machine keeps. Postgres keys it by the data folder's inode, or
// by the next number that is free.
func (c *cluster) removeStalePIDFile(ctx context.Context) error {
	path := c.path(dataFolder, pidFileName)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	folder, err := os.Stat(c.path(dataFolder))
	if err != nil {
		return err
	}
	folderKey := asKey(folder.Sys().(*syscall.Stat_t).Ino)

	var running bool
	if pid := c.readPIDFile().pid; pid != 0 && pid == c.lastChild() {
		// Only a server that got the same ID could have written it since.
		inUse, creator := sharedMemory(folderKey)
		running = inUse && creator == pid
	} else {
		if !sleep(ctx, startingTime) {
			return ctx.Err()
		}
		byFolder, _ := sharedMemory(folderKey)
		byFile, _ := sharedMemory(c.readPIDFile().memoryKey)
		running = byFolder || byFile
	}
	if running {
		return fmt.Errorf("a Postgres that Interlock did not start is running in %s: stop it, or if there is none, remove %s",
			c.path(dataFolder), pidFileName)
	}
	return removeIfPresent(path)
}

// lastChild returns the process ID of the server that was last started here, or 0.
func (c *cluster) lastChild() int {
	text, _ := os.ReadFile(c.path(childFile)) // No file means no child yet.
	pid, _ := strconv.Atoi(string(text))
	return pid
}

func asKey(number uint64) int { return int(int32(number)) } //nolint:gosec // Postgres cuts it to 32 bits too.

// sharedMemory reports whether any process holds the segment with a key, and which one made it.
func sharedMemory(key int) (inUse bool, creator int) {
	if key == unix.IPC_PRIVATE {
		return false, 0
	}
	var segment unix.SysvShmDesc
	id, err := unix.SysvShmGet(key, 0, 0)
	if err == nil {
		_, err = unix.SysvShmCtl(id, unix.IPC_STAT, &segment)
	}
	if errors.Is(err, unix.EACCES) {
		// It is another user's. Only under root can that be Postgres's, and a container's root may not look.
		return os.Geteuid() == 0, 0
	}
	return err == nil && segment.Nattch > 0, int(segment.Cpid)
}
