// Package upkeep verifies, erases and prunes the audit log, and rotates the secret. It runs beside
// live calls, and none of them waits for it longer than one short transaction.
package upkeep

import (
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// An Upkeep works on a store's database, until that store is closed. It is safe for concurrent use.
type Upkeep struct{ db *tables.DB }

// New is for the store, whose Upkeep method gives everyone else theirs.
func New(db *tables.DB) *Upkeep { return &Upkeep{db: db} }
