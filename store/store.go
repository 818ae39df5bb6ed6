// Package store keeps policies, keys, the audit log and the state of sessions in Postgres.
//
// A decision is made from state in memory and costs one round trip: [Store.Commit] stores it only
// if that state is still current, and otherwise the caller decides again.
package store

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"log/slog"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"google.golang.org/protobuf/proto"

	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/digest"
)

// The errors that callers tell apart.
var (
	ErrNotFound = errors.New("not found")
	// ErrStale means that nothing was stored, since what it was based on has changed.
	ErrStale = errors.New("the state has changed")
	// ErrUnavailable wraps a failure of the database. A write may or may not have been stored.
	ErrUnavailable = errors.New("the database is unavailable")
	ErrOverloaded  = errors.New("too many decisions are waiting to be stored")
	// ErrDamaged wraps the reason why stored data cannot be trusted.
	ErrDamaged = errors.New("stored data cannot be read")
)

// A Store is one replica's view of the database. It is safe for concurrent use.
type Store struct {
	// quick is for the queries that decisions wait for, so that no search can keep them waiting.
	quick, slow lane

	log       *slog.Logger
	keys      *audit.Keys
	indexKey  []byte
	macs      sync.Pool // of HMACs with indexKey
	writer    *writer
	sessions  *cache
	anchoring sync.WaitGroup
	standby   standby
}

// Open connects, brings the schema up to date, and checks that keys are those of this database.
func Open(ctx context.Context, url string, keys *audit.Keys, log *slog.Logger) (*Store, error) {
	db, err := reach(ctx, url, log)
	if err != nil {
		return nil, err
	}
	s := &Store{log: log, keys: keys, sessions: newCache(cacheBytes)}
	db.config.ConnConfig.OnNotice = s.standby.notice
	if s.quick, err = db.openLane(ctx, quickLimit); err != nil {
		return nil, err
	}
	if s.slow, err = db.openLane(ctx, slowLimit); err != nil {
		s.quick.Close()
		return nil, err
	}
	if err = s.loadKeyring(ctx); err == nil {
		s.writer, err = startWriter(ctx, db, &s.standby, keys, log)
	}
	if err != nil {
		s.quick.Close()
		s.slow.Close()
		return nil, err
	}
	s.anchoring.Go(func() { s.anchorHeads(s.writer.heads) })
	return s, nil
}

// Close stores what is queued, and disconnects.
func (s *Store) Close() {
	s.writer.stop()
	s.anchoring.Wait()
	s.quick.Close()
	s.slow.Close()
}

// hash names something in a column without showing it.
func (s *Store) hash(parts ...string) []byte {
	mac, reused := s.macs.Get().(hash.Hash)
	if !reused {
		mac = hmac.New(sha256.New, s.indexKey)
	}
	defer s.macs.Put(mac)
	mac.Reset()
	mac.Write(digest.Append(make([]byte, 0, 128), parts...))
	return mac.Sum(nil)[:16]
}

// FeedbackKey is the key that seals feedback on every replica. It outlasts a change of secret,
// as feedback lives on in histories.
func (s *Store) FeedbackKey() []byte {
	return append(s.hash("feedback", "1"), s.hash("feedback", "2")...)
}

// column fits a caller's text into an indexed column. What it changes cannot equal a valid name.
func column(text string) string {
	const longest = 256
	if len(text) <= longest && !strings.Contains(text, "\x00") {
		return text
	}
	start := strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), longest/2)], "\x00", ""), "")
	return fmt.Sprintf("%s\x1a%.8x", start, sha256.Sum256([]byte(text)))
}

// buffers holds encodings that are needed only until they are hashed or sealed.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (s *Store) seal(m proto.Message, place []byte) ([]byte, error) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	plain, err := proto.MarshalOptions{}.MarshalAppend((*buffer)[:0], m)
	*buffer = plain
	return s.keys.Seal(plain, place), err
}

func (s *Store) open(sealed, place []byte, into proto.Message) error {
	plain, err := s.keys.Open(sealed, place)
	return decode(plain, err, into)
}

// decode takes the result of opening a sealed text.
func decode(plain []byte, err error, into proto.Message) error {
	if err == nil {
		err = proto.Unmarshal(plain, into)
	}
	if err != nil {
		return fmt.Errorf("%w: a %s: %w", ErrDamaged, into.ProtoReflect().Descriptor().Name(), err)
	}
	return nil
}

// failure classifies an error of the driver.
func failure(err error) error {
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return ErrNotFound
	case err == nil || isRefusal(err):
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// isRefusal reports whether Postgres refused the data itself, so that trying again cannot help.
func isRefusal(err error) bool {
	pg, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (strings.HasPrefix(pg.Code, "22") || strings.HasPrefix(pg.Code, "23") || strings.HasPrefix(pg.Code, "54"))
}
