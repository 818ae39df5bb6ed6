package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

// A siem keeps entries only with the cursor that follows them, and reads a few replies from each connection.
type siem struct {
	request *v1.ExportLogRequest
	entries []*v1.LogEntry
}

func (s *siem) read(r *replica, cursors int) {
	ctx, cancel := context.WithTimeout(r.ctx, 2*time.Second)
	defer cancel()
	var pending []*v1.LogEntry
	for stream := must(r.ExportLog(ctx, s.request)); cursors > 0; {
		switch reply, err := stream.Recv(); {
		case status.Code(err) == codes.DeadlineExceeded:
			return
		case err != nil:
			r.t.Fatal(err)
		case reply.Entry != nil:
			pending = append(pending, reply.Entry)
		default:
			s.entries, s.request.Cursor, pending = append(s.entries, pending...), reply.Cursor, nil
			cursors--
		}
	}
}

func TestAFollowerGetsEachEntryOnceAcrossReplicasAndBrokenConnections(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	replicas := []*replica{startWith(t, url, secret), startWith(t, url, secret)}
	apply(audited, replicas...)
	for range 3 { // They are more than one page.
		must(replicas[0].EvaluateBatch(replicas[0].ctx, &v1.EvaluateBatchRequest{
			History: &v1.SessionHistory{Agent: "shop"}, Proposals: slices.Repeat([]*v1.ToolCallProposal{{Tool: "look"}}, 100),
		}))
	}
	s := &siem{request: &v1.ExportLogRequest{Follow: true, StartTime: timestamppb.New(time.Now().Add(-time.Hour))}}
	for round := range 6 {
		var writers sync.WaitGroup
		for i, r := range replicas {
			writers.Go(func() {
				r.traffic(fmt.Sprint("u-", round, i))
				r.key("audit")
			})
		}
		s.read(replicas[round%2], 1+round%3)
		s.request.StartTime = timestamppb.Now() // As "--since 0s" would be on a later run
		writers.Wait()
	}
	replicas[0].stop()
	r := replicas[1]
	want := idsOf(r.exportAs(r.ctx, &v1.ExportLogRequest{}))
	eventually(t, "it has caught up", func() bool {
		s.read(r, 1)
		return len(s.entries) >= len(want)
	})
	got := slices.Sorted(slices.Values(idsOf(s.entries)))
	if got = slices.DeleteFunc(got, func(id string) bool { return id > want[len(want)-1] }); !slices.Equal(got, want) {
		t.Errorf("got %d entries, want %d", len(got), len(want))
	}
}

func TestAFollowerIsToldOfEntriesThatWerePrunedBeforeItReadThem(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, gone := start(t, url), start(t, url)
	apply(shop, r, gone)
	s := &siem{request: &v1.ExportLogRequest{Follow: true}}
	s.read(r, 1)
	gone.want(allow, call("", "look", ""))
	gone.stop()
	r.prune(time.Now())
	s.read(r, 1)
	if !slices.ContainsFunc(s.entries, func(e *v1.LogEntry) bool { return strings.Contains(e.GetDamage(), "deleted before") }) {
		t.Errorf("got %v", s.entries)
	}
	wantError(t, errOf(drain[v1.ExportLogResponse](r.ExportLog(r.ctx, &v1.ExportLogRequest{Follow: true, Cursor: "?"}))), codes.InvalidArgument, "cursor")
}

func TestAFollowerMissesNoChangeAfterARestore(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, s := start(t, url), &siem{request: &v1.ExportLogRequest{Follow: true}}
	restore := tampering(t, connect(t, url))
	r.key("audit")
	r.key("audit")
	s.read(r, 1)
	restore("")
	r.key("admin")
	if s.read(r, 1); fmt.Sprint(s.entries[len(s.entries)-1].GetChange().GetKeyCreated().GetScopes()) != "[admin]" {
		t.Errorf("got %v", s.entries)
	}
}
