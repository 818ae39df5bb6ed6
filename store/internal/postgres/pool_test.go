package postgres

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const (
	oddDefaults = `-c default_transaction_isolation=serializable -c statement_timeout=7min -c lock_timeout=7min
		-c idle_in_transaction_session_timeout=7min -c client_min_messages=error -c gin_fuzzy_search_limit=1
		-c DateStyle=German -c standard_conforming_strings=off -c client_encoding=LATIN1`
	showSettings = `SELECT string_agg(current_setting(name), ' ') FROM unnest('{transaction_isolation, statement_timeout, lock_timeout,
		idle_in_transaction_session_timeout, client_min_messages, gin_fuzzy_search_limit, DateStyle, standard_conforming_strings,
		client_encoding}'::text[]) AS name`
	reliedOn = "read committed 0 0 0 notice 0 ISO, MDY on UTF8"
)

// oddPool has one connection, with defaults that the store cannot work under.
func oddPool(t *testing.T, pooled bool) Pool {
	url := pgtest.URL(t)
	t.Setenv("PGOPTIONS", oddDefaults)
	db, err := Connect(t.Context(), url, slog.New(slog.DiscardHandler))
	must(t, err)
	if db.suitable {
		t.Error("the odd defaults were taken to suit")
	}
	db.config.MaxConns = 1
	if pooled {
		db.pooled = true
		db.config.ConnConfig.AfterConnect = nil
	}
	p, err := db.OpenPool(t.Context(), SlowLimit)
	must(t, err)
	t.Cleanup(p.Close)
	return p
}

func TestEachWayThroughAPoolHasItsSettings(t *testing.T) {
	for name, pooled := range map[string]bool{"direct": false, "pooled": true} {
		t.Run(name, func(t *testing.T) {
			p, ctx := oddPool(t, pooled), t.Context()
			for way, read := range map[string]func(got *string) error{
				"one": func(got *string) error { return p.One(ctx, showSettings, nil, got) },
				"search": func(got *string) error {
					return p.Each(ctx, showSettings, new(Where).Args(), []any{got}, func() error { return nil })
				},
				"batch": func(got *string) error {
					var b pgx.Batch
					b.Queue(showSettings).QueryRow(func(row pgx.Row) error { return row.Scan(got) })
					return p.SendBatch(ctx, &b).Close()
				},
				"transaction": func(got *string) error {
					return pgx.BeginTxFunc(ctx, p, pgx.TxOptions{}, func(tx pgx.Tx) error { return tx.QueryRow(ctx, showSettings).Scan(got) })
				},
			} {
				var got string
				if err := read(&got); err != nil || got != reliedOn {
					t.Errorf("%s: got %q, %v", way, got, err)
				}
			}
			var left string
			must(t, p.pool.QueryRow(ctx, showSettings).Scan(&left))
			if pooled && !strings.HasPrefix(left, "serializable 7min 7min 7min error 1 ") {
				t.Errorf("the pooler's next client would get %q", left)
			}
		})
	}
}

func TestTheDefaultsOfPostgresItselfSuit(t *testing.T) {
	db, err := Connect(t.Context(), pgtest.URL(t), slog.New(slog.DiscardHandler))
	if err != nil || !db.suitable {
		t.Errorf("got %+v, %v", db, err)
	}
}

func TestBehindAPoolerAQueryFailsAsItDoesWithout(t *testing.T) {
	p, ctx := oddPool(t, true), t.Context()
	must(t, p.Exec(ctx, `CREATE TABLE late (n integer UNIQUE DEFERRABLE INITIALLY DEFERRED)`))
	const failsAtCommit = `INSERT INTO late VALUES (1), (1) RETURNING n`
	var n int
	for _, sql := range []string{failsAtCommit, `SELECT 1 / (2 - n) FROM generate_series(1, 2) AS n`} {
		if err := p.One(ctx, sql, nil, &n); !IsRefusal(err) {
			t.Errorf("one of %s: got %v", sql, err)
		}
		if err := p.Each(ctx, sql, nil, []any{&n}, func() error { return nil }); !IsRefusal(err) {
			t.Errorf("each of %s: got %v", sql, err)
		}
	}
	if err := p.One(ctx, `SELECT nonsense`, nil, &n); !errors.Is(err, ErrUnavailable) {
		t.Errorf("a statement that cannot be prepared: got %v", err)
	}
	if err := p.One(ctx, `SELECT n FROM late`, nil, &n); !errors.Is(err, ErrNotFound) {
		t.Errorf("no row: got %v", err)
	}
	enough := errors.New("enough")
	if err := p.Each(ctx, `SELECT generate_series(1, 9)`, nil, []any{&n}, func() error { return enough }); !errors.Is(err, enough) {
		t.Errorf("a reader that stops: got %v", err)
	}
	must(t, p.One(ctx, `SELECT 1`, nil, &n)) // Its one connection was given back each time.
}
