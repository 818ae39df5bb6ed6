package audit

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"errors"

	"github.com/google/uuid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// HeadMessage is the message of the log line in which a server gives a head.
const HeadMessage = "audit head"

// Head returns the link as the API has it.
func (l Link) Head() *v1.Head {
	return &v1.Head{Writer: l.Writer.String(), Sequence: l.Sequence, Hash: hex.EncodeToString(l.Hash), Signature: hex.EncodeToString(l.Signature)}
}

// LinkOf undoes Head. It checks the form, and not the signature.
func LinkOf(h *v1.Head) (l Link, err error) {
	l.Writer, err = uuid.Parse(h.GetWriter())
	if err != nil {
		return l, errors.New("its writer is not a UUID")
	}
	l.Sequence = h.Sequence
	if l.Sequence < 1 {
		return l, errors.New("its sequence is not a whole number above 0")
	}
	l.Hash, err = hex.DecodeString(h.Hash)
	if err != nil || len(l.Hash) != sha256.Size {
		return l, errors.New("its hash is cut short, or not hexadecimal")
	}
	l.Signature, err = hex.DecodeString(h.Signature)
	if err != nil || len(l.Signature) != headerSize+ed25519.SignatureSize {
		return l, errors.New("its signature is cut short, or not hexadecimal")
	}
	return l, nil
}
