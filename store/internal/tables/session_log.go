package tables

import (
	"strconv"
	"time"

	"github.com/interlock-pdp/interlock/internal/digest"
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

// EntryPlace is where an entry's body is sealed.
func EntryPlace(log []byte, version int32) []byte {
	return digest.Append(nil, "entry", string(log), strconv.Itoa(int(version)))
}

// MessagesPlace is where an entry's messages are sealed.
func MessagesPlace(log []byte, first int32) []byte {
	return digest.Append(nil, "messages", string(log), strconv.Itoa(int(first)))
}

// IdentityPlace is where the body of a row of sessions is sealed.
func IdentityPlace(log []byte) []byte { return digest.Append(nil, "identity", string(log)) }

// Count is len for the lists whose lengths are stored.
func Count[T any](list []T) int32 { return int32(len(list)) } //nolint:gosec // No such list nears 2³¹.
