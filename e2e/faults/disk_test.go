//go:build linux

package faults

import (
	"fmt"
	"os"
	"syscall"
	"testing"
)

const roomyDisk = "size=4g"

// withDisk puts the tables on a file system that can be filled, if the test may mount one. The
// write-ahead log stays on the real disk, so each commit is still flushed.
func (n *node) withDisk() *node {
	check(n.t, os.Mkdir(n.data(), 0o700))
	if n.hasDisk = syscall.Mount("tmpfs", n.data(), "tmpfs", 0, roomyDisk+",mode=700") == nil; n.hasDisk {
		n.t.Cleanup(n.unmount)
	}
	check(n.t, n.programs.Give(n.data()))
	return n
}

func (n *node) unmount() {
	if n.hasDisk {
		check(n.t, syscall.Unmount(n.data(), syscall.MNT_DETACH))
		n.hasDisk = false
	}
}

// fillDisk shrinks the file system to what it holds.
func (n *node) fillDisk() {
	eventually(n.t, func() error {
		var disk syscall.Statfs_t
		check(n.t, syscall.Statfs(n.data(), &disk))
		return syscall.Mount("", n.data(), "", syscall.MS_REMOUNT, fmt.Sprint("nr_blocks=", disk.Blocks-disk.Bfree))
	})
}

// makeRoom also starts Postgres, if it has given up.
func (n *node) makeRoom() {
	check(n.t, syscall.Mount("", n.data(), "", syscall.MS_REMOUNT, roomyDisk))
	eventually(n.t, func() error {
		if !n.running() {
			n.start()
		}
		return query(n.admin(), "SELECT true")
	})
}

func TestAReplicaIsNotReadyOnAFullDiskAndRecoversWithNoCalls(t *testing.T) {
	t.Parallel()
	db := newNode(t).withDisk().initialize()
	if !db.hasDisk {
		t.Skip("it takes root to mount a file system")
	}
	r := serve(t, db.owner())
	r.apply("{agent: shop, tools: [{name: pay}]}")
	r.want(allow, call("s", "", "pay", "{}"))
	r.awaitReady(true)

	db.fillDisk()
	eventually(t, func() error {
		_, err := r.Evaluate(asAdmin, call("s", "", "pay", "{}"))
		return unless(err != nil, "no call failed")
	})
	r.awaitReady(false)
	eventually(t, func() error {
		return unless(len(db.linesWith("probe_room")) >= 2, "the replica never probed")
	})
	if r.isReady() {
		t.Error("it is ready again, and the disk is still full")
	}

	db.makeRoom()
	r.awaitReady(true)
	r.want(allow, call("s", "", "pay", "{}"))
}
