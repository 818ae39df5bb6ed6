package tables

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"hash"
	"strconv"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
)

// Fingerprints returns the hash of each message, and the digest of those in order.
func Fingerprints(messages []*v1.Message) (each []digest.Sum, all []byte) {
	whole := sha256.New()
	each = AddFingerprints(whole, messages, nil)
	return each, whole.Sum(nil)
}

// AddFingerprints returns the hash of each message, and writes those to whole. known may be nil.
func AddFingerprints(whole hash.Hash, messages []*v1.Message, known *HashCache) []digest.Sum {
	each := make([]digest.Sum, len(messages))
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	for i, m := range messages {
		*buffer = appendMessage((*buffer)[:0], m)
		each[i] = known.sum(i, *buffer)
		whole.Write(each[i][:])
	}
	return each
}

func appendMessage(b []byte, m *v1.Message) []byte {
	b = digest.Append(b, strconv.Itoa(int(m.Role)), m.Text, m.CallId, m.Tool, strconv.FormatBool(m.IsError), strconv.FormatBool(m.Untrusted))
	if m.Running { // Only then, so that stored fingerprints stay as they are.
		b = digest.Append(b, "running")
	}
	for _, call := range m.ToolCalls {
		b = digest.Append(b, call.Tool, call.Arguments, call.CallId)
	}
	return b
}

// A HashCache has the hashes of the messages that a session last sent, by their places. Each call sends
// nearly all of them again, and telling that a text is the same costs far less than hashing it.
type HashCache []cachedHash

type cachedHash struct {
	tag [16]byte
	sum digest.Sum
}

// Bytes returns the memory that it takes.
func (c HashCache) Bytes() int {
	const cachedHashBytes = 48
	return cachedHashBytes * cap(c)
}

// gmac tells texts apart. Its key and its tags never leave the process, so one nonce will do, and
// nobody can look for two texts with one tag.
var (
	gmac      = newGMAC()
	gmacNonce = make([]byte, 12)
)

func newGMAC() cipher.AEAD {
	key := make([]byte, 16)
	_, _ = rand.Read(key) // None of these three can fail.
	block, _ := aes.NewCipher(key)
	aead, _ := cipher.NewGCM(block)
	return aead
}

// sum returns the SHA-256 of text. Places must come in order, from 0. A nil HashCache keeps nothing.
func (c *HashCache) sum(place int, text []byte) digest.Sum {
	if c == nil {
		return sha256.Sum256(text)
	}
	isNew := place == len(*c)
	if isNew {
		*c = append(*c, cachedHash{})
	}
	e := &(*c)[place]
	was := e.tag
	gmac.Seal(e.tag[:0], gmacNonce, nil, text) //nolint:gosec // Nothing is encrypted, and the tag stays in memory.
	if isNew || e.tag != was {
		e.sum = sha256.Sum256(text)
	}
	return e.sum
}
