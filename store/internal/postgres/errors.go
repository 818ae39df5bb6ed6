package postgres

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// The store exports these, and says what they mean.
var (
	ErrNotFound    = errors.New("not found")
	ErrUnavailable = errors.New("the database is unavailable")
)

// Failure classifies an error of the driver.
func Failure(err error) error {
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return ErrNotFound
	case err == nil || IsRefusal(err):
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// IsRefusal reports whether Postgres refused the data itself, so that trying again cannot help.
func IsRefusal(err error) bool {
	pg, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (strings.HasPrefix(pg.Code, "22") || strings.HasPrefix(pg.Code, "23") || strings.HasPrefix(pg.Code, "54"))
}
