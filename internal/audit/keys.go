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
	"slices"
	"sync/atomic"

	"golang.org/x/crypto/chacha20poly1305"
)

// MinSecretBytes is the length of the shortest secret.
const MinSecretBytes = 32

// A sealed text is the format, the key's ID, a nonce, and XChaCha20-Poly1305 ciphertext.
const (
	format       = 1
	keyIDSize    = 4
	headerSize   = 1 + keyIDSize
	sealedAt     = headerSize + chacha20poly1305.NonceSizeX
	materialSize = 64 + keyIDSize
)

// Why a sealed text does not open.
var (
	ErrOtherSecret = errors.New("it was sealed with another secret")
	ErrNewerFormat = errors.New("it is in a format that this version of Interlock does not know")
	ErrAltered     = errors.New("it has been altered")
)

// A key is what one secret gives.
type key struct {
	material, header []byte
	aead             cipher.AEAD
	signer           ed25519.PrivateKey
}

func newKey(material []byte) (*key, error) {
	if len(material) != materialSize {
		return nil, ErrNewerFormat
	}
	aead, err := chacha20poly1305.NewX(material[:32])
	return &key{material: material, header: append([]byte{format}, material[64:]...), aead: aead, signer: ed25519.NewKeyFromSeed(material[32:64])}, err
}

// indexOf returns the index of the key that made a sealed text or a signature, or -1.
func indexOf(keys []*key, made []byte) int {
	return slices.IndexFunc(keys, func(k *key) bool { return bytes.HasPrefix(made, k.header) })
}

// Keys seal and sign with the current secret, and open and check with every one that they know.
// They are safe for concurrent use.
type Keys struct {
	given []*key
	// ring has the retired keys, oldest first, and then the current one.
	ring atomic.Pointer[[]*key]
}

// Derive makes the keys of a secret, and of any that may take its place.
func Derive(secret string, next ...string) (*Keys, error) {
	k := &Keys{}
	for _, secret := range append([]string{secret}, next...) {
		if len(secret) < MinSecretBytes {
			return nil, fmt.Errorf("the secret has %d characters and needs at least %d; `openssl rand -hex 32` makes one", len(secret), MinSecretBytes)
		}
		material, err := hkdf.Key(sha256.New, []byte(secret), nil, "interlock audit 1", materialSize)
		if err != nil {
			return nil, err
		}
		derived, err := newKey(material)
		if err != nil {
			return nil, err
		}
		k.given = append(k.given, derived)
	}
	k.ring.Store(&[]*key{k.given[0]})
	return k, nil
}

func (k *Keys) current() *key {
	ring := *k.ring.Load()
	return ring[len(ring)-1]
}

// maker also finds a secret that is not current yet, since another replica may change over first.
func (k *Keys) maker(made []byte) *key {
	for _, keys := range [][]*key{*k.ring.Load(), k.given} {
		if i := indexOf(keys, made); i >= 0 {
			return keys[i]
		}
	}
	return nil
}

// Seal encrypts plain, so that it opens only at the same place.
func (k *Keys) Seal(plain, place []byte) []byte {
	with := k.current()
	sealed := make([]byte, sealedAt, sealedAt+len(plain)+with.aead.Overhead())
	copy(sealed, with.header)
	_, _ = rand.Read(sealed[headerSize:]) // It never fails.
	return with.aead.Seal(sealed, sealed[headerSize:], plain, place)
}

// Open decrypts what Seal returned for this place.
func (k *Keys) Open(sealed, place []byte) ([]byte, error) {
	with := k.maker(sealed)
	switch {
	case len(sealed) < sealedAt:
		return nil, ErrAltered
	case sealed[0] != format:
		return nil, ErrNewerFormat
	case with == nil:
		return nil, ErrOtherSecret
	}
	plain, err := with.aead.Open(nil, sealed[headerSize:sealedAt], sealed[sealedAt:], place)
	if err != nil {
		return nil, ErrAltered
	}
	return plain, nil
}
