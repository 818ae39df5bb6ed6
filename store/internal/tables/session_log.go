package tables

import (
	"strconv"
	"time"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"

	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/session"
)

// KeepInterval bounds how much later than its log's used_at a record can be.
const KeepInterval = 30 * time.Minute

// An EntryRow is a row of session_log.
type EntryRow struct {
	Log     []byte
	Version int32
	// First is the number of the first message that it adds, and Count how many it adds.
	First, Count int32
	// Live means that it changes the session's state, and does not only add messages.
	Live bool
	// Body is a sealed SessionEntry, and Messages a sealed MessageChunk or nil.
	Body, Messages []byte
}

func entryPlace(label string, log []byte, version int32) []byte {
	return digest.Append(nil, label, string(log), strconv.Itoa(int(version)))
}

// SealEntry seals one that puts a session in a task under a label of its own. A replica that knows nothing of
// tasks then fails to open it, and so decides nothing more for that session.
func (db *DB) SealEntry(log []byte, version int32, e *storagev1.SessionEntry) ([]byte, error) {
	if session.InTask(e.Identity.GetLink()) {
		return db.Seal(e, entryPlace("entry in a task", log, version))
	}
	return db.Seal(e, entryPlace("entry", log, version))
}

// OpenEntry undoes SealEntry.
func (db *DB) OpenEntry(log []byte, version int32, body []byte) (*storagev1.SessionEntry, error) {
	e := &storagev1.SessionEntry{}
	err := db.Unseal(body, entryPlace("entry", log, version), e)
	if err != nil {
		err = db.Unseal(body, entryPlace("entry in a task", log, version), e)
	}
	return e, err
}

// MessagesPlace is where an entry's messages are sealed.
func MessagesPlace(log []byte, first int32) []byte {
	return digest.Append(nil, "messages", string(log), strconv.Itoa(int(first)))
}

// IdentityPlace is where the body of a row of sessions is sealed.
func IdentityPlace(log []byte) []byte { return digest.Append(nil, "identity", string(log)) }

// Count is len for the lists whose lengths are stored.
func Count[T any](list []T) int32 { return int32(len(list)) } //nolint:gosec // No such list nears 2³¹.
