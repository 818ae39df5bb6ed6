package postgres

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// The settings in this file are those that the store relies on, whatever the server, the database,
// the role or the URL has as a default.

// setTextFormats has each connection ask for its formats at login. A pooler carries these few from
// server to server, at no cost if each is spelt as Postgres reports it.
func setTextFormats(config *pgx.ConnConfig, clientEncoding string) {
	for name, value := range map[string]string{
		"client_encoding": clientEncoding,
		// Other styles name a time's zone by an abbreviation, which may read back as another zone.
		"DateStyle":                   "ISO, MDY",
		"standard_conforming_strings": "on",
	} {
		maps.DeleteFunc(config.RuntimeParams, func(given, _ string) bool { return strings.EqualFold(given, name) })
		config.RuntimeParams[name] = value
	}
}

// settings are the others. Each value is Postgres's own default, spelt as Postgres reports it.
var settings = []struct{ name, value string }{
	// Each query has a limit of its own, and verification takes as long as the log needs.
	{"statement_timeout", "0"},
	{"lock_timeout", "0"},
	{"idle_in_transaction_session_timeout", "0"},
	{"transaction_timeout", "0"}, // Since Postgres 17.
	// Only a warning says that a commit did not wait for the standby.
	{"client_min_messages", "notice"},
	// A limit would make a search by tag skip records at random.
	{"gin_fuzzy_search_limit", "0"},
}

// setAll returns a statement that makes those settings that the server knows, for the transaction or for the session.
func setAll(local bool) string {
	var calls []string
	for _, s := range settings {
		calls = append(calls, fmt.Sprintf("CASE WHEN current_setting('%[1]s', true) IS NOT NULL THEN set_config('%[1]s', '%[2]s', %[3]t) END", s.name, s.value, local))
	}
	return "SELECT " + strings.Join(calls, ", ")
}

// defaultsSuit returns an SQL condition: that a transaction has the settings without making them.
func defaultsSuit() string {
	conditions := []string{"current_setting('transaction_isolation') = 'read committed'"}
	for _, s := range settings {
		conditions = append(conditions, fmt.Sprintf("coalesce(current_setting('%s', true) = '%s', true)", s.name, s.value))
	}
	return strings.Join(conditions, " AND ")
}

var setForTransaction = setAll(true)

// setForSession is for a connection with a server of its own, whose queries then cost nothing more.
func setForSession(ctx context.Context, conn *pgconn.PgConn) error {
	ctx, cancel := context.WithTimeout(ctx, QuickLimit)
	defer cancel()
	return conn.Exec(ctx, `SET default_transaction_isolation = 'read committed'; SET idle_session_timeout = 0; `+setAll(false)).Close()
}

// beginStatement takes read committed as the default: a statement that has waited for a lock must
// go on from what the other transaction left, where a stricter level would fail.
func beginStatement(options pgx.TxOptions) string {
	return fmt.Sprintf("BEGIN ISOLATION LEVEL %s %s", cmp.Or(options.IsoLevel, pgx.ReadCommitted), options.AccessMode)
}

// withSettings begins a transaction that has the settings, and leaves none behind.
func withSettings(options pgx.TxOptions) pgx.TxOptions {
	return pgx.TxOptions{BeginQuery: beginStatement(options) + "; " + setForTransaction}
}
