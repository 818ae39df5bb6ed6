package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// A Session is this replica's copy of a session's log, which may be behind. One that the replica
// has not seen is taken to be new. All but Lock, Release and Compare need the lock.
type Session struct {
	store *Store
	log   []byte
	lock  chan struct{}
	// isForSearch means that the copy is in no cache, and decides nothing.
	isForSearch bool
	// wasDropped means that the replica had a copy and dropped it, and that this one has not been loaded.
	wasDropped bool

	version      int32
	state        *session.State
	fingerprints []digest.Sum
	shown        shown
	texts        *Texts
	bytes        int
	// epoch goes up whenever the copy starts again.
	epoch int
	// mark tells the latest entry from any other of that version, and used is its used_at.
	mark entryMark
	used time.Time

	// These belong to the cache.
	users                int
	idleState, idleTexts idlePlace
}

func newSession(s *Store, log []byte) *Session {
	return &Session{store: s, log: log, lock: make(chan struct{}, 1), state: &session.State{}}
}

func (s *Store) copyForSearch(log []byte) *Session {
	sess := newSession(s, log)
	sess.isForSearch = true
	return sess
}

func (sess *Session) pool() postgres.Pool {
	if sess.isForSearch {
		return sess.store.db.Slow
	}
	return sess.store.db.Quick
}

// Log returns the copy of a session's log or of a task's, which the caller must release.
func (s *Store) Log(name session.Log) *Session {
	if task := s.db.TaskHash(name.Task); task != nil {
		return s.sessions.acquire(s, task)
	}
	return s.sessions.acquire(s, s.db.LogHash(name.Session.Agent, name.Session.ID))
}

// RequestLog returns a new one, in which the decisions of a request with no session can share their messages.
func (s *Store) RequestLog() *Session {
	return s.sessions.acquire(s, s.db.Hash("request", rand.Text()))
}

// Compare gives the order in which a request must lock its sessions.
func (sess *Session) Compare(other *Session) int { return bytes.Compare(sess.log, other.log) }

// IsKnownBehind reports whether a write would be stale unless Sync comes first.
func (sess *Session) IsKnownBehind() bool { return sess.wasDropped }

// Version tells whether Sync has changed anything.
func (sess *Session) Version() [2]int { return [2]int{sess.epoch, int(sess.version)} }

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
func (sess *Session) Sync(ctx context.Context) error {
	pool := sess.pool()
	var version int32
	var body []byte
	var replicated bool
	var used time.Time
	known := sess.version
	sess.wasDropped = false
	// The stored log continues this copy only if it has the same latest entry.
	continues := known == 0
	err := pool.Each(ctx, `SELECT version, body, used_at, `+hasStandby+` FROM session_log WHERE log = $1 AND version >= $2 ORDER BY version`,
		[]any{sess.log, known}, []any{&version, &body, &used, &replicated}, func() error {
			if version == known {
				continues = markOf(body) == sess.mark
				return nil
			}
			if !continues {
				return nil
			}
			if version != sess.version+1 {
				return errMissingEntry(int(sess.version) + 1)
			}
			entry, err := sess.store.db.OpenEntry(sess.log, version, body)
			if err != nil {
				return err
			}
			sess.apply(entry, body, used)
			return nil
		})
	if err == nil && !continues { // The log has been erased or pruned, or the database restored to an earlier time.
		sess.forget()
		return sess.Sync(ctx)
	}
	if sess.version > known && replicated && !sess.isForSearch {
		if err == nil {
			err = sess.store.standby.confirm(ctx, pool, `session_log WHERE log = $1 AND version = $2 AND body = $3`, sess.log, version, body)
		}
		if err != nil {
			sess.forget()
		}
	}
	return err
}

func errMissingEntry(version int) error {
	return fmt.Errorf("%w: entry %d of a session is missing", ErrDamaged, version)
}

func (sess *Session) forget() {
	sess.version = 0
	sess.state = &session.State{}
	sess.fingerprints = nil
	sess.bytes = 0
	sess.forgetTexts()
}

func (sess *Session) forgetTexts() {
	sess.shown, sess.texts = shown{}, nil
	sess.epoch++
}

// keep comes before each write. It tells retention that a log which has lain idle is in use again,
// and returns ErrStale if that is too late. So no record or entry can come to rely on a deleted log.
func (sess *Session) keep(ctx context.Context, now time.Time) error {
	if sess.version == 0 || now.Sub(sess.used) < tables.KeepInterval {
		return nil
	}
	err := sess.store.db.Quick.One(ctx, `UPDATE session_log SET used_at = now()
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
	size := len(body) - proto.Size(e.Showing.GetAside())
	sess.mark = markOf(body)
	sess.used = used
	if e.Erases {
		clear(sess.fingerprints)
		sess.forgetTexts()
	}
	sess.version++
	if sess.version > session.LoopMemory {
		size -= proto.Size(e.Call.GetLikeness()) // It takes an older one's place.
	}
	sess.bytes += size
	sess.state.Apply(e)
	for sum := range slices.Chunk(e.Fingerprints, sha256.Size) {
		sess.fingerprints = append(sess.fingerprints, digest.Sum(sum))
	}
	if e.Showing != nil {
		sess.shown.add(e.Showing, sess.version, len(sess.fingerprints))
	}
}

// weight estimates the session's memory: its maps, and its entries as they are once decoded.
func (sess *Session) weight() int { return 2048 + 3*sess.bytes }
