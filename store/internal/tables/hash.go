package tables

import (
	"crypto/hmac"
	"crypto/sha256"
	"hash"

	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/session"
)

// Hash names something in a column without showing it.
func (db *DB) Hash(parts ...string) []byte {
	mac, reused := db.macs.Get().(hash.Hash)
	if !reused {
		mac = hmac.New(sha256.New, db.indexKey)
	}
	defer db.macs.Put(mac)
	mac.Reset()
	mac.Write(digest.Append(make([]byte, 0, 128), parts...))
	return mac.Sum(nil)[:16]
}

// LogHash names the log of an agent's session.
func (db *DB) LogHash(agent, sessionID string) []byte { return db.Hash("log", agent, sessionID) }

// TaskHash names the log of a task. It is nil for no task.
func (db *DB) TaskHash(task session.TaskName) []byte {
	if task == (session.TaskName{}) {
		return nil
	}
	return db.Hash("task", task.ID, task.Root.Agent, task.Root.ID)
}

// SessionHash names a session in records and approvals. It is nil for no session.
func (db *DB) SessionHash(id string) []byte {
	if id == "" {
		return nil
	}
	return db.Hash("session", id)
}

// PrincipalHash names a principal.
func (db *DB) PrincipalHash(id string) []byte { return db.Hash("principal", id) }
