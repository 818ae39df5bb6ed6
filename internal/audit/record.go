package audit

import (
	"crypto/sha256"
	"strconv"

	"github.com/google/uuid"

	"github.com/interlock-pdp/interlock/internal/digest"
)

// A Kind says which message a record's body holds.
type Kind int16

// The kinds of record.
const (
	// Decision and Offer hold a storagev1.DecisionRecord, of Evaluate and of ResolveTools.
	Decision Kind = 1
	Offer    Kind = 2
	// Late holds the v1.LateJudgements of its subject.
	Late Kind = 3
	// Event holds a storagev1.EventRecord. That of a call report or a mark has the decision as its subject.
	Event Kind = 4
	// Output holds the storagev1.DecisionRecord of CheckOutput.
	Output Kind = 5
	// Change, Anchor and Stop hold a storagev1.ChangeRecord, and are in the chain of changes.
	Change Kind = 6
	Anchor Kind = 7
	Stop   Kind = 8
)

// A Record is one row of the log: a sealed body, and columns to search by. The body opens only
// beside the columns that it was sealed with.
type Record struct {
	ID   uuid.UUID
	Kind Kind
	// Subject is the decision that the record adds to, if any.
	Subject uuid.UUID
	Agent   string
	// Session is a keyed hash of the session's ID, or nil.
	Session []byte
	Tool    string
	Verdict int16
	Test    bool
	// Tags name what is rare about the record, such as a constraint that it broke.
	Tags []string
	Body []byte
	// Erasure is 0, or the sequence number of the change that made Body a tombstone.
	Erasure int64
}

// Place encodes the columns, for Keys.Seal and Keys.Open.
func (r *Record) Place() []byte {
	b := digest.Append(make([]byte, 0, 160), "record", string(r.ID[:]), strconv.Itoa(int(r.Kind)), string(r.Subject[:]), r.Agent,
		string(r.Session), r.Tool, strconv.Itoa(int(r.Verdict)), strconv.FormatBool(r.Test))
	return digest.Append(b, r.Tags...)
}

// Digest covers the whole of a record that is not erased. The body enters by its hash, so the hash
// can stand in for it.
func (r *Record) Digest() digest.Sum { return r.digestWith(sha256.Sum256(r.Body)) }

func (r *Record) digestWith(body digest.Sum) digest.Sum {
	return sha256.Sum256(append(r.Place(), body[:]...))
}
