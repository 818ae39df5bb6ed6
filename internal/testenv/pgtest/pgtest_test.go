package pgtest

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestMain(m *testing.M) { Main(m) }

func connect(t *testing.T) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), URL(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func TestEachURLHasASchemaOfItsOwn(t *testing.T) {
	for range 2 {
		if _, err := connect(t).Exec(t.Context(), "CREATE TABLE notes (body text)"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSchemaIsDroppedWithItsTest(t *testing.T) {
	var schema string
	t.Run("user", func(t *testing.T) {
		if err := connect(t).QueryRow(t.Context(), "SELECT current_schema()").Scan(&schema); err != nil {
			t.Fatal(err)
		}
	})
	var left int
	err := connect(t).QueryRow(t.Context(), "SELECT count(*) FROM pg_namespace WHERE nspname = $1", schema).Scan(&left)
	if err != nil || left != 0 {
		t.Fatalf("schemas named %q: %d, %v", schema, left, err)
	}
}

func TestSearchPathJoinsEveryFormOfConnectionString(t *testing.T) {
	for _, url := range []string{"postgres://u@h/d", "postgres://u@h/d?sslmode=disable", "host=h dbname=d"} {
		config, err := pgx.ParseConfig(withSearchPath(url, "s"))
		if err != nil {
			t.Fatal(err)
		}
		if config.Database != "d" || config.RuntimeParams["search_path"] != "s" {
			t.Errorf("%s: database %q, parameters %v", url, config.Database, config.RuntimeParams)
		}
	}
}
