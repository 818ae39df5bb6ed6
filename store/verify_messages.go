package store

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
)

// checkedBytes bounds the fingerprints that a verifier keeps from page to page.
const checkedBytes = 32 << 20

// A logChecker holds the records whose messages are yet to be checked, and the logs that it has read.
type logChecker struct {
	waiting []reliance
	logs    map[string]*checkedLog
	bytes   int
}

// A reliance is what one record says of its session's messages.
type reliance struct {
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

func (c *logChecker) note(l audit.Link, r *audit.Record, plain []byte) {
	var record storagev1.DecisionRecord
	if c != nil && (r.Kind == audit.Decision || r.Kind == audit.Output) && proto.Unmarshal(plain, &record) == nil && record.Log != nil {
		c.waiting = append(c.waiting, reliance{l, r.ID, record.Log, record.Ranges, record.MessagesDigest})
	}
}

func (v *verifier) checkMessages(ctx context.Context) error {
	c := v.logs
	if c == nil || len(c.waiting) == 0 {
		return nil
	}
	if c.logs == nil || c.bytes > checkedBytes {
		c.logs, c.bytes = map[string]*checkedLog{}, 0
	}
	var unread [][]byte
	for _, r := range c.waiting {
		if c.logs[string(r.log)] == nil {
			c.logs[string(r.log)], unread, c.bytes = &checkedLog{}, append(unread, r.log), c.bytes+128
		}
	}
	var e entryRow
	err := v.each(ctx, `SELECT log, version, first_message, message_count, body, messages FROM session_log WHERE log = ANY ($1) ORDER BY log, version`,
		[]any{unread}, []any{&e.log, &e.version, &e.first, &e.count, &e.body, &e.messages}, func() {
			if l := c.logs[string(e.log)]; l.fault == "" {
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
func (v *verifier) extendLog(l *checkedLog, e *entryRow) string {
	var entry storagev1.SessionEntry
	var chunk storagev1.MessageChunk
	switch l.version++; {
	case e.version != l.version:
		return fmt.Sprintf("entry %d is missing", l.version)
	case v.open(e.body, entryPlace(e.log, e.version), &entry) != nil || e.first != count(l.fingerprints):
		return fmt.Sprintf("entry %d has been altered", e.version)
	case e.messages != nil && v.open(e.messages, messagesPlace(e.log, e.first), &chunk) != nil,
		e.count != count(chunk.Messages)+chunk.Erased, int(e.count)*sha256.Size != len(entry.Fingerprints):
		return fmt.Sprintf("entry %d has had its messages altered", e.version)
	}
	h := NewHistory(chunk.Messages)
	h.fingerprint(nil)
	l.fingerprints = append(append(l.fingerprints, h.fingerprints...), make([]digest.Sum, chunk.Erased)...)
	return ""
}

func (l *checkedLog) holds(r reliance) bool {
	all, erased := sha256.New(), false
	for _, run := range r.ranges {
		if run.First+run.Count > count(l.fingerprints) {
			return false
		}
		for n := run.First; n < run.First+run.Count; n++ {
			all.Write(l.fingerprints[n][:])
			erased = erased || l.fingerprints[n] == digest.Sum{}
		}
	}
	return erased || bytes.Equal(all.Sum(nil), r.digests)
}
