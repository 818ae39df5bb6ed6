package e2e

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

func (r *replica) erase(principal string, confirm bool) *v1.Erasure {
	return must(r.ErasePrincipal(r.ctx, &v1.ErasePrincipalRequest{PrincipalId: principal, Reason: "request 7", Confirm: confirm})).Erasure
}

// stateHolding opens the sealed rows beside the records, and counts those that hold a text.
func stateHolding(t *testing.T, db *pgx.Conn, text string) (n int) {
	keys := must(audit.Derive(secret))
	var place [][]byte
	var sealed []byte
	must(pgx.ForEachRow(must(db.Query(t.Context(), `SELECT ARRAY['entry', log, version::text::bytea], body FROM session_log
		UNION ALL SELECT ARRAY['messages', log, first_message::text::bytea], messages FROM session_log WHERE messages IS NOT NULL
		UNION ALL SELECT ARRAY['identity', log], body FROM sessions
		UNION ALL SELECT ARRAY['approval', id::text::bytea], body FROM approvals`)), []any{&place, &sealed}, func() error {
		var encoded []byte
		for _, part := range place {
			encoded = digest.Append(encoded, string(part))
		}
		plain, err := keys.Open(sealed, encoded)
		if err != nil && string(place[0]) == "entry" {
			plain, err = keys.Open(sealed, digest.Append(nil, "entry in a task", string(place[1]), string(place[2])))
		}
		if bytes.Contains(plain, []byte(text)) {
			n++
		}
		return err
	}))
	return n
}

func TestErasureLeavesNothingOfOnePrincipalAndAllOfTheOthers(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, other, db := startWith(t, url, secret), startWith(t, url, secret), connect(t, url)
	apply(audited, r, other)
	gone, stays := other.traffic("u-gone"), r.traffic("u-stays")
	heads, before, held := r.heads(), r.exportRecords(), stateHolding(t, db, "u-gone")

	planned := r.erase("u-gone", false)
	if held == 0 || stateHolding(t, db, "u-gone") != held || r.wantVerified().ErasedRecords != 0 {
		t.Fatal("the dry run changed something")
	}
	done := r.erase("u-gone", true)
	if planned.Finished = true; !proto.Equal(planned, done) || done.Records != visitRecords || done.Sessions != 2 || done.Approvals != 2 || done.SharedSessions != 0 {
		t.Errorf("planned %v, and did %v", planned, done)
	}
	if n := stateHolding(t, db, "u-gone"); n > 0 {
		t.Errorf("%d rows still name the principal", n)
	}
	for i, e := range r.exportRecords() {
		was := before[i]
		if i < visitRecords && (!e.Erased || strings.Contains(e.String(), "u-gone") || e.Kind != was.Kind || e.GetDecision().GetResponse().GetVerdict() != was.GetDecision().GetResponse().GetVerdict()) ||
			i >= visitRecords && !proto.Equal(e, was) {
			t.Errorf("%v became %v", was, e)
		}
	}
	if s := r.wantVerified(heads...); s.ErasedRecords != visitRecords || s.Records != 2*visitRecords {
		t.Errorf("got %v", s)
	}
	if c := must(r.ListChanges(r.ctx, &v1.ListChangesRequest{})).Changes[0]; !proto.Equal(c.GetErasure(), done) || c.KeyId == "" {
		t.Errorf("the log has %v", c)
	}

	shown := must(r.GetDecision(r.ctx, &v1.GetDecisionRequest{AuditId: gone.paid.AuditId, Explain: true}))
	if d := shown.Decision; !d.Erased || shown.Explanation != nil || d.Tool != "pay" || d.Report.Outcome != v1.Outcome_OUTCOME_OK || d.Late.TestVerdict != deny {
		t.Errorf("got %v", shown)
	}
	if a := must(r.GetApproval(r.ctx, &v1.GetApprovalRequest{ApprovalId: gone.pending.ApprovalId})).Approval; a.Status != v1.ApprovalStatus_APPROVAL_STATUS_EXPIRED || !a.Decision.Erased {
		t.Errorf("got %v", a)
	}
	wantError(t, errOf(other.ResolveApproval(r.ctx, &v1.ResolveApprovalRequest{ApprovalId: gone.pending.ApprovalId, Approve: true})), codes.FailedPrecondition, "not pending")
	for _, e := range must(r.ListSessionEvents(r.ctx, &v1.ListSessionEventsRequest{Agent: "shop", SessionId: gone.session})).Events {
		if !e.Erased || e.Messages != nil {
			t.Errorf("got %v", e)
		}
	}
	if found := must(r.ListSessions(r.ctx, &v1.ListSessionsRequest{})).Sessions; len(found) != 1 || found[0].SessionId != stays.session {
		t.Errorf("got %v", found)
	}
	if _, s := r.backtest(audited, &v1.BacktestRequest{}); s.Erased != 7 || s.Decisions != 7 || s.Tightened+s.Loosened != 0 {
		t.Errorf("got %v", s)
	}
	wantError(t, errOf(r.TryDecision(r.ctx, &v1.TryDecisionRequest{Source: &v1.TryDecisionRequest_Yaml{Yaml: audited}, AuditId: gone.paid.AuditId})), codes.FailedPrecondition, "erased")

	// The replica that served the session still has it in memory.
	later := other.want(deny, callBy("u-gone", gone.session, "look", "", user("I am u-gone")))
	if d := r.decision(later.AuditId); later.Findings[0].Code != v1.Code_CODE_SESSION_ENDED || d.Erased || len(d.History.Messages) != 1 {
		t.Errorf("got %v", d)
	}
	r.want(allow, payBy("u-gone", "new", 49))
	r.want(deny, payBy("u-gone", "new", 22)) // The purse still has the 30 from before.
	if again := r.erase("u-gone", true); again.Records != 3 || again.Approvals != 0 || stateHolding(t, db, "u-gone") > 0 {
		t.Errorf("got %v", again)
	}
	r.wantVerified(heads...)
}

func TestErasureTakesASharedSessionWhole(t *testing.T) {
	t.Parallel()
	r := serve(t, shop)
	r.want(allow, callBy("host", "room", "look", "", user("Hello.")))
	r.want(allow, callBy("guest", "room", "look", "", user("Hello."), user("My secret.")))
	last := r.want(allow, callBy("host", "room", "look", "", user("Hello."), user("My secret.")))
	if e := r.erase("guest", true); e.Records != 3 || e.SharedSessions != 1 || !r.decision(last.AuditId).Erased {
		t.Errorf("got %v", e)
	}
	r.wantVerified()
}

func TestAnInterruptedErasureVerifiesAndCanBeFinished(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"UPDATE ON approvals", "UPDATE OF messages ON session_log", "UPDATE ON records", "DELETE ON sessions"} {
		url := pgtest.URL(t)
		r, db := startWith(t, url, secret), connect(t, url)
		apply(audited, r)
		r.traffic("u-gone")
		must(db.Exec(t.Context(), `CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''no''; END';
			CREATE TRIGGER fail BEFORE `+step+` EXECUTE FUNCTION fail()`))
		wantError(t, errOf(r.ErasePrincipal(r.ctx, &v1.ErasePrincipalRequest{PrincipalId: "u-gone", Confirm: true})), codes.Unavailable, "try again")
		r.wantVerified()
		must(db.Exec(t.Context(), "DROP FUNCTION fail CASCADE"))
		r.erase("u-gone", true)
		if s := r.wantVerified(); s.ErasedRecords != visitRecords || stateHolding(t, db, "u-gone") > 0 {
			t.Errorf("after a failed %s: got %v", step, s)
		}
		r.stop()
	}
}

func TestErasureBesideTheSessionsCallsGivesNoFreshBudget(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	replicas := []*replica{start(t, url), start(t, url)}
	apply(shop+"budgets: [{tool_calls: 10}]", replicas...)
	replicas[0].want(allow, callBy("u", "s", "look", ""))
	var wg sync.WaitGroup
	for i, r := range replicas {
		wg.Go(func() {
			for n := range 30 {
				must(r.Evaluate(r.ctx, callBy("u", "s", "look", "", user("Hello."), user(fmt.Sprint(i, n)))))
			}
		})
	}
	replicas[0].erase("u", true)
	wg.Wait()
	replicas[0].wantVerified()
	allowed := slices.DeleteFunc(replicas[1].exportRecords(), func(e *v1.LogEntry) bool { return e.GetDecision().GetResponse().GetVerdict() != allow })
	if len(allowed) > 10 || slices.ContainsFunc(allowed, func(e *v1.LogEntry) bool { return !e.Erased }) {
		t.Errorf("it allowed %v", allowed)
	}
}

func TestAnErasureCannotBeForged(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db := start(t, url), connect(t, url)
	apply(shop, r)
	r.want(allow, callBy("u-gone", "", "look", ""))
	target := r.want(allow, callBy("u-stays", "", "look", "")).AuditId
	r.erase("u-gone", true)
	tamper := tampering(t, db)
	tamper("UPDATE records SET (body, erasure) = (SELECT body, erasure FROM records WHERE sequence = 1)")
	if text, _ := r.faults(); !strings.Contains(text, target) {
		t.Errorf("with another record's tombstone: got %q", text)
	}

	// Even the secret makes no tombstone that holds without its change.
	tamper("")
	record := audit.Record{ID: uuid.MustParse(target), Kind: audit.Decision, Agent: "shop", Tool: "look", Verdict: int16(allow)}
	check(db.QueryRow(t.Context(), "SELECT body FROM records WHERE sequence = 2").Scan(&record.Body))
	must(audit.Derive(secret)).Erase(&record, 1, nil)
	must(db.Exec(t.Context(), "UPDATE records SET body = $1, erasure = 1 WHERE sequence = 2", record.Body))
	if text, _ := r.faults(); !strings.Contains(text, "change 1, which did not erase it") {
		t.Errorf("got %q", text)
	}
}
