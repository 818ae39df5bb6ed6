package hook

import (
	"google.golang.org/protobuf/proto"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// earlier stands for the part of a conversation that is left out.
const earlier = "[earlier conversation]"

// mostMessages is well within what a server takes by default.
const mostMessages = 10000

// cutPoint returns where to start, to keep at most so much of something that grows. It moves a quarter of that
// at a time, since a history with a new start must be sent whole.
func cutPoint(size, most int64) int64 {
	step := max(1, most/4)
	return (max(0, size-most) + step - 1) / step * step
}

// latest returns the last messages, within so many bytes.
func (c *conversation) latest(most int) interlock.History {
	return interlock.Messages(trim(c.messages, most)...)
}

func trim(messages []*v1.Message, most int) []*v1.Message {
	// starts has the offset of each message, and then the size of all.
	starts := make([]int64, len(messages)+1)
	for i, m := range messages {
		starts[i+1] = starts[i] + int64(max(proto.Size(m), (most+mostMessages-1)/mostMessages))
	}
	size, first := starts[len(messages)], 0
	cut := cutPoint(size, int64(most))
	// The message that holds the cut point stays for as long as it fits.
	for first < len(messages) && (starts[first+1] <= cut || size-starts[first] > int64(most)) {
		first++
	}
	if first == 0 {
		return messages
	}
	return append([]*v1.Message{untrusted(earlier)}, messages[first:]...)
}
