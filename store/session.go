package store

import (
	"container/list"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/session"
)

// A Session is this replica's copy of a session's log, which may be behind. One that the replica
// has not seen is taken to be new. All but Lock and Release need the lock.
type Session struct {
	store *Store
	log   []byte
	lock  chan struct{}

	version      int32
	state        *session.State
	fingerprints []digest.Sum
	memo         memo
	bytes        int
	// mark tells the latest entry from any other of that version, and used is its used_at.
	mark entryMark
	used time.Time

	// These belong to the cache.
	users int
	idle  *list.Element
}

func newSession(s *Store, log []byte) *Session {
	return &Session{store: s, log: log, lock: make(chan struct{}, 1), state: &session.State{}}
}

// Session returns a session, which the caller must release. Without an ID it is a log of its own,
// in which the decisions of one request can share their messages.
func (s *Store) Session(agent, id string) *Session {
	if id == "" {
		return s.sessions.acquire(s, s.hash("request", rand.Text()))
	}
	return s.sessions.acquire(s, s.logHash(agent, id))
}

func (s *Store) logHash(agent, id string) []byte { return s.hash("log", agent, id) }

// Release lets the session be dropped from memory.
func (sess *Session) Release() { sess.store.sessions.release(sess) }

// Lock waits for this replica's other requests in the session, which could only make a write stale.
func (sess *Session) Lock(ctx context.Context) error {
	select {
	case sess.lock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Unlock undoes Lock.
func (sess *Session) Unlock() { <-sess.lock }

// State is valid until the next Sync, Commit or Unlock, and must not be changed.
func (sess *Session) State() *session.State { return sess.state }

// Sync catches up with what other replicas have written. It keeps nothing that a failover could lose.
func (sess *Session) Sync(ctx context.Context) error { return sess.sync(ctx, sess.store.quick) }

func (sess *Session) sync(ctx context.Context, l lane) error {
	var version int32
	var body []byte
	var replicated bool
	var used time.Time
	known := sess.version
	anchored := known == 0
	err := l.each(ctx, `SELECT version, body, used_at, `+hasStandby+` FROM session_log WHERE log = $1 AND version >= $2 ORDER BY version`,
		[]any{sess.log, known}, []any{&version, &body, &used, &replicated}, func() error {
			if version == known {
				anchored = markOf(body) == sess.mark
				return nil
			}
			if !anchored {
				return nil
			}
			if version != sess.version+1 {
				return fmt.Errorf("%w: entry %d of a session is missing", ErrDamaged, sess.version+1)
			}
			var entry storagev1.SessionEntry
			err := sess.store.open(body, entryPlace(sess.log, version), &entry)
			if err == nil {
				sess.apply(&entry, body, used)
			}
			return err
		})
	if err == nil && !anchored { // The log has been erased or pruned, or the database restored to an earlier time.
		sess.forget()
		return sess.sync(ctx, l)
	}
	if sess.version > known && replicated && l == sess.store.quick { // A search decides nothing.
		if err == nil {
			err = sess.store.standby.confirm(ctx, l, `session_log WHERE log = $1 AND version = $2 AND body = $3`, sess.log, version, body)
		}
		if err != nil {
			sess.forget()
		}
	}
	return err
}

func (sess *Session) forget() {
	sess.version, sess.state, sess.fingerprints, sess.bytes = 0, &session.State{}, nil, 0
}

// keepInterval bounds how much later than its log's used_at a record can be.
const keepInterval = 30 * time.Minute

// keep comes before each write. It tells retention that a log which has lain idle is in use again,
// and returns ErrStale if that is too late. So no record or entry can come to rely on a deleted log.
func (sess *Session) keep(ctx context.Context, now time.Time) error {
	if sess.version == 0 || now.Sub(sess.used) < keepInterval {
		return nil
	}
	err := sess.store.quick.one(ctx, `UPDATE session_log SET used_at = now()
		WHERE log = $1 AND version = $2 AND substr(body, length(body) - 15) = $3 RETURNING true`, []any{sess.log, sess.version, sess.mark[:]}, new(bool))
	if errors.Is(err, ErrNotFound) {
		sess.forget()
		return ErrStale
	}
	if err == nil {
		sess.used = now
	}
	return err
}

// An entryMark is the end of a sealed entry, which is its authentication tag.
type entryMark [16]byte

func markOf(body []byte) (m entryMark) {
	copy(m[:], body[max(len(body)-len(m), 0):])
	return m
}

func (sess *Session) apply(e *storagev1.SessionEntry, body []byte, used time.Time) {
	size := len(body)
	if sess.mark, sess.used = markOf(body), used; e.Erases {
		clear(sess.fingerprints)
		sess.memo = nil
	}
	if sess.version++; sess.version > session.LoopMemory {
		size -= proto.Size(e.Call.GetLikeness()) // It takes an older one's place.
	}
	sess.bytes += size
	sess.state.Apply(e)
	for sum := range slices.Chunk(e.Fingerprints, sha256.Size) {
		sess.fingerprints = append(sess.fingerprints, digest.Sum(sum))
	}
}

// weight estimates the session's memory: its maps, and its entries as they are once decoded.
func (sess *Session) weight() int { return 2048 + 3*sess.bytes + memoEntryBytes*cap(sess.memo) }

func entryPlace(log []byte, version int32) []byte {
	return digest.Append(nil, "entry", string(log), strconv.Itoa(int(version)))
}
