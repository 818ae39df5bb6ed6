package tables

import (
	"context"
	"time"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
)

// ApprovalPlace is where an approval's body is sealed.
func ApprovalPlace(id string) []byte { return digest.Append(nil, "approval", id) }

// Approvals runs a query for IDs, as text, and bodies. Each approval has its status as of now.
func (db *DB) Approvals(ctx context.Context, pool postgres.Pool, now time.Time, sql string, args ...any) (found []*storagev1.Approval, err error) {
	var id string
	var body []byte
	err = pool.Each(ctx, sql, args, []any{&id, &body}, func() error {
		a := &storagev1.Approval{}
		if err := db.Unseal(body, ApprovalPlace(id), a); err != nil {
			return err
		}
		a.Approval.Status = session.Status(a.Approval, now)
		found = append(found, a)
		return nil
	})
	return found, err
}
