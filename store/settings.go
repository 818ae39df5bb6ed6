package store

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

// setAll returns a statement that makes the other settings, for the transaction or for the session.
func setAll(local bool) string {
	set := func(name, value string) string { return fmt.Sprintf("set_config('%s', '%s', %t)", name, value, local) }
	return "SELECT " + strings.Join([]string{
		// Each query has a limit of its own, and verification takes as long as the log needs.
		set("statement_timeout", "0"),
		set("lock_timeout", "0"),
		set("idle_in_transaction_session_timeout", "0"),
		"CASE WHEN current_setting('transaction_timeout', true) IS NOT NULL THEN " + set("transaction_timeout", "0") + " END", // Since Postgres 17.
		// Only a warning says that a commit did not wait for the standby.
		set("client_min_messages", "warning"),
		// A limit would make a search by tag skip records at random.
		set("gin_fuzzy_search_limit", "0"),
	}, ", ")
}

var setForTransaction = setAll(true)

// setForSession is for a connection with a server of its own, whose queries then cost nothing more.
func setForSession(ctx context.Context, conn *pgconn.PgConn) error {
	ctx, cancel := context.WithTimeout(ctx, quickLimit)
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
