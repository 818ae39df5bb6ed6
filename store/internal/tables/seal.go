package tables

import (
	"errors"
	"fmt"
	"sync"

	"google.golang.org/protobuf/proto"
)

// ErrDamaged wraps the reason why stored data cannot be trusted.
var ErrDamaged = errors.New("stored data cannot be read")

// buffers holds encodings that are needed only until they are hashed or sealed.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Seal encrypts a message, so that it opens only at the same place.
func (db *DB) Seal(m proto.Message, place []byte) ([]byte, error) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	plain, err := proto.MarshalOptions{}.MarshalAppend((*buffer)[:0], m)
	*buffer = plain
	return db.Keys.Seal(plain, place), err
}

// Unseal undoes Seal, or returns ErrDamaged.
func (db *DB) Unseal(sealed, place []byte, into proto.Message) error {
	plain, err := db.Keys.Open(sealed, place)
	if err != nil {
		return damaged(into, err)
	}
	return Decode(plain, into)
}

// Decode reads a stored message that is not sealed, or returns ErrDamaged.
func Decode(plain []byte, into proto.Message) error {
	if err := proto.Unmarshal(plain, into); err != nil {
		return damaged(into, err)
	}
	return nil
}

func damaged(m proto.Message, why error) error {
	return fmt.Errorf("%w: a %s: %w", ErrDamaged, m.ProtoReflect().Descriptor().Name(), why)
}
