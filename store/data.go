package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

const dataColumns = `name, version, created_at, key_id, bytes, entries, tokens, body_hash IS NULL`

// LatestData returns the latest version of every name that has had data, by name.
func (s *Store) LatestData(ctx context.Context) ([]*v1.DataVersion, error) {
	return s.dataVersions(ctx, `SELECT `+dataColumns+` FROM data NATURAL JOIN data_versions ORDER BY name`)
}

// KeptData returns the versions of a name that can still be read, oldest first.
func (s *Store) KeptData(ctx context.Context, name string) ([]*v1.DataVersion, error) {
	return s.dataVersions(ctx, `SELECT `+dataColumns+` FROM data_versions WHERE name = $1 AND body IS NOT NULL ORDER BY version`, postgres.Column(name))
}

func (s *Store) dataVersions(ctx context.Context, sql string, args ...any) (found []*v1.DataVersion, err error) {
	var v v1.DataVersion
	var created time.Time
	err = s.db.Quick.Each(ctx, sql, args, []any{&v.Name, &v.Version, &created, &v.KeyId, &v.Bytes, &v.Entries, &v.Tokens, &v.Deleted}, func() error {
		v.CreateTime = timestamppb.New(created)
		found = append(found, proto.CloneOf(&v))
		return nil
	})
	return found, err
}

var (
	dataEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
		return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	})
	dataDecoder = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil) })
)

func dataPlace(name string, version int64) []byte {
	return digest.Append(nil, "data", name, strconv.FormatInt(version, 10))
}

// DataText returns the JSON of one version, or ErrNotFound if that has none or has been pruned.
func (s *Store) DataText(ctx context.Context, name string, version int64) ([]byte, error) {
	var body []byte
	err := s.db.Slow.One(ctx, `SELECT body FROM data_versions WHERE name = $1 AND version = $2 AND body IS NOT NULL`, []any{postgres.Column(name), version}, &body)
	if err != nil {
		return nil, err
	}
	compressed, err := s.db.Keys.Open(body, dataPlace(name, version))
	if err != nil {
		return nil, fmt.Errorf("%w: the data %q: %w", ErrDamaged, name, err)
	}
	decoder, err := dataDecoder()
	if err != nil {
		return nil, err
	}
	return decoder.DecodeAll(compressed, nil)
}

// AddData stores and logs a version, or returns ErrStale if its number is taken. It sets the version's time.
func (s *Store) AddData(ctx context.Context, v *v1.DataVersion, text []byte) error {
	encoder, err := dataEncoder()
	if err != nil {
		return err
	}
	compressed := encoder.EncodeAll(text, nil)
	return s.db.Configure(ctx, func(ctx context.Context, tx *tables.ConfigTx) (refusal, err error) {
		var body, hash []byte
		if !v.Deleted {
			body = s.db.Keys.Seal(compressed, dataPlace(v.Name, v.Version))
			sum := sha256.Sum256(body)
			hash = sum[:]
		}
		v.CreateTime = timestamppb.New(time.Now().Truncate(time.Microsecond))
		added, err := tx.Exec(ctx, `INSERT INTO data_versions VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING`,
			v.Name, v.Version, v.CreateTime.AsTime(), v.KeyId, v.Bytes, v.Entries, v.Tokens, hash, body)
		if err != nil {
			return nil, err
		}
		if added.RowsAffected() == 0 {
			return ErrStale, nil
		}
		if _, err := tx.Exec(ctx, `INSERT INTO data VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET version = $2`, v.Name, v.Version); err != nil {
			return nil, err
		}
		return nil, tx.Record(ctx, &v1.Change{KeyId: v.KeyId, Event: &v1.Change_Data{Data: v}})
	})
}
