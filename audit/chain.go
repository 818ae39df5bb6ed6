package audit

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/interlock-pdp/interlock/internal/digest"
)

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
	next.Signature = slices.Concat(k.header, ed25519.Sign(k.signer, next.Hash))
	return next
}

// Check returns an error that names the batch, unless link is what Extend gave for head and records.
func (k *Keys) Check(head, link Link, records []digest.Sum) error {
	want := head.next(records)
	signature, ours := bytes.CutPrefix(link.Signature, k.header)
	var fault string
	switch {
	case link.Sequence != want.Sequence:
		fault = "is missing"
	case !bytes.Equal(link.Hash, want.Hash):
		fault = "has had a record changed, added, removed or moved"
	case !ours || !ed25519.Verify(ed25519.PublicKey(k.signer[ed25519.SeedSize:]), link.Hash, signature):
		fault = "was not signed with this secret"
	default:
		return nil
	}
	return fmt.Errorf("batch %d of writer %s %s", want.Sequence, link.Writer, fault)
}
