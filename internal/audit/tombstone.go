package audit

import (
	"crypto/sha256"
	"strconv"

	"github.com/interlock-pdp/interlock/internal/digest"
)

// A tombstone is the hash of the body that it replaced, and what remains of that body's message.
// It is sealed to its record and its erasure, so only a holder of the secret can make one.
func (r *Record) tombstonePlace() []byte {
	return digest.Append(nil, "tombstone", strconv.FormatInt(r.Erasure, 10), string(r.Place()))
}

// Erase replaces the body of a record that is not yet erased. The record keeps its digest.
func (k *Keys) Erase(r *Record, erasure int64, remains []byte) {
	body := sha256.Sum256(r.Body)
	r.Erasure = erasure
	r.Body = k.Seal(append(body[:], remains...), r.tombstonePlace())
}

// Read returns the message of a record, or its remains, and the digest that its chain covers.
func (k *Keys) Read(r *Record) (plain []byte, sum digest.Sum, err error) {
	if r.Erasure == 0 {
		plain, err = k.Open(r.Body, r.Place())
		return plain, r.Digest(), err
	}
	plain, err = k.Open(r.Body, r.tombstonePlace())
	if err != nil {
		return nil, sum, err
	}
	if len(plain) < sha256.Size {
		return nil, sum, ErrAltered
	}
	return plain[sha256.Size:], r.digestWith(digest.Sum(plain)), nil
}
