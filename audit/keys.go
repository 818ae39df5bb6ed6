// Package audit seals, chains and verifies the records of the audit log. It does no I/O.
//
// Stored data depends on every encoding here. A change needs a new format number.
package audit

import (
	"bytes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"

	"golang.org/x/crypto/chacha20poly1305"
)

// MinSecretBytes is the length of the shortest secret.
const MinSecretBytes = 32

// A sealed text is the format, the key's ID, a nonce, and XChaCha20-Poly1305 ciphertext.
const (
	format     = 1
	keyIDSize  = 4
	headerSize = 1 + keyIDSize
	sealedAt   = headerSize + chacha20poly1305.NonceSizeX
)

// Why a sealed text does not open.
var (
	ErrOtherSecret = errors.New("it was sealed with another secret")
	ErrNewerFormat = errors.New("it is in a format that this version of Interlock does not know")
	ErrAltered     = errors.New("it has been altered")
)

// Keys are what a secret gives. They are safe for concurrent use.
type Keys struct {
	header []byte
	aead   cipher.AEAD
	signer ed25519.PrivateKey
}

// Derive makes the keys of a secret.
func Derive(secret string) (*Keys, error) {
	if len(secret) < MinSecretBytes {
		return nil, fmt.Errorf("the secret has %d characters and needs at least %d; `openssl rand -hex 32` makes one", len(secret), MinSecretBytes)
	}
	material, err := hkdf.Key(sha256.New, []byte(secret), nil, "interlock audit 1", 64+keyIDSize)
	if err != nil {
		return nil, err
	}
	aead, err := chacha20poly1305.NewX(material[:32])
	return &Keys{header: append([]byte{format}, material[64:]...), aead: aead, signer: ed25519.NewKeyFromSeed(material[32:64])}, err
}

// Seal encrypts plain, so that it opens only at the same place.
func (k *Keys) Seal(plain, place []byte) []byte {
	sealed := make([]byte, sealedAt, sealedAt+len(plain)+k.aead.Overhead())
	copy(sealed, k.header)
	_, _ = rand.Read(sealed[headerSize:]) // It never fails.
	return k.aead.Seal(sealed, sealed[headerSize:], plain, place)
}

// Open decrypts what Seal returned for this place.
func (k *Keys) Open(sealed, place []byte) ([]byte, error) {
	switch {
	case len(sealed) < sealedAt:
		return nil, ErrAltered
	case sealed[0] != format:
		return nil, ErrNewerFormat
	case !bytes.HasPrefix(sealed, k.header):
		return nil, ErrOtherSecret
	}
	plain, err := k.aead.Open(nil, sealed[headerSize:sealedAt], sealed[sealedAt:], place)
	if err != nil {
		return nil, ErrAltered
	}
	return plain, nil
}
