package tables

import (
	"crypto/sha256"
	"hash"
	"strconv"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
)

// Fingerprints returns the hash of each message, and the digest of those in order.
func Fingerprints(messages []*v1.Message) (each []digest.Sum, all []byte) {
	whole := sha256.New()
	each = AddFingerprints(whole, messages)
	return each, whole.Sum(nil)
}

// AddFingerprints returns the hash of each message, and writes those to whole.
func AddFingerprints(whole hash.Hash, messages []*v1.Message) []digest.Sum {
	each := make([]digest.Sum, len(messages))
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	for i, m := range messages {
		*buffer = appendMessage((*buffer)[:0], m)
		each[i] = sha256.Sum256(*buffer)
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
