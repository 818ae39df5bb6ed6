package upkeep

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// checkedBytes bounds the fingerprints that a verifier keeps from page to page.
const checkedBytes = 32 << 20

// A logChecker holds the records whose messages are yet to be checked, and the logs that it has read.
type logChecker struct {
	waiting []messageRefs
	logs    map[string]*checkedLog
	bytes   int
}

// messageRefs are what one record says of its session's messages.
type messageRefs struct {
	link    audit.Link
	id      uuid.UUID
	log     []byte
	ranges  []*storagev1.Range
	digests []byte
}

// A checkedLog has the fingerprints of a log's messages, worked out from the messages themselves.
// That of an erased message is zero. They stop at the first fault.
type checkedLog struct {
	version      int32
	fingerprints []digest.Sum
	fault        string
	reported     bool
}

// noteLog queues a record for checkMessages, if its messages are in a session's log or it has an approval, whose answers are.
func (v *verifier) noteLog(l audit.Link, r *audit.Record, plain []byte) {
	c := v.logs
	if c == nil || r.Kind != audit.Decision && r.Kind != audit.Output && r.Kind != audit.Offer {
		return
	}
	var record storagev1.DecisionRecord
	switch err := proto.Unmarshal(plain, &record); {
	case err != nil:
	case record.Log != nil:
		c.waiting = append(c.waiting, messageRefs{l, r.ID, record.Log, record.Ranges, record.MessagesDigest})
	case record.Decision.GetApprovalId() != "":
		who := record.Decision.History
		c.waiting = append(c.waiting, messageRefs{l, r.ID, v.db.LogHash(who.GetAgent(), who.GetSessionId()), nil, sha256.New().Sum(nil)})
	}
}

func (v *verifier) checkMessages(ctx context.Context) error {
	c := v.logs
	if c == nil || len(c.waiting) == 0 {
		return nil
	}
	if c.logs == nil || c.bytes > checkedBytes {
		c.logs = map[string]*checkedLog{}
		c.bytes = 0
	}
	var unread [][]byte
	for _, r := range c.waiting {
		if c.logs[string(r.log)] == nil {
			c.logs[string(r.log)] = &checkedLog{}
			c.bytes += 128
			unread = append(unread, r.log)
		}
	}
	var e tables.EntryRow
	err := v.each(ctx, `SELECT log, version, first_message, message_count, body, messages FROM session_log WHERE log = ANY ($1) ORDER BY log, version`,
		[]any{unread}, []any{&e.Log, &e.Version, &e.First, &e.Count, &e.Body, &e.Messages}, func() {
			if l := c.logs[string(e.Log)]; l.fault == "" {
				had := len(l.fingerprints)
				l.fault = v.extendLog(l, &e)
				c.bytes += (len(l.fingerprints) - had) * sha256.Size
			}
		})
	if err != nil {
		return err
	}
	for _, r := range c.waiting {
		l := c.logs[string(r.log)]
		switch whole := l.holds(r); {
		case !whole && l.fault == "":
			v.fault(r.link, r.id, "record %s in %s relies on messages that were removed or replaced", r.id, r.link)
		case !whole:
			v.fault(r.link, r.id, "record %s in %s relies on messages of a session whose %s", r.id, r.link, l.fault)
			l.reported = true
		}
	}
	for _, r := range c.waiting {
		if l := c.logs[string(r.log)]; l.fault != "" && !l.reported {
			v.fault(r.link, r.id, "record %s in %s belongs to a session whose %s", r.id, r.link, l.fault)
			l.reported = true
		}
	}
	c.waiting = c.waiting[:0]
	return nil
}

// extendLog returns what is wrong with the next entry, if anything.
func (v *verifier) extendLog(l *checkedLog, e *tables.EntryRow) string {
	l.version++
	if e.Version != l.version {
		return fmt.Sprintf("entry %d is missing", l.version)
	}
	entry, err := v.db.OpenEntry(e.Log, e.Version, e.Body)
	if err != nil || e.First != tables.Count(l.fingerprints) {
		return fmt.Sprintf("entry %d has been altered", e.Version)
	}
	var chunk storagev1.MessageChunk
	if e.Messages != nil {
		err = v.db.Unseal(e.Messages, tables.MessagesPlace(e.Log, e.First), &chunk)
	}
	if err != nil || e.Count != tables.Count(chunk.Messages)+chunk.Erased || int(e.Count)*sha256.Size != len(entry.Fingerprints) {
		return fmt.Sprintf("entry %d has had its messages altered", e.Version)
	}
	fingerprints, _ := tables.Fingerprints(chunk.Messages)
	l.fingerprints = append(l.fingerprints, fingerprints...)
	l.fingerprints = append(l.fingerprints, make([]digest.Sum, chunk.Erased)...)
	return ""
}

func (l *checkedLog) holds(r messageRefs) bool {
	all := sha256.New()
	erased := false
	for _, run := range r.ranges {
		if run.First+run.Count > tables.Count(l.fingerprints) {
			return false
		}
		for n := run.First; n < run.First+run.Count; n++ {
			all.Write(l.fingerprints[n][:])
			erased = erased || l.fingerprints[n] == digest.Sum{}
		}
	}
	return erased || bytes.Equal(all.Sum(nil), r.digests)
}
