// Package postgres connects to Postgres, directly or through a pooler, and runs queries with the
// settings and the time limits that the store relies on.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/interlock-pdp/interlock/migrations"
)

// A Target is a database that is ready for use, and the way to connect to it.
type Target struct {
	config *pgxpool.Config
	// pooled means that a pooler such as PgBouncer answers, so each transaction may get another server.
	pooled bool
	// suitable means that its defaults were, at start, the settings that the store relies on.
	suitable bool
}

// Connect finds out what answers at a URL, and brings its schema up to date.
func Connect(ctx context.Context, url string, log *slog.Logger) (Target, error) {
	config, verifiedByDefault, err := parseURL(url)
	if err != nil {
		return Target{}, err
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = QuickLimit
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = 6
	}

	// This connection inherits its client_encoding, which a migration needs to see.
	first := config.ConnConfig.Copy()
	first.DefaultQueryExecMode = pgx.QueryExecModeExec // Any pooler can carry it.
	conn, err := pgx.ConnectConfig(ctx, first)
	if err != nil {
		if verifiedByDefault {
			err = explainTLS(err)
		}
		return Target{}, Failure(err)
	}
	defer conn.Close(ctx)
	db := Target{config: config}
	if err := db.probe(ctx, conn); err != nil {
		return Target{}, Failure(err)
	}
	if err := migrations.Apply(ctx, conn, withSettings(pgx.TxOptions{})); err != nil {
		return Target{}, fmt.Errorf("set up the schema: %w", err)
	}
	encoding, err := clientEncoding(ctx, conn, log)
	if err != nil {
		return Target{}, Failure(err)
	}

	setTextFormats(config.ConnConfig, encoding)
	if !db.pooled {
		config.ConnConfig.AfterConnect = setForSession
	}
	// A pooler's next server may never have heard of a named statement. A mode that the URL sets stands.
	if db.pooled && !strings.Contains(url, "default_query_exec_mode") {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	return db, nil
}

// OnNotice has the pools that are opened from now on pass Postgres's notices to a handler.
func (t Target) OnNotice(handler pgconn.NoticeHandler) { t.config.ConnConfig.OnNotice = handler }

var errReadOnly = errors.New("it is read-only: connect to the primary, and turn default_transaction_read_only off for Interlock's role")

// probe learns what answers, and refuses a database that takes no writes. The store does not
// override default_transaction_read_only, by which operators fence a primary that they are leaving.
func (t *Target) probe(ctx context.Context, conn *pgx.Conn) error {
	var pid uint32
	var readOnly bool
	err := conn.QueryRow(ctx, `SELECT pg_backend_pid(), current_setting('transaction_read_only')::boolean, `+defaultsSuit()).Scan(&pid, &readOnly, &t.suitable)
	if err != nil {
		return err
	}
	if readOnly {
		return errReadOnly
	}
	t.pooled = pid != conn.PgConn().PID() // A pooler greets its client with a process ID of its own making.
	return nil
}

// clientEncoding returns the one under which stored text reads back as it was written.
func clientEncoding(ctx context.Context, conn *pgx.Conn, log *slog.Logger) (string, error) {
	var client, server string
	err := conn.QueryRow(ctx, `SELECT coalesce((SELECT client_encoding FROM deployment), 'UTF8'), current_setting('server_encoding')`).Scan(&client, &server)
	if err != nil {
		return "", err
	}
	unconverted := client == "UTF8" || client == "SQL_ASCII"
	if server != "UTF8" || !unconverted {
		log.Warn("the database does not hold its text as UTF-8, so some text cannot be stored: convert it as docs/database.md says",
			"encoding", server, "client_encoding", client)
	}
	return client, nil
}
