package migrations

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// A site is the schema that Interlock's tables go in: the first of the search_path that exists.
type site struct {
	// schema and role are quoted for SQL.
	schema, role string
	// encoding is that of the database.
	encoding string
	contents
	// hidden is a later schema of the search_path that holds Interlock's data, if this one holds none.
	hidden string
}

// contents is what a schema has of Interlock's.
type contents struct {
	versions []int64
	// holdsData is false until a server has started on it.
	holdsData bool
}

func (c contents) begun() bool { return c.versions != nil }

func (c contents) has(version int64) bool { return slices.Contains(c.versions, version) }

func survey(ctx context.Context, tx pgx.Tx) (s site, err error) {
	var path []string
	err = tx.QueryRow(ctx, `SELECT ARRAY (SELECT quote_ident(name) FROM unnest(current_schemas(false)) AS name),
		quote_ident(current_user), current_setting('server_encoding')`).Scan(&path, &s.role, &s.encoding)
	if err != nil {
		return s, err
	}
	if len(path) == 0 {
		return s, fmt.Errorf("the search_path names no schema that exists and that the role %s may use: create one, or change the search_path", s.role)
	}
	s.schema = path[0]
	s.contents, err = contentsOf(ctx, tx, s.schema)
	if err != nil || s.holdsData {
		return s, err
	}
	s.hidden, err = firstWithData(ctx, tx, path[1:])
	return s, err
}

// firstWithData returns the first schema with data of Interlock's that this role may read, if any.
func firstWithData(ctx context.Context, tx pgx.Tx, schemas []string) (string, error) {
	for _, schema := range schemas {
		var readable bool
		err := tx.QueryRow(ctx, `SELECT coalesce(has_table_privilege(to_regclass($1), 'SELECT') AND has_table_privilege(to_regclass($2), 'SELECT'), false)`,
			schema+".interlock_migrations", schema+".deployment").Scan(&readable)
		if err != nil {
			return "", err
		}
		if !readable {
			continue
		}
		c, err := contentsOf(ctx, tx, schema)
		if err != nil || c.holdsData {
			return schema, err
		}
	}
	return "", nil
}

func contentsOf(ctx context.Context, tx pgx.Tx, schema string) (c contents, err error) {
	versions := schema + ".interlock_migrations"
	var exists bool
	err = tx.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL`, versions).Scan(&exists)
	if err != nil || !exists {
		return c, err
	}
	err = tx.QueryRow(ctx, `SELECT ARRAY (SELECT version_id FROM `+versions+`)`).Scan(&c.versions)
	if err != nil {
		return c, fmt.Errorf("read %s: %w", versions, err)
	}
	if !c.has(1) { // A table named deployment is then another application's.
		return c, nil
	}
	err = tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+schema+`.deployment)`).Scan(&c.holdsData)
	return c, err
}

// refusal says why Interlock must not be set up here, or is nil.
func (s site) refusal(list []migration) error {
	known := list[len(list)-1].version
	switch {
	case len(s.versions) > 0 && slices.Max(s.versions) > known: // This release might not keep its rules.
		return fmt.Errorf("the schema is at version %d, and this version of Interlock knows only %d: upgrade Interlock", slices.Max(s.versions), known)
	case s.hidden != "": // Starting afresh would forget every policy and all that was spent.
		return fmt.Errorf("the data of Interlock is in the schema %[1]s, but the search_path puts %[2]s first: "+
			"set the search_path to %[1]s, or to %[2]s alone for a new deployment", s.hidden, s.schema)
	case !s.holdsData && s.encoding != "UTF8":
		return fmt.Errorf("the database's encoding is %s, and Interlock needs UTF8: "+
			"use one made with CREATE DATABASE interlock OWNER %s ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0", s.encoding, s.role)
	}
	return nil
}

// isClash reports whether the name of a table, an index, a type or a function was taken.
func isClash(err error) bool {
	const duplicateTable, duplicateObject, duplicateFunction = "42P07", "42710", "42723"
	return slices.Contains([]string{duplicateTable, duplicateObject, duplicateFunction}, codeOf(err))
}

func (s site) explainClash(clash error, list []migration) error {
	clash = fmt.Errorf("a name that Interlock needs is taken in the schema %s, so nothing was changed: %w", s.schema, clash)
	if s.holdsData {
		return errors.Join(clash, errors.New("rename that object, or move it to another schema"))
	}
	wayOut := fmt.Errorf("give Interlock a database of its own, or a schema (CREATE SCHEMA interlock AUTHORIZATION %s) "+
		"and search_path=interlock, in its URL or as the default of a role that is its alone", s.role)
	if !s.begun() {
		return errors.Join(clash, wayOut)
	}
	return errors.Join(clash, wayOut, fmt.Errorf("an earlier start left a part of Interlock's schema here, with no data; to remove it: %s", s.dropLeftovers(list)))
}

var creation = regexp.MustCompile(`(?m)^CREATE (TABLE|FUNCTION) (\w+)`)

// dropLeftovers returns the SQL that drops what the applied migrations made, last made first. It is
// for the operator to run, since another application may have begun to use a table that it found.
func (s site) dropLeftovers(list []migration) string {
	drops := []string{"DROP TABLE " + s.schema + ".interlock_migrations;"}
	for _, m := range list {
		if !s.has(m.version) {
			continue
		}
		for _, made := range creation.FindAllStringSubmatch(m.sql, -1) {
			drops = append(drops, fmt.Sprintf("DROP %s %s.%s;", made[1], s.schema, made[2]))
		}
	}
	slices.Reverse(drops)
	return strings.Join(drops, " ")
}
