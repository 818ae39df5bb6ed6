// Package migrations holds the database schema. A released migration is never edited.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"fmt"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

//go:embed *.sql
var files embed.FS

// Apply brings the schema up to date. Replicas that start together take turns, under an advisory
// lock. It refuses a schema from a later release, whose rules this one might not keep.
func Apply(ctx context.Context, db *sql.DB) error {
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithSessionLocker(locker), goose.WithTableName("interlock_migrations"))
	if err != nil {
		return err
	}
	// Up looks for pending migrations before it takes the lock, and would race to create the table.
	if _, err := provider.Status(ctx); err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err == nil && current > known {
		err = fmt.Errorf("the schema is at version %d, and this version of Interlock knows only %d: upgrade Interlock", current, known)
	}
	return err
}
