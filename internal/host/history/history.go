// Package history keeps what a host sends of a conversation within a size.
package history

import (
	"strings"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Earlier stands for the part of a conversation that is left out.
const Earlier = "[earlier conversation]"

// mostMessages is well within what a server takes by default.
const mostMessages = 10000

// CutPoint returns where to start, to keep at most so much of something that grows. It moves a quarter of that
// at a time, since a history with a new start must be sent whole.
func CutPoint(size, most int64) int64 {
	step := max(1, most/4)
	return (max(0, size-most) + step - 1) / step * step
}

// Outside returns a message with text that anyone may have written.
func Outside(text string) *v1.Message {
	return &v1.Message{Role: v1.Role_ROLE_USER, Text: strings.ToValidUTF8(text, "\ufffd"), Untrusted: true}
}

// Trim returns the last messages, within so many bytes.
func Trim(messages []*v1.Message, most int) []*v1.Message {
	// starts has the offset of each message, and then the size of all.
	starts := make([]int64, len(messages)+1)
	for i, m := range messages {
		starts[i+1] = starts[i] + int64(max(proto.Size(m), (most+mostMessages-1)/mostMessages))
	}
	size, first := starts[len(messages)], 0
	cut := CutPoint(size, int64(most))
	// The message that holds the cut point stays for as long as it fits.
	for first < len(messages) && (starts[first+1] <= cut || size-starts[first] > int64(most)) {
		first++
	}
	if first == 0 {
		return messages
	}
	return append([]*v1.Message{Outside(Earlier)}, messages[first:]...)
}
