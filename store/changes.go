package store

import (
	"context"
	"strconv"

	"github.com/google/uuid"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// RecordChange logs a change that alters no policy or key, and gives it its ID and sequence number.
func (s *Store) RecordChange(ctx context.Context, c *v1.Change) error {
	return s.db.RecordChange(ctx, c)
}

// ConfigVersion changes whenever a policy or a key does. It also follows a rotation of the secret,
// and fails if this replica lacks the new one.
func (s *Store) ConfigVersion(ctx context.Context) (int64, error) { return s.db.ConfigVersion(ctx) }

// changeRecords returns the first few rows of the chain of changes in an order.
func (s *Store) changeRecords(ctx context.Context, w *postgres.Where, order string, most int) (found []audit.Record, err error) {
	var r audit.Record
	err = s.db.Slow.Each(ctx, `SELECT `+tables.ChangeColumns+` FROM changes`+w.String()+`ORDER BY `+order+` LIMIT `+strconv.Itoa(most), w.Args(), tables.ChangeFields(&r), func() error {
		found = append(found, r)
		return nil
	})
	return found, err
}

// Changes lists the changes to these agents' policies, or all changes, newest first. It leaves out
// anchors and heads, and ignores the filter's own agent and paging. After is a change's ID.
func (s *Store) Changes(ctx context.Context, agents []string, f *v1.ListChangesRequest, p Page) ([]*v1.Change, error) {
	var w postgres.Where
	w.Agents(agents)
	w.Period(f.StartTime, f.EndTime)
	w.And("kind <> ?", audit.Anchor)
	after, err := uuid.Parse(p.After)
	w.AndIf(err == nil, "id < ?", after)
	records, err := s.changeRecords(ctx, &w, "id DESC", p.Size)
	if err != nil {
		return nil, err
	}
	changes := make([]*v1.Change, len(records))
	for i := range records {
		var record storagev1.ChangeRecord
		if err := s.db.OpenRecord(&records[i], &record); err != nil {
			return nil, err
		}
		record.Change.Heads = nil
		changes[i] = record.Change
	}
	return changes, nil
}
