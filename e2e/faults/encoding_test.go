//go:build linux

package faults

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

// createEncoded makes a database whose connections get a client_encoding by default, if one is given.
func (n *node) createEncoded(name, encoding, client string) (url string) {
	admin := n.url("admin", "postgres")
	check(n.t, query(admin, fmt.Sprintf("CREATE DATABASE %s OWNER interlock ENCODING '%s' LOCALE 'C' TEMPLATE template0", name, encoding)))
	if client != "" {
		check(n.t, query(admin, fmt.Sprintf("ALTER ROLE interlock IN DATABASE %s SET client_encoding = '%s'", name, client)))
	}
	return n.url("interlock", name)
}

// wantRefusal waits for a replica to end, and looks for each part in its log.
func (r *replica) wantRefusal(parts ...string) {
	r.t.Helper()
	eventually(r.t, func() error {
		if len(r.logged("serving")) > 0 {
			r.t.Fatal("the replica started")
		}
		return unless(!r.running(), "the replica never ended")
	})
	for _, part := range parts {
		if !strings.Contains(r.log(), part) {
			r.t.Errorf("the log lacks %q:\n%s", part, r.log())
		}
	}
}

// store puts a text in each kind of column: a key's name, a record's tool, and a session's route.
func (r *replica) store(text string) {
	r.t.Helper()
	r.apply(smallShop)
	_, err := r.CreateKey(asAdmin, &v1.CreateKeyRequest{Name: text, Scopes: []string{"evaluate"}})
	check(r.t, err)
	request := call("session of "+text, "", text, "{}")
	request.History.Route = text
	_, err = r.Evaluate(asAdmin, request)
	check(r.t, err)
}

// wantStored also verifies the log.
func (r *replica) wantStored(texts ...string) {
	r.t.Helper()
	keys, err := r.ListKeys(asAdmin, &v1.ListKeysRequest{})
	check(r.t, err)
	for _, text := range texts {
		decisions, err := r.ListDecisions(asAdmin, &v1.ListDecisionsRequest{Tool: text})
		check(r.t, err)
		sessions, err := r.ListSessions(asAdmin, &v1.ListSessionsRequest{Route: text})
		check(r.t, err)
		if len(decisions.Decisions) != 1 || len(sessions.Sessions) != 1 || !slices.ContainsFunc(keys.Keys, func(k *v1.Key) bool { return k.Name == text }) {
			r.t.Errorf("%q: got %v, %v and %v", text, decisions, sessions, keys)
		}
	}
	r.wantVerified()
}

func (r *replica) wantVerified() {
	r.t.Helper()
	path, err := interlock()
	check(r.t, err)
	verify := exec.CommandContext(r.t.Context(), path, "audit", "verify", "--server", r.logged("serving")[0].GRPC)
	verify.Env = []string{"INTERLOCK_KEY=" + servertest.AdminKey}
	if out, err := verify.CombinedOutput(); err != nil {
		r.t.Errorf("audit verify: %v\n%s", err, out)
	}
}

// storedName returns the bytes of the latest key's name, in the database's own encoding.
func storedName(t *testing.T, url string) (name string) {
	check(t, query(url, "SELECT encode(convert_to(name, getdatabaseencoding()), 'hex') FROM keys ORDER BY id DESC LIMIT 1", &name))
	return name
}

const anyText = "支払Á\u2028🙂"

func TestANewDatabaseMustBeUTF8AndItsClientEncodingHasNoSay(t *testing.T) {
	t.Parallel()
	db := newPrimary(t)
	for _, encoding := range []string{"SQL_ASCII", "LATIN1", "EUC_JP"} {
		url := db.createEncoded(strings.ToLower(encoding), encoding, "UTF8")
		launch(t, secrets, "--database-url", url).wantRefusal("encoding is "+encoding, "ENCODING 'UTF8'")
		var made int
		check(t, query(url, "SELECT count(*) FROM pg_class WHERE relnamespace = 'public'::regnamespace", &made))
		if made > 0 {
			t.Errorf("%s: it made %d tables and indexes", encoding, made)
		}
	}

	url := db.owner()
	check(t, query(db.admin(), "ALTER DATABASE interlock SET client_encoding = 'LATIN1'"))
	_, pooled := bounce(t, db, "transaction", 4)
	serve(t, pooled).store(anyText)
	serve(t, url).wantStored(anyText)
	if got := storedName(t, url); got != fmt.Sprintf("%x", anyText) {
		t.Errorf("it stored %s", got)
	}
}

var fixtureSecrets = []string{"INTERLOCK_SECRET=the secret of the fixtures, for tests only", secrets[1]}

// fill gives a database the schema and the data of version 0.1.
func fill(t *testing.T, url string) {
	fixture, err := os.ReadFile("../testdata/databases/v0.1/database.sql")
	check(t, err)
	check(t, query(url, string(fixture)))
}

// convert runs the manual's commands.
func (n *node) convert(from, to string) {
	manual, err := os.ReadFile("../../docs/database.md")
	check(n.t, err)
	commands := regexp.MustCompile("(?s)## Converting to UTF-8.*?```sh\n(.*?)```").FindSubmatch(manual)[1]
	shell := exec.CommandContext(n.t.Context(), "sh", "-c", string(commands))
	shell.Dir = n.t.TempDir()
	shell.Env = []string{"INTERLOCK_DATABASE_URL=" + from, "EMPTY_DATABASE_URL=" + to, "PATH=" + filepath.Dir(n.programs.Path("psql")) + ":" + os.Getenv("PATH")}
	if out, err := shell.CombinedOutput(); err != nil {
		n.t.Fatalf("the conversion: %v\n%s", err, out)
	}
}

func TestADatabaseThatWasFilledInAnotherEncodingOpensAndConverts(t *testing.T) {
	t.Parallel()
	db := newPrimary(t)
	const warning = "does not hold its text as UTF-8"
	for i, tc := range []struct {
		encoding, client string
		// stored is what version 0.1 stores for "Zoë", and other a further text that the database can hold.
		stored, other string
	}{
		{"SQL_ASCII", "", "5a6fc3ab", anyText},
		{"LATIN1", "", "5a6fc3ab", anyText},
		{"WIN1252", "", "5a6fc3ab", anyText},
		{"EUC_JP", "", "5a6fc3ab", "café"},
		{"LATIN1", "UTF8", "5a6feb", "café"},
		{"UTF8", "LATIN1", "5a6fc383c2ab", anyText},
	} {
		t.Run(tc.encoding+" "+tc.client, func(t *testing.T) {
			old := db.createEncoded(fmt.Sprint("old", i), tc.encoding, tc.client)
			fill(t, old)
			r := launch(t, fixtureSecrets, "--database-url", old).ready()
			r.store(tc.other)
			r.store("Zoë")
			if got := storedName(t, old); got != tc.stored || !strings.Contains(r.log(), warning) {
				t.Errorf("it stored %s, and logged:\n%s", got, r.log())
			}
			r.stop(syscall.SIGTERM)

			r = launch(t, fixtureSecrets, "--database-url", old+" client_encoding=UTF8").ready() // The default has changed since.
			r.wantStored("Zoë", tc.other)
			r.stop(syscall.SIGTERM)

			converted := db.createEncoded(fmt.Sprint("new", i), "UTF8", tc.client)
			db.convert(old, converted)
			r = launch(t, fixtureSecrets, "--database-url", converted).ready()
			if got := storedName(t, converted); got != "5a6fc3ab" || strings.Contains(r.log(), warning) {
				t.Errorf("the conversion left %s, and the log has:\n%s", got, r.log())
			}
			r.store(anyText + "!")
			r.wantStored("Zoë", tc.other, anyText+"!")
		})
	}
}

func TestAnOrdinaryRestoreIntoUTF8StillVerifies(t *testing.T) {
	t.Parallel()
	db := newPrimary(t)
	old := db.createEncoded("old", "LATIN1", "")
	fill(t, old)
	launch(t, fixtureSecrets, "--database-url", old).ready().store(anyText)
	db.restore(db.dump(old), db.owner())
	launch(t, fixtureSecrets, "--database-url", db.owner()).ready().wantStored(anyText)
}
