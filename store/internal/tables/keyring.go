package tables

import (
	"context"
	"crypto/rand"
	"fmt"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
)

var keyringPlace = digest.Append(nil, "keyring")

// loadKeyring makes one if the database is new.
func (db *DB) loadKeyring(ctx context.Context) error {
	sealed, err := db.Seal(&storagev1.Keyring{IndexKey: []byte(rand.Text() + rand.Text())}, keyringPlace)
	if err != nil {
		return err
	}
	err = db.Quick.One(ctx, `INSERT INTO deployment (keyring) VALUES ($1) ON CONFLICT (only_row) DO UPDATE SET only_row = true RETURNING keyring`, []any{sealed}, &sealed)
	if err != nil {
		return err
	}
	ring, err := db.FollowKeyring(sealed)
	db.indexKey = ring.GetIndexKey()
	return err
}

// FollowKeyring opens the stored keyring, and from then on seals with the secret that sealed it.
func (db *DB) FollowKeyring(sealed []byte) (*storagev1.Keyring, error) {
	ring := &storagev1.Keyring{}
	plain, err := db.Keys.Open(sealed, keyringPlace)
	if err == nil {
		err = proto.Unmarshal(plain, ring)
	}
	if err == nil {
		err = db.Keys.Adopt(sealed, ring.Retired)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: its keyring cannot be read: %w", postgres.ErrUnavailable, err)
	}
	return ring, nil
}

// Rotate logs a change under the next keys, and seals the keyring with them. The index key stays,
// and with it every keyed hash.
func (db *DB) Rotate(ctx context.Context, tx *ConfigTx, next *audit.Keys, c *v1.Change) error {
	tx.keys = next
	if err := tx.Record(ctx, c); err != nil {
		return err
	}
	plain, err := proto.Marshal(&storagev1.Keyring{IndexKey: db.indexKey, Retired: next.Retired(), Rotation: tx.head.Head()})
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE deployment SET keyring = $1`, next.Seal(plain, keyringPlace))
	return err
}
