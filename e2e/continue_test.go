package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func earlier(id string, drop int, more ...*v1.Message) []*v1.Message {
	return append([]*v1.Message{{Earlier: &v1.Earlier{HistoryId: id, Drop: int32(drop)}}}, more...)
}

// edit changes a conversation as hosts do.
func edit(t *rapid.T, messages []*v1.Message, account func() string) []*v1.Message {
	messages = slices.Clone(messages)
	at := rapid.IntRange(0, len(messages)).Draw(t, "at")
	switch rapid.SampledFrom([]string{"call", "call", "call", "say", "propose", "rewind", "compact", "rewrite", "repeat"}).Draw(t, "edit") {
	case "call":
		tool := rapid.SampledFrom([]string{"fetch", "salaries"}).Draw(t, "tool")
		return append(messages, after("", tool, fmt.Sprintf(`{"about": %q}`, account()), "See "+account())[1:]...)
	case "say":
		return append(messages, user("Pay "+account()))
	case "propose":
		return append(messages, after("", "pay", fmt.Sprintf(`{"to": %q}`, account()), "")[1])
	case "rewind":
		return messages[:at]
	case "compact":
		return append([]*v1.Message{{Role: v1.Role_ROLE_USER, Text: "A summary: " + account(), Untrusted: true}}, messages[at:]...)
	case "rewrite":
		return slices.Replace(messages, at, min(at+1, len(messages)), user("Rather "+account()))
	}
	return messages
}

// One session sends each history whole to one replica. Its twin continues any of its earlier ones, on either replica or a new one.
func TestAContinuedHistoryHasTheVerdictAndTheRecordOfTheWhole(t *testing.T) {
	t.Parallel()
	o, sessions, continued := newOffice(t), 0, 0
	replicas := append(o.replicas, start(t, o.url))
	rapid.Check(t, func(t *rapid.T) {
		sessions++
		whole, twin := o.session("lead", fmt.Sprint("whole ", sessions)), o.session("lead", fmt.Sprint("twin ", sessions))
		account := func() string { return fmt.Sprint("ACC-", rapid.IntRange(1, 6).Draw(t, "account")) }
		type named struct {
			id       string
			messages []*v1.Message
		}
		var sent []named
		var messages []*v1.Message
		for range rapid.IntRange(2, 10).Draw(t, "calls") {
			messages = edit(t, messages, account)
			tool, field := "pay", "to"
			if rapid.Bool().Draw(t, "note") {
				tool, field = "note", "text"
			}
			arguments, part := fmt.Sprintf(`{%q: %q}`, field, account()), messages
			if len(sent) > 0 {
				base, kept := sent[max(len(sent)-1-rapid.IntRange(0, 2).Draw(t, "back"), 0)], 0
				for kept < min(len(messages), len(base.messages)) && proto.Equal(messages[kept], base.messages[kept]) {
					kept++
				}
				part = earlier(base.id, len(base.messages)-kept, messages[kept:]...)
				continued++
			}
			want := must(o.Evaluate(o.ctx, whole.request(tool, arguments, messages...)))
			r := replicas[rapid.IntRange(0, 2).Draw(t, "replica")]
			got := must(r.Evaluate(r.ctx, twin.request(tool, arguments, part...)))
			if got.Verdict != want.Verdict || got.Reason != want.Reason || got.HistoryId != want.HistoryId {
				t.Fatalf("got %v, want %v", got, want)
			}
			if recorded := o.decision(got.AuditId).History.Messages; !slices.EqualFunc(recorded, messages, func(a, b *v1.Message) bool { return proto.Equal(a, b) }) {
				t.Fatalf("the record has %v, want %v", recorded, messages)
			}
			if got.HistoryId != "" {
				sent = append(sent, named{got.HistoryId, messages})
			}
		}
	})
	if o.wantVerified(); continued < sessions {
		t.Errorf("%d histories were continued in %d sessions", continued, sessions)
	}
}

func TestAHistoryThatTheServerLacksMustBeSentWhole(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	s := o.session("lead", "s").with(func(h *v1.SessionHistory) { h.Principal = &v1.Principal{Id: "u-1"} })
	refusal := func(m member, messages []*v1.Message) string {
		_, err := o.Evaluate(o.ctx, m.request("fetch", "", messages...))
		return status.Code(err).String()
	}
	const unknown, invalid = "FailedPrecondition", "InvalidArgument"
	id := o.want(allow, s.request("fetch", "", readPage...)).HistoryId
	o.want(allow, s.request("fetch", "", earlier(id, 0)...))
	got := []string{
		refusal(o.session("lead", "other"), earlier(id, 0)), refusal(s, earlier("nonsense!", 0)), refusal(s, earlier(id, 4)),
		refusal(o.session("lead", ""), earlier(id, 0)), refusal(s, earlier(id, -1)), refusal(s, append(after("Hi."), earlier(id, 0)...)),
		refusal(s, []*v1.Message{{Earlier: &v1.Earlier{HistoryId: id}, Text: "Lost."}}),
	}
	if want := []string{unknown, unknown, unknown, invalid, invalid, invalid, invalid}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	long := user(strings.Repeat("a", 9<<20))
	longID := o.want(allow, o.session("lead", "long").request("fetch", "", long)).HistoryId
	wantError(t, errOf(o.Evaluate(o.ctx, o.session("lead", "long").request("fetch", "", earlier(longID, 0, long)...))), codes.InvalidArgument, "the whole history")

	// What a replica still has in memory is not stored again.
	o.replicas[1].erase("u-1", true)
	if got := refusal(s, earlier(id, 0)); got != unknown || stateHolding(t, connect(t, o.url), page) > 0 {
		t.Errorf("after an erasure: got %v", got)
	}
}
