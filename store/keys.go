package store

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// ErrLastAdmin refuses a revocation that would lock everyone out.
var ErrLastAdmin = errors.New("this is the last admin key that covers all agents; create another first")

// A KeyHash is all that is kept of a key's secret.
type KeyHash [16]byte

// HashKey hashes under a key of the deployment's, so that access to the database alone can neither
// guess a secret nor add one.
func (s *Store) HashKey(secret string) KeyHash { return KeyHash(s.db.Hash("key", secret)) }

// AddKey stores and logs a key with a new secret, and returns it.
func (s *Store) AddKey(ctx context.Context, k *v1.Key, secret string) (*v1.Key, error) {
	hash := s.HashKey(secret)
	err := s.db.Configure(ctx, func(ctx context.Context, tx *tables.ConfigTx) (refusal, err error) {
		return nil, s.addKey(ctx, tx, k, hash)
	})
	if err != nil {
		return nil, err
	}
	return s.key(ctx, "hash = ?", hash[:])
}

// addKey changes nothing if there is a key with this hash.
func (s *Store) addKey(ctx context.Context, tx *tables.ConfigTx, k *v1.Key, hash KeyHash) (err error) {
	id, logged := audit.NewID(time.Now()), proto.CloneOf(k)
	logged.Id = id.String()
	var sealed []byte
	var expiry *time.Time
	if k.Person != "" || k.ExpireTime != nil || len(k.Data) > 0 { // So whoever can only write to the database cannot pass for an approver, even for a moment.
		if sealed, err = s.db.Seal(logged, keyPlace(hash[:])); err != nil {
			return err
		}
	}
	if k.ExpireTime != nil {
		expiry = new(k.ExpireTime.AsTime())
	}
	added, err := tx.Exec(ctx, `INSERT INTO keys (id, hash, name, scopes, agents, creator_id, task_agents, expires_at, sealed)
		VALUES ($1, $2, $3, coalesce($4::text[], '{}'), coalesce($5::text[], '{}'), $6, coalesce($7::text[], '{}'), $8, $9) ON CONFLICT (hash) DO NOTHING`,
		id, hash[:], k.Name, k.Scopes, k.Agents, k.CreatorKeyId, k.TaskAgents, expiry, sealed)
	if err == nil && expiry != nil && len(k.Scopes) > 0 {
		err = tx.Fence(ctx)
	}
	if err != nil || added.RowsAffected() == 0 {
		return err
	}
	return tx.Record(ctx, &v1.Change{KeyId: k.CreatorKeyId, Event: &v1.Change_KeyCreated{KeyCreated: logged}})
}

func keyPlace(hash []byte) []byte { return digest.Append(nil, "key", string(hash)) }

// Key returns a key by its ID.
func (s *Store) Key(ctx context.Context, id string) (*v1.Key, error) {
	parsed, err := uuid.Parse(id)
	if err != nil {
		return nil, ErrNotFound
	}
	return s.key(ctx, "id = ?", parsed)
}

func (s *Store) key(ctx context.Context, condition string, value any) (found *v1.Key, err error) {
	var w postgres.Where
	w.And(condition, value)
	err = s.eachKey(ctx, &w, 1, func(_ KeyHash, k *v1.Key) { found = k })
	if err == nil && found == nil {
		err = ErrNotFound
	}
	return found, err
}

// Keys lists keys, oldest first. With agents it keeps to the keys that are tied to some of them
// and no others. After is a key's ID.
func (s *Store) Keys(ctx context.Context, agents []string, p Page) (found []*v1.Key, err error) {
	var w postgres.Where
	w.AndIf(len(agents) > 0, "agents <> '{}' AND agents <@ ?", agents)
	after, err := uuid.Parse(p.After)
	w.AndIf(err == nil, "id > ?", after)
	err = s.eachKey(ctx, &w, p.Size, func(_ KeyHash, k *v1.Key) { found = append(found, k) })
	return found, err
}

// ValidKeys returns every key that has not been revoked, retired ones too, and those that have expired only lately.
func (s *Store) ValidKeys(ctx context.Context) (map[KeyHash]*v1.Key, error) {
	var w postgres.Where
	w.And("revoked_at IS NULL AND (expires_at IS NULL OR expires_at > now() - interval '1 day')")
	keys := map[KeyHash]*v1.Key{}
	return keys, s.eachKey(ctx, &w, 0, func(hash KeyHash, k *v1.Key) { keys[hash] = k })
}

func (s *Store) eachKey(ctx context.Context, w *postgres.Where, most int, yield func(KeyHash, *v1.Key)) error {
	var k v1.Key
	var id uuid.UUID
	var hash, sealed []byte
	var revoked, retired *time.Time
	return s.db.Quick.Each(ctx, `SELECT id, hash, name, scopes, agents, task_agents, creator_id, revoked_at, retired_at, sealed FROM keys`+w.String()+`ORDER BY id LIMIT nullif(`+strconv.Itoa(most)+`, 0)`,
		w.Args(), []any{&id, &hash, &k.Name, &k.Scopes, &k.Agents, &k.TaskAgents, &k.CreatorKeyId, &revoked, &retired, &sealed}, func() error {
			found := proto.CloneOf(&k)
			if sealed != nil && s.db.Unseal(sealed, keyPlace(hash), found) != nil {
				found = &v1.Key{Name: k.Name} // It can do nothing, and verification names it.
			}
			found.Id = id.String()
			found.CreateTime = timestamppb.New(audit.TimeOf(id))
			if revoked != nil {
				found.RevokeTime = timestamppb.New(*revoked)
			}
			if retired != nil {
				found.RetireTime = timestamppb.New(*retired)
			}
			var h KeyHash
			copy(h[:], hash)
			yield(h, found)
			return nil
		})
}

// managesAll is true of a row of keys that could undo any other change to them.
const managesAll = `revoked_at IS NULL AND 'admin' = ANY (scopes) AND agents = '{}' AND expires_at IS NULL`

// RevokeKey takes a key that exists, and the ID of the one that asks. Revoking it again changes nothing.
func (s *Store) RevokeKey(ctx context.Context, k *v1.Key, keyID string) error {
	return s.db.Configure(ctx, func(ctx context.Context, tx *tables.ConfigTx) (refusal, err error) {
		revoked, err := tx.Exec(ctx, `UPDATE keys SET revoked_at = now() WHERE id = $1 AND revoked_at IS NULL`, k.Id)
		if err != nil || revoked.RowsAffected() == 0 {
			return nil, err
		}
		var left bool
		err = tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM keys WHERE retired_at IS NULL AND `+managesAll+`)`).Scan(&left)
		if err != nil {
			return nil, err
		}
		if !left {
			return ErrLastAdmin, nil
		}
		return nil, tx.Record(ctx, &v1.Change{KeyId: keyID, Event: &v1.Change_KeyRevoked{KeyRevoked: k}})
	})
}
