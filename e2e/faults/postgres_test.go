//go:build linux

package faults

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/interlock-pdp/interlock/e2e/internal/pgproxy"
	"github.com/interlock-pdp/interlock/store/embedded"
)

const settings = `
listen_addresses = ''
shared_buffers = 32MB
wal_keep_size = 256MB
wal_retrieve_retry_interval = 50ms
`

// A node is one Postgres server. Its folder holds its data, its write-ahead log and its socket.
type node struct {
	*process
	t        *testing.T
	programs embedded.Programs
	dir      string
	// hasDisk means that its data has a file system of its own.
	hasDisk bool
}

func newNode(t *testing.T) *node {
	programs, err := embedded.Installed(t.Context())
	if err != nil {
		t.Skip(err)
	}
	dir, err := os.MkdirTemp("/tmp", "faults-") // Postgres's user can reach it, and a socket's path must be short.
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	check(t, programs.Give(dir))
	return &node{t: t, programs: programs, dir: dir}
}

// newPrimary starts a server with an empty database "interlock", whose owner has no other rights.
func newPrimary(t *testing.T) *node { return newNode(t).initialize() }

func (n *node) initialize() *node {
	t := n.t
	n.run("initdb", "--pgdata", n.data(), "--waldir", n.wal(), "--username=admin", "--auth=trust", "--encoding=UTF8", "--no-sync", "--wal-segsize=1")
	check(t, os.WriteFile(filepath.Join(n.data(), "postgresql.conf"), []byte(settings), 0o600)) // It keeps its owner.
	n.start()
	check(t, query(n.url("admin", "postgres"), "CREATE ROLE interlock LOGIN"))
	n.createDatabase("interlock")
	return n
}

func (n *node) data() string { return filepath.Join(n.dir, "data") }

func (n *node) wal() string { return filepath.Join(n.dir, "wal") }

func (n *node) url(user, database string) string {
	return fmt.Sprintf("host=%s port=5432 user=%s dbname=%s sslmode=disable", n.dir, user, database)
}

func (n *node) admin() string { return n.url("admin", "interlock") }
func (n *node) owner() string { return n.url("interlock", "interlock") }

func (n *node) createDatabase(name string) (url string) {
	check(n.t, query(n.url("admin", "postgres"), "CREATE DATABASE "+name+" OWNER interlock"))
	return n.url("interlock", name)
}

func (n *node) run(program string, args ...string) {
	n.t.Helper()
	if out, err := n.programs.Command(n.t.Context(), n.programs.Path(program), args...).CombinedOutput(); err != nil {
		n.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func (n *node) start() {
	n.process = spawn(n.t, n.programs.Command(context.Background(), n.programs.Path("postgres"), "-D", n.data(), "-k", n.dir))
	await(n.t, n.url("admin", "postgres"), "SELECT true")
}

// A pair is a primary and its synchronous standby behind one address, as a managed Postgres is.
type pair struct {
	t                *testing.T
	primary, standby *node
	// front carries the replicas' connections, and link the standby's.
	front, link *pgproxy.Proxy
}

func newPair(t *testing.T) *pair {
	p := &pair{t: t, primary: newNode(t).withDisk().initialize()}
	p.front, p.link = pgproxy.New(t, p.primary.owner()), pgproxy.New(t, p.primary.admin())
	p.waitFor("*")
	p.buildStandby()
	return p
}

// waitFor names the standbys that commits wait for.
func (p *pair) waitFor(names string) {
	check(p.t, query(p.primary.admin(), "ALTER SYSTEM SET synchronous_standby_names = '"+names+"'"))
	check(p.t, query(p.primary.admin(), "SELECT pg_reload_conf()"))
	await(p.t, p.primary.admin(), "SELECT current_setting('synchronous_standby_names') = '"+names+"'")
}

func (p *pair) buildStandby() {
	p.link.Route(p.t, p.primary.admin())
	p.link.SetDown(false)
	p.standby = newNode(p.t).withDisk()
	p.standby.run("pg_basebackup", "--dbname", p.link.URL+" gssencmode=disable", "--pgdata", p.standby.data(), "--waldir", p.standby.wal(),
		"--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest")
	p.standby.start()
	await(p.t, p.primary.admin(), "SELECT count(*) > 0 FROM pg_stat_replication WHERE state = 'streaming'")
}

// failOver loses the primary for good. Commits then wait until the new one has a standby of its own.
func (p *pair) failOver() {
	p.primary.crash()
	p.primary.unmount()
	check(p.t, os.RemoveAll(p.primary.dir))
	p.primary = p.standby
	check(p.t, query(p.primary.admin(), "SELECT pg_promote(false)"))
	await(p.t, p.primary.admin(), "SELECT NOT pg_is_in_recovery()")
	p.front.Route(p.t, p.primary.owner())
	p.buildStandby()
}

// awaitStuckCommit returns once a batch is on the primary, and waits for the standby.
func (p *pair) awaitStuckCommit() {
	await(p.t, p.primary.admin(), `SELECT count(*) > 0 FROM pg_stat_activity JOIN pg_locks USING (pid)
		WHERE wait_event = 'SyncRep' AND relation = 'records'::regclass`)
}
