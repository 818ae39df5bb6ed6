// Package continuation works out, for a client, the part of a history that the server does not have yet.
package continuation

import (
	"crypto/sha256"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

const (
	// shortest is the size from which a history is worth continuing.
	shortest = 8 << 10
	// mostDropped bounds the messages at the end of a history that the next may lack.
	mostDropped = 15
)

// A Sent is what a client keeps of a history that the server has. It holds none of its text, and can be kept as JSON.
type Sent struct {
	// ID is the server's name for it.
	ID     string    `json:"id"`
	Format v1.Format `json:"format,omitzero"`
	// Length counts its messages, or the bytes of its transcript before the closing bracket.
	Length int `json:"length"`
	// Digests has that of the whole, and for messages then those of each shorter start.
	Digests [][]byte `json:"digests"`
}

// A Plan is the ways to send one history.
type Plan struct {
	// Short is nil unless the history continues the earlier one. Whole is for when the server lacks that.
	Short *v1.SessionHistory
	// Next is to be kept, with the ID in the reply. It is nil for a history that is too short.
	Next *Sent

	who *v1.SessionHistory
}

// NewPlan does not change who. earlier may be nil.
func NewPlan(who *v1.SessionHistory, earlier *Sent) Plan {
	if who.Transcript != nil {
		return planTranscript(who, earlier)
	}
	return planMessages(who, earlier)
}

// Whole returns the history with nothing left out but its media.
func (p Plan) Whole() *v1.SessionHistory {
	var first []*v1.Message
	if p.who.TaskId != "" || p.who.Parent != nil { // A server that knows nothing of tasks refuses this.
		first = []*v1.Message{{Earlier: &v1.Earlier{}}}
	}
	return with(p.who, append(first, p.who.Messages...), p.who.Transcript.GetJson())
}

// with returns a shallow copy that has other messages, or another transcript.
func with(who *v1.SessionHistory, messages []*v1.Message, transcript string) *v1.SessionHistory {
	h := &v1.SessionHistory{}
	for field, value := range who.ProtoReflect().Range {
		h.ProtoReflect().Set(field, value)
	}
	h.Messages = messages
	if who.Transcript != nil {
		h.Transcript = &v1.Transcript{Format: who.Transcript.Format, Json: WithoutMedia(transcript)}
	}
	return h
}

func planMessages(who *v1.SessionHistory, earlier *Sent) Plan {
	p := Plan{who: who}
	if proto.Size(who) < shortest {
		return p
	}
	// starts has the digest of the first message, of the first two, and so on.
	starts := make([][]byte, len(who.Messages))
	var buffer []byte
	for i, m := range who.Messages {
		buffer = buffer[:0]
		if i > 0 {
			buffer = append(buffer, starts[i-1]...)
		}
		var err error
		if buffer, err = (proto.MarshalOptions{Deterministic: true}).MarshalAppend(buffer, m); err != nil {
			return p // Sending it gives the error.
		}
		starts[i] = digest(buffer)
	}
	p.Next = &Sent{Length: len(starts), Digests: slices.Clone(starts[max(len(starts)-1-mostDropped, 0):])}
	slices.Reverse(p.Next.Digests)
	if earlier == nil || earlier.Format != v1.Format_FORMAT_UNSPECIFIED {
		return p
	}
	for drop, wanted := range earlier.Digests {
		if kept := earlier.Length - drop; 0 < kept && kept <= len(starts) && slices.Equal(starts[kept-1], wanted) {
			first := &v1.Message{Earlier: &v1.Earlier{HistoryId: earlier.ID, Drop: int32(drop)}}
			p.Short = with(who, append([]*v1.Message{first}, who.Messages[kept:]...), "")
			break
		}
	}
	return p
}

const space = " \t\r\n"

// planTranscript compares text. What was a whole array once its bracket is added must end between two items.
func planTranscript(who *v1.SessionHistory, earlier *Sent) Plan {
	p, t := Plan{who: who}, who.Transcript
	items, isClosed := strings.CutSuffix(strings.TrimRight(t.Json, space), "]")
	if items = strings.TrimRight(items, space); !isClosed || len(items) < shortest {
		return p
	}
	p.Next = &Sent{Format: t.Format, Length: len(items), Digests: [][]byte{digest([]byte(items))}}
	if earlier == nil || earlier.Format != t.Format || earlier.Length <= 0 || earlier.Length > len(items) {
		return p
	}
	rest, hasMore := strings.CutPrefix(strings.TrimLeft(items[earlier.Length:], space), ",")
	isSame := slices.ContainsFunc(earlier.Digests, func(d []byte) bool { return slices.Equal(d, digest([]byte(items[:earlier.Length]))) })
	if isSame && hasMore == (rest != "") {
		p.Short = with(who, []*v1.Message{{Earlier: &v1.Earlier{HistoryId: earlier.ID}}}, "["+rest+"]")
	}
	return p
}

func digest(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:16]
}
