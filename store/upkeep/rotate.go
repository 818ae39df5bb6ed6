package upkeep

import (
	"context"
	"errors"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// ErrNoNextSecret refuses a rotation on a replica that has no secret to rotate to.
var ErrNoNextSecret = errors.New("this server has no secret that has not been used before")

// NextRotation says what Rotate would do, or returns nil if there is no next secret.
func (u *Upkeep) NextRotation() *v1.Rotation {
	next := u.db.Keys.Rotated()
	if next == nil {
		return nil
	}
	return u.rotationTo(next)
}

func (u *Upkeep) rotationTo(next *audit.Keys) *v1.Rotation {
	return &v1.Rotation{OldFingerprint: u.db.Keys.Fingerprint(), NewFingerprint: next.Fingerprint()}
}

// Rotate makes the next secret current. Other replicas follow when they next read the configuration's
// version. The change notes the head of each chain, so that the old secret cannot rewrite what it signed.
func (u *Upkeep) Rotate(ctx context.Context, keyID string) (rotation *v1.Rotation, err error) {
	err = u.db.Configure(ctx, func(ctx context.Context, tx *tables.ConfigTx) (refusal, err error) {
		next := u.db.Keys.Rotated()
		if next == nil {
			return ErrNoNextSecret, nil
		}
		rotation = u.rotationTo(next)
		heads, err := tables.WriterHeads(ctx, tx, audit.Changes, 0)
		if err != nil {
			return nil, err
		}
		return nil, u.db.Rotate(ctx, tx, next, &v1.Change{KeyId: keyID, Event: &v1.Change_Rotation{Rotation: rotation}, Heads: heads})
	})
	if err != nil {
		return rotation, err
	}
	_, err = u.db.ConfigVersion(ctx) // This replica follows at once.
	return rotation, err
}
