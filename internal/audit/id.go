package audit

import (
	"crypto/rand"
	"encoding/binary"
	"time"

	"github.com/google/uuid"
)

// NewID returns a version 7 UUID that holds t to the microsecond, so IDs sort by time.
func NewID(t time.Time) uuid.UUID {
	id := FirstID(t)
	_, _ = rand.Read(id[8:]) // It never fails.
	id[8] = id[8]&0x3f | 0x80
	return id
}

// FirstID sorts before every ID of the time t, and after every earlier one.
func FirstID(t time.Time) (id uuid.UUID) {
	micros := uint64(max(t.UnixMicro(), 0))
	binary.BigEndian.PutUint64(id[:], micros/1000<<16|0x7000|micros%1000)
	return id
}

// TimeOf returns the time that NewID was given.
func TimeOf(id uuid.UUID) time.Time {
	high := binary.BigEndian.Uint64(id[:])
	return time.UnixMicro(int64(high>>16)*1000 + int64(high&0xfff)).UTC()
}
