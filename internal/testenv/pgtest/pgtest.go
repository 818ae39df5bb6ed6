// Package pgtest gives each test an empty schema in a real Postgres.
//
//	func TestMain(m *testing.M) { pgtest.Main(m) }
//
//	func TestSomething(t *testing.T) {
//		pool, err := pgxpool.New(t.Context(), pgtest.URL(t))
//		...
//	}
//
// The schemas share one database, and with it advisory locks and notification channels.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/interlock-pdp/interlock/store/embedded"
)

// database returns the URL of the test binary's Postgres. Main sets it.
var database func() (string, error)

// Main runs the tests and exits. They use the Postgres at INTERLOCK_TEST_DATABASE_URL if that is
// set, and otherwise a temporary one that starts when a test first asks for it.
func Main(m *testing.M) {
	var temporary temporaryServer
	database = sync.OnceValues(func() (string, error) {
		if url := os.Getenv("INTERLOCK_TEST_DATABASE_URL"); url != "" {
			return url, nil
		}
		return temporary.start()
	})
	code := m.Run()
	if err := temporary.remove(); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		code = max(code, 1)
	}
	os.Exit(code)
}

// URL returns a connection string whose search_path is a new, empty schema. The schema is dropped
// when the test ends, after the cleanups that the test registers later.
func URL(t testing.TB) string {
	t.Helper()
	if database == nil {
		t.Fatal("pgtest: call pgtest.Main from TestMain")
	}
	url, err := database()
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	schema := "test_" + strings.ToLower(rand.Text())
	if err := execute(url, "CREATE SCHEMA "+schema); err != nil {
		t.Fatalf("pgtest: create a schema: %v", err)
	}
	t.Cleanup(func() {
		if err := execute(url, "DROP SCHEMA IF EXISTS "+schema+" CASCADE"); err != nil {
			t.Errorf("pgtest: drop the schema (is a transaction still open?): %v", err)
		}
	})
	return withSearchPath(url, schema)
}

// withSearchPath takes a URL or a list of keywords and values.
func withSearchPath(url, schema string) string {
	separator := "?"
	if !strings.Contains(url, "://") {
		separator = " "
	} else if strings.Contains(url, "?") {
		separator = "&"
	}
	return url + separator + "search_path=" + schema
}

func execute(url, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}

type temporaryServer struct {
	dir    string
	server *embedded.Server
}

func (s *temporaryServer) start() (url string, err error) {
	if s.dir, err = os.MkdirTemp("", "pgtest-"); err != nil {
		return "", err
	}
	if s.server, err = embedded.StartDisposable(context.Background(), s.dir, nil); err != nil {
		return "", err
	}
	return s.server.URL(), nil
}

func (s *temporaryServer) remove() (err error) {
	if s.server != nil {
		err = s.server.Stop()
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}
