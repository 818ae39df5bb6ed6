package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/emptypb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/server"
)

// crowded has the agents "shop" and "quiet", whose tool `judged` waits for a judge that is held.
func crowded(t testing.TB, inFlight, judgeConcurrency int) (*replica, *scriptedJudge) {
	j := &scriptedJudge{hold: make(chan struct{})}
	r := start(t, pgtest.URL(t), j.install, func(c *server.Config) { c.Limits.InFlight, c.JudgeConcurrency = inFlight, judgeConcurrency })
	for _, agent := range []string{"shop", "quiet"} {
		apply("agent: "+agent+"\ntools: [{name: look}, {name: judged}]\nconstraints: [{id: a, tools: [judged], judge: Be fair.}]", r)
	}
	return r, j
}

func by(agent, tool string, messages ...*v1.Message) *v1.EvaluateRequest {
	request := call("", tool, "", messages...)
	request.History.Agent = agent
	return request
}

func TestCallsThatWaitForTheJudgeAreShedAndLeaveRoomForTheRest(t *testing.T) {
	t.Parallel()
	r, j := crowded(t, 12, 0)
	var flood sync.WaitGroup
	wait := func(agent string, calls int) {
		for range calls {
			before := j.asked.Load()
			flood.Go(func() { r.want(allow, by(agent, "judged")) })
			eventually(t, "it is with the judge", func() bool { return j.asked.Load() > before })
		}
		wantError(t, errOf(r.Evaluate(r.ctx, by(agent, "judged"))), codes.Unavailable, "wait for the judge")
	}
	wait("shop", 4)
	wait("quiet", 3)
	r.want(allow, by("shop", "look"))
	r.want(allow, by("quiet", "look"))
	must(r.Report(r.ctx, usage("s", 1)))
	r.want(deny, by("newcomer", "look"))

	flood.Go(func() { // Its first call has been allowed by the time that it must wait.
		batch := &v1.EvaluateBatchRequest{Proposals: []*v1.ToolCallProposal{{Tool: "look"}, {Tool: "judged"}}, History: by("shop", "").History}
		if _, err := r.EvaluateBatch(r.ctx, batch); err != nil {
			t.Errorf("a batch was shed halfway: %v", err)
		}
	})
	eventually(t, "the batch is with the judge", func() bool { return j.asked.Load() == 8 || t.Failed() })
	close(j.hold)
	flood.Wait()
	r.want(allow, by("shop", "judged"))
}

func TestALargeRequestTakesSeveralPlacesAndAnyCanRunAlone(t *testing.T) {
	t.Parallel()
	r, j := crowded(t, 12, 0)
	var large sync.WaitGroup
	large.Go(func() { r.want(allow, by("shop", "judged", user(strings.Repeat("Go on. ", 500_000)))) })
	eventually(t, "it is with the judge", func() bool { return j.asked.Load() == 1 })
	wantError(t, errOf(r.Evaluate(r.ctx, by("shop", "judged"))), codes.Unavailable, "whole share")
	r.want(allow, by("shop", "look"))
	close(j.hold)
	large.Wait()
}

func TestAnAgentWithItsWholeShareAtWorkIsShedAndLeavesRoomForTheRest(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db := start(t, url, func(c *server.Config) { c.Limits.InFlight = 4 }), connect(t, url)
	apply(shop, r)
	must(db.Exec(t.Context(), "BEGIN; LOCK records IN SHARE MODE"))
	results := make(chan error)
	for range 3 {
		go func() { results <- errOf(r.Evaluate(r.ctx, by("shop", "look"))) }()
	}
	wantError(t, <-results, codes.Unavailable, "whole share")
	wantError(t, errOf(r.Report(r.ctx, usage("s", 1))), codes.Unavailable, "whole share")
	must(r.ListPolicies(r.ctx, &v1.ListPoliciesRequest{}))
	wantError(t, errOf(r.Report(r.ctx, &v1.ReportRequest{Agent: "newcomer"})), codes.InvalidArgument, "session_id") // It was admitted.
	must(db.Exec(t.Context(), "COMMIT"))
	check(errors.Join(<-results, <-results))
}

func TestOneAgentsQuestionsDoNotQueueBeforeAnothers(t *testing.T) {
	t.Parallel()
	r, j := crowded(t, 4096, 2)
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() { r.want(allow, by("shop", "judged")) })
	}
	eventually(t, "the flood is with the judge", func() bool { return j.asked.Load() >= 2 })
	all.Go(func() { r.want(allow, by("quiet", "judged")) })
	eventually(t, "the other agent's question follows", func() bool { return j.asked.Load() >= 3 })
	if r.want(allow, by("shop", "look")); j.asked.Load() != 3 {
		t.Errorf("the judge has %d questions", j.asked.Load())
	}
	close(j.hold)
	all.Wait()
}

func TestUploadsThatStallDoNotHoldUpTheirKey(t *testing.T) {
	t.Parallel()
	r := serve(t, shop)
	for range 40 {
		conn := must(net.Dial("tcp", r.httpAddr))
		defer conn.Close()
		must(fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n", v1.DecisionService_Evaluate_FullMethodName, adminKey))
		must(conn.Read(make([]byte, 1))) // The server has begun to read.
	}
	r.want(allow, call("", "look", ""))
}

func TestARequestOfTooManyItemsIsRefusedOverEitherTransport(t *testing.T) {
	t.Parallel()
	r := start(t, pgtest.URL(t), func(c *server.Config) {
		c.Limits.RequestBytes, c.Limits.PolicyBytes, c.Limits.Messages = 64_000, 50_000, 10
	})
	const refusal = "items than the limit of 1040"
	calls := call("", "look", "", &v1.Message{ToolCalls: slices.Repeat([]*v1.ToolCallProposal{{}}, 2000)})
	roles := call("", "look", "")
	roles.History.Principal = &v1.Principal{Roles: make([]string, 2000)}
	for _, request := range []*v1.EvaluateRequest{calls, roles} {
		wantError(t, errOf(r.Evaluate(r.ctx, request)), codes.InvalidArgument, refusal)
		wantError(t, errOf(r.Evaluate(context.Background(), request)), codes.Unauthenticated, "send a key")
	}

	post := must(http.NewRequest(http.MethodPost, "http://"+r.httpAddr+v1.DecisionService_Evaluate_FullMethodName, strings.NewReader(`{"history": {"messages": [`+strings.Repeat("{},", 3000)+`{}]}}`)))
	post.Header.Set("Authorization", "Bearer "+adminKey)
	reply := must(http.DefaultClient.Do(post))
	defer reply.Body.Close()
	if text := string(must(io.ReadAll(reply.Body))); reply.StatusCode != http.StatusBadRequest || !strings.Contains(text, refusal) {
		t.Errorf("got %d: %s", reply.StatusCode, text)
	}

	wantError(t, errOf(r.ApplyPolicy(r.ctx, yaml("tools: ["+strings.Repeat("a,", 20_000)+"a]"))), codes.InvalidArgument, "20001 lines and items")

	long := call("", "look", "")
	long.History.Transcript = &v1.Transcript{Format: v1.Format_FORMAT_OPENAI_CHAT, Json: "[" + strings.Repeat(`{"role": "user", "content": "a"}, `, 20) + "the rest is not read"}
	wantError(t, errOf(r.Evaluate(r.ctx, long)), codes.InvalidArgument, "more messages in the history than the limit of 10")
}

func TestBytesThatAreNoRequestAreTheCallersFault(t *testing.T) {
	t.Parallel()
	r := serve(t, shop)
	request := new(emptypb.Empty)
	request.ProtoReflect().SetUnknown([]byte("\x0a\x03\x0a\x01\xff")) // The tool's name is not UTF-8.
	err := r.conn.Invoke(r.ctx, v1.DecisionService_Evaluate_FullMethodName, request, new(v1.EvaluateResponse))
	wantError(t, err, codes.InvalidArgument, "UTF-8")
}
