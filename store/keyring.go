package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/digest"
)

// ErrNoNextSecret refuses a rotation on a replica that has no secret to rotate to.
var ErrNoNextSecret = errors.New("this server has no secret that has not been used before")

var keyringPlace = digest.Append(nil, "keyring")

// loadKeyring makes one if the database is new.
func (s *Store) loadKeyring(ctx context.Context) error {
	sealed, err := s.seal(&storagev1.Keyring{IndexKey: []byte(rand.Text() + rand.Text())}, keyringPlace)
	if err != nil {
		return err
	}
	err = s.quick.one(ctx, `INSERT INTO deployment (keyring) VALUES ($1) ON CONFLICT (only_row) DO UPDATE SET only_row = true RETURNING keyring`, []any{sealed}, &sealed)
	if err != nil {
		return err
	}
	ring, err := s.follow(sealed)
	s.indexKey = ring.GetIndexKey()
	return err
}

// follow opens the stored keyring, and from then on seals with the secret that sealed it.
func (s *Store) follow(sealed []byte) (*storagev1.Keyring, error) {
	ring := &storagev1.Keyring{}
	plain, err := s.keys.Open(sealed, keyringPlace)
	if err == nil {
		err = proto.Unmarshal(plain, ring)
	}
	if err == nil {
		err = s.keys.Adopt(sealed, ring.Retired)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: its keyring cannot be read: %w", ErrUnavailable, err)
	}
	return ring, nil
}

// NextRotation says what Rotate would do, or returns nil if there is no next secret.
func (s *Store) NextRotation() *v1.Rotation {
	next := s.keys.Rotated()
	if next == nil {
		return nil
	}
	return &v1.Rotation{OldFingerprint: s.keys.Fingerprint(), NewFingerprint: next.Fingerprint()}
}

// Rotate makes the next secret current. Other replicas follow when they next read ConfigVersion.
//
// The index key stays, and with it every keyed hash. The change notes the head of each chain, so
// that the old secret cannot rewrite what it signed.
func (s *Store) Rotate(ctx context.Context, keyID string) (rotation *v1.Rotation, err error) {
	err = s.configure(ctx, func(ctx context.Context, tx *configTx) (refusal, err error) {
		if rotation, tx.keys = s.NextRotation(), s.keys.Rotated(); rotation == nil {
			return ErrNoNextSecret, nil
		}
		heads, err := writerHeads(ctx, tx, audit.Changes, 0)
		if err != nil {
			return nil, err
		}
		if err := tx.record(ctx, &v1.Change{KeyId: keyID, Event: &v1.Change_Rotation{Rotation: rotation}, Heads: heads}); err != nil {
			return nil, err
		}
		plain, err := proto.Marshal(&storagev1.Keyring{IndexKey: s.indexKey, Retired: tx.keys.Retired(), Rotation: tx.head.Head()})
		if err != nil {
			return err, nil
		}
		_, err = tx.Exec(ctx, `UPDATE deployment SET keyring = $1`, tx.keys.Seal(plain, keyringPlace))
		return nil, err
	})
	if err == nil {
		_, err = s.ConfigVersion(ctx)
	}
	return rotation, err
}
