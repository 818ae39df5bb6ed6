package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/server"
	"github.com/interlock-pdp/interlock/store"
	"github.com/interlock-pdp/interlock/store/upkeep"
)

// prune goes to the store, since the API deletes nothing as young as a test's records.
func (r *replica) prune(before time.Time) *v1.PruneLogResponse {
	return must(r.store.Upkeep().Prune(r.t.Context(), upkeep.Retention{Before: before, Confirm: true}))
}

// recordAt stores a decision of an earlier time, in a session if one is named.
func (r *replica) recordAt(at time.Time, id string) error {
	request := call(id, "look", "")
	w := store.Write{ID: audit.NewID(at), Agent: "shop", SessionID: id, History: store.NewHistory([]*v1.Message{user("Hello.")})}
	w.Decision = &v1.Decision{AuditId: w.ID.String(), Proposal: request.Proposal, History: request.History, Response: &v1.EvaluateResponse{Verdict: allow}}
	if id != "" {
		w.Session = r.store.Log(session.Log{Session: session.Name{Agent: "shop", ID: id}})
		defer w.Session.Release()
	}
	return r.store.Commit(r.t.Context(), w)
}

func TestRetentionKeepsLiveSessionsLimitsAndOpenApprovals(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db := startWith(t, url, secret), connect(t, url)
	apply(audited, r)
	r.want(allow, callBy("u-0", "idle", "look", "", user("Hello.")))
	early := r.heads()[1]
	v := r.traffic("u-1")
	heads := append(r.heads(), early)
	must(db.Exec(t.Context(), "UPDATE session_log SET used_at = now() - interval '2 hours' WHERE log = (SELECT log FROM sessions ORDER BY started_at LIMIT 1)"))

	now := time.Now()
	planned := must(r.store.Upkeep().Prune(t.Context(), upkeep.Retention{Before: now}))
	if r.wantVerified().Records != visitRecords+1 {
		t.Fatal("the dry run changed something")
	}
	done := r.prune(now)
	if stop := audit.TimeOf(uuid.MustParse(v.pending.AuditId)); !proto.Equal(done, planned) || !done.Pruning.BeforeTime.AsTime().Equal(stop) || done.Pruning.Records != 9 || done.Sessions != 1 || done.Approvals != 1 {
		t.Errorf("planned %v, and did %v", planned, done)
	}
	if s := r.wantVerified(heads...); s.Records != visitRecords+1-9 || number(t, db, "SELECT count(*) FROM records") != s.Records {
		t.Errorf("got %v", s)
	}
	wantError(t, errOf(r.GetDecision(r.ctx, &v1.GetDecisionRequest{AuditId: v.paid.AuditId})), codes.NotFound, "no decision")
	wantError(t, errOf(r.GetSession(r.ctx, &v1.GetSessionRequest{Agent: "shop", SessionId: "idle"})), codes.NotFound, "no session")

	fresh := startWith(t, url, secret)
	if open := must(fresh.GetApproval(r.ctx, &v1.GetApprovalRequest{ApprovalId: v.pending.ApprovalId})).Approval; len(open.Decision.History.Messages) != 2 {
		t.Errorf("got %v", open)
	}
	fresh.want(deny, payBy("u-1", v.session, 60)) // Its rejection stands.
	must(fresh.ResolveApproval(r.ctx, &v1.ResolveApprovalRequest{ApprovalId: v.pending.ApprovalId, Approve: true}))
	fresh.want(allow, payBy("u-1", v.session, 55))
	fresh.want(deny, payBy("u-1", v.session, 16)) // The purse has 85.
	r.backtest(audited, &v1.BacktestRequest{})
	must(r.ListSessionEvents(r.ctx, &v1.ListSessionEventsRequest{Agent: "shop", SessionId: v.session}))

	must(r.store.Upkeep().Prune(t.Context(), upkeep.Retention{Before: now.Add(9 * time.Hour), SpendsBefore: now.Add(9 * time.Hour), Confirm: true}))
	for _, table := range []string{"records", "batches", "session_log", "sessions", "approvals", "spends", "counters"} {
		if n := number(t, db, "SELECT count(*) FROM "+table); n != 0 {
			t.Errorf("%s has %d rows left", table, n)
		}
	}
	r.want(allow, payBy("u-1", v.session, 49, user("I am u-1")))
	if s := r.wantVerified(heads...); s.Records != 1 || s.Heads != 2 || s.PrunedHeads != 1 { // A checkpoint still vouches for its own link.
		t.Errorf("got %v", s)
	}
}

func TestRetentionKeepsWhatAWindowStillReaches(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db := start(t, url), connect(t, url)
	apply(shop+"constraints: [{id: purse, tools: [pay], limit: {sum: args.amount, max: 100, window: 240h}}]", r)
	for _, amount := range []int{40, 30, 20} {
		r.want(allow, payBy("u", "", amount))
	}
	must(db.Exec(t.Context(), `UPDATE counters SET horizon = horizon - interval '40 days';
		UPDATE spends SET at = at - interval '1 day' * CASE amount WHEN 40 THEN 20 WHEN 30 THEN 5 ELSE 0 END`))
	if done := must(r.PruneLog(r.ctx, &v1.PruneLogRequest{BeforeTime: timestamppb.New(time.Now().Add(-24 * time.Hour)), Confirm: true})); done.Spends != 1 {
		t.Errorf("got %v", done)
	}
	r.want(deny, payBy("u", "", 51))
	r.want(allow, payBy("u", "", 50))
	wantError(t, errOf(r.PruneLog(r.ctx, &v1.PruneLogRequest{BeforeTime: timestamppb.Now(), Confirm: true})), codes.InvalidArgument, "an hour old")
}

func TestRetentionNeitherHidesDamageNorCanBeForged(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db := start(t, url), connect(t, url)
	daysAgo := func(n int) time.Time { return time.Now().AddDate(0, 0, -n) }
	for _, age := range []int{9, 8, 7, 6, 1} {
		check(r.recordAt(daysAgo(age), ""))
	}
	r.prune(daysAgo(8))
	tamper := tampering(t, db)
	for statements, want := range map[string]string{
		"DELETE FROM records WHERE sequence = 3; DELETE FROM batches WHERE sequence = 3": "batch 3 of",
		"UPDATE records SET sequence = 1 WHERE sequence = 5":                             "behind a checkpoint",
		"DELETE FROM changes WHERE sequence = 2":                                         "batch 1 of",
	} {
		tamper(statements)
		if text, _ := r.faults(); !strings.Contains(text, want) {
			t.Errorf("%s: got %q, want %q", statements, text, want)
		}
	}

	tamper("DELETE FROM records WHERE sequence = 3")
	request := &v1.PruneLogRequest{BeforeTime: timestamppb.New(daysAgo(2)), Confirm: true}
	wantError(t, errOf(r.PruneLog(r.ctx, request)), codes.FailedPrecondition, "batch 3")
	request.DespiteDamage = true
	must(r.PruneLog(r.ctx, request))
	if c := must(r.ListChanges(r.ctx, &v1.ListChangesRequest{})).Changes[0]; c.GetPruning().GetFaults() != 1 || r.wantVerified().Records != 1 {
		t.Errorf("got %v", c)
	}
}

func TestAnInterruptedPruningVerifiesAndIsFinishedByAServerWithRetention(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db := start(t, url), connect(t, url)
	for _, age := range []int{9, 8, 0, 7} { // A chain is cut only at its start, whatever its clock did.
		check(r.recordAt(time.Now().AddDate(0, 0, -age), ""))
	}
	must(db.Exec(t.Context(), `CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''no''; END';
		CREATE TRIGGER fail BEFORE DELETE ON batches EXECUTE FUNCTION fail()`))
	wantError(t, errOf(r.PruneLog(r.ctx, &v1.PruneLogRequest{BeforeTime: timestamppb.New(time.Now().AddDate(0, 0, -5)), Confirm: true})), codes.Unavailable, "try again")
	r.wantVerified()
	must(db.Exec(t.Context(), "DROP FUNCTION fail CASCADE"))
	start(t, url, func(c *server.Config) { c.Retention = 5 * 24 * time.Hour })
	eventually(t, "the old batches are gone", func() bool { return number(t, db, "SELECT count(*) FROM batches") == 2 })
	if s := r.wantVerified(); s.Records != 2 {
		t.Errorf("got %v", s)
	}
}

func TestAnIdleSessionThatIsTakenUpAgainIsKeptOrStartedAfresh(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, other, db := start(t, url), start(t, url), connect(t, url)
	for _, session := range []string{"early", "late"} {
		check(r.recordAt(time.Now().AddDate(0, 0, -9), session))
	}
	must(db.Exec(t.Context(), "UPDATE session_log SET used_at = now() - interval '9 days'"))
	check(r.recordAt(time.Now(), "early")) // It adds no entry, and relies on the old one's message.
	if done := r.prune(time.Now().AddDate(0, 0, -5)); done.Pruning.Records != 2 || done.Sessions != 1 {
		t.Errorf("got %v", done)
	}
	other.want(deny, call("late", "look", "", user("Another conversation, at the same version.")))
	if err := r.recordAt(time.Now(), "late"); !errors.Is(err, store.ErrStale) {
		t.Errorf("a write from the copy in memory: got %v", err)
	}
	r.wantVerified()
}

func TestRetentionDeletesMoreThanOneRound(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db := start(t, url), connect(t, url)
	var writes errgroup.Group
	writes.SetLimit(512)
	for i := range 5200 {
		writes.Go(func() error { return r.recordAt(time.Now().AddDate(0, 0, -9), fmt.Sprint(i)) })
	}
	check(writes.Wait())
	must(db.Exec(t.Context(), `UPDATE session_log SET used_at = now() - interval '9 days';
		INSERT INTO counters SELECT int4send(n), 20, '2000-01-01' FROM generate_series(1, 300) AS n;
		INSERT INTO spends SELECT counter, '2001-01-01', gen_random_uuid(), 1 FROM counters, generate_series(1, 20)`))
	done := must(r.PruneLog(r.ctx, &v1.PruneLogRequest{BeforeTime: timestamppb.New(time.Now().AddDate(0, 0, -5)), Confirm: true}))
	left := number(t, db, "SELECT (SELECT count(*) FROM records) + (SELECT count(*) FROM session_log) + (SELECT count(*) FROM counters)")
	if done.Pruning.Records != 5200 || done.Sessions != 5200 || done.Spends != 6000 || left != 0 {
		t.Errorf("got %v, and %d rows left", done, left)
	}
}
