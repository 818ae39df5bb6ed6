package audit

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/interlock-pdp/interlock/internal/digest"
)

// Changes is the writer of the chain of changes, which all replicas share.
var Changes = uuid.Nil

// A Link closes one batch of a writer's records. Its hash covers them and every batch before.
// A link with only a writer starts a chain.
type Link struct {
	Writer uuid.UUID
	// Sequence counts from 1.
	Sequence int64
	Hash     []byte
	// Signature is the format, the key's ID, and an Ed25519 signature of Hash.
	Signature []byte
}

func (l Link) next(records []digest.Sum) Link {
	next := Link{Writer: l.Writer, Sequence: l.Sequence + 1}
	h := sha256.New()
	h.Write(digest.Append(nil, "link", string(l.Writer[:]), strconv.FormatInt(next.Sequence, 10), string(l.Hash)))
	for i := range records {
		h.Write(records[i][:])
	}
	next.Hash = h.Sum(nil)
	return next
}

// Extend returns the link that follows head and closes the records with these digests.
func (k *Keys) Extend(head Link, records []digest.Sum) Link {
	next := head.next(records)
	with := k.current()
	next.Signature = slices.Concat(with.header, ed25519.Sign(with.signer, next.Hash))
	return next
}

// Signed reports whether a link's hash was signed with one of the secrets.
func (k *Keys) Signed(l Link) bool {
	with := k.maker(l.Signature)
	return with != nil && ed25519.Verify(ed25519.PublicKey(with.signer[ed25519.SeedSize:]), l.Hash, l.Signature[headerSize:])
}

// Why a link does not hold. Each reads on from the name of the link.
var (
	ErrGap      = errors.New("does not follow the one before")
	ErrUnsigned = errors.New("was not signed with this deployment's secret")
	ErrRetired  = errors.New("was signed with a secret that had been retired")
	ErrRecords  = errors.New("has had a record changed, added, removed or moved")
)

// Check returns nil if link is what Extend gave for head and records.
func (k *Keys) Check(head, link Link, records []digest.Sum) error {
	switch {
	case !k.Signed(link):
		return ErrUnsigned
	case link.Sequence != head.Sequence+1:
		return ErrGap
	case !bytes.Equal(link.Hash, head.next(records).Hash):
		return ErrRecords
	case k.Generation(link.Signature) < k.Generation(head.Signature) && k.Signed(head):
		return ErrRetired
	}
	return nil
}

// String names the link for a person.
func (l Link) String() string {
	if l.Writer == Changes {
		return fmt.Sprint("change ", l.Sequence)
	}
	return fmt.Sprintf("batch %d of writer %s", l.Sequence, l.Writer)
}
