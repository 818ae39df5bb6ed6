// Package digest hashes lists of texts. Stored data depends on its encoding.
package digest

import (
	"crypto/sha256"
	"encoding/binary"
)

// A Sum is a SHA-256 hash.
type Sum = [sha256.Size]byte

// Of hashes parts so that no other list has the same encoding.
func Of(parts ...string) Sum {
	var buffer [512]byte
	return sha256.Sum256(Append(buffer[:0], parts...))
}

// Append adds the encoding of parts to b: each one's length, then its bytes.
func Append(b []byte, parts ...string) []byte {
	for _, part := range parts {
		b = append(binary.AppendUvarint(b, uint64(len(part))), part...)
	}
	return b
}
