package upkeep

import (
	"context"
	"errors"

	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// task ends the task of a session that has just been ended, and erases the session's children, which were told its words.
// The other members keep their records.
func (e *eraser) task(ctx context.Context, name session.Name) error {
	var task []byte
	err := e.db.Slow.One(ctx, `SELECT task FROM sessions WHERE log = $1 AND task IS NOT NULL`, []any{e.db.LogHash(name.Agent, name.ID)}, &task)
	if errors.Is(err, postgres.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if !e.done[string(task)] {
		e.done[string(task)] = true
		end := &storagev1.SessionEntry{Erases: true, Time: timestamppb.Now(), Totals: &v1.Totals{EndState: v1.EndState_END_STATE_ERASED}}
		version, _, err := e.endLog(ctx, task, session.Name{}, end)
		if err != nil {
			return err
		}
		if err := e.blankLog(ctx, task, version); err != nil {
			return err
		}
	}
	children, err := e.children(ctx, task, name)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := e.session(ctx, child.Agent, child.ID); err != nil {
			return err
		}
	}
	return nil
}

func (e *eraser) children(ctx context.Context, task []byte, parent session.Name) (children []session.Name, err error) {
	var log, body []byte
	err = e.db.Slow.Each(ctx, `SELECT log, body FROM sessions WHERE task = $1`, []any{task}, []any{&log, &body}, func() error {
		var id storagev1.Identity
		// A damaged one is found by its records, which have its parent's principal.
		if err := e.db.Unseal(body, tables.IdentityPlace(log), &id); err == nil && session.NameOf(id.Link.GetParent()) == parent {
			children = append(children, session.NameOf(&id))
		}
		return nil
	})
	return children, err
}
