package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/store"
)

var newFixture = flag.String("new-fixture", "", "write a database to testdata/databases under this name")

// Each fixture has these, which guard nothing else. Its secret was rotated once.
const (
	fixtures      = "testdata/databases"
	fixtureSecret = "the secret of the fixtures, for tests only"
)

// A fixture is never changed: whoever ran its release may have such a database.
func TestTheDatabaseOfEachReleaseOpensAndGoesOn(t *testing.T) {
	t.Parallel()
	for _, fixture := range must(os.ReadDir(fixtures)) {
		t.Run(fixture.Name(), func(t *testing.T) {
			read := func(name string) string {
				return string(must(os.ReadFile(filepath.Join(fixtures, fixture.Name(), name))))
			}
			url := pgtest.URL(t)
			must(connect(t, url).Exec(t.Context(), read("database.sql")))
			r := startWith(t, url, fixtureSecret)
			heads := fromLines[v1.Head](read("heads.jsonl"))
			if s := r.wantVerified(heads...); s.Heads != int64(len(heads)) || s.ErasedRecords == 0 {
				t.Errorf("got %v", s)
			}
			entries := fromLines[v1.LogEntry](read("export.jsonl"))
			r.readBack(entries)

			const session = "session of u-1"
			r.want(deny, payBy("u-1", session, 60)) // It was rejected.
			calls := 1
			if time.Since(entries[0].CreateTime.AsTime()) < 87000*time.Hour { // Its approval and its window have not lapsed.
				pending := must(r.ListApprovals(r.ctx, &v1.ListApprovalsRequest{SessionId: session})).Approvals[0]
				must(r.ResolveApproval(r.ctx, &v1.ResolveApprovalRequest{ApprovalId: pending.Id, Approve: true}))
				r.want(allow, payBy("u-1", session, 55))
				r.want(deny, payBy("u-1", session, 16)) // The purse has 85.
				calls++
			}
			for ; calls < 4; calls++ {
				r.want(allow, callBy("u-1", session, "look", "", user("I am u-1"), user("Pay u-1"), user("Go on.")))
			}
			r.want(deny, callBy("u-1", session, "look", ""))
			if slices.ContainsFunc(entries, func(e *v1.LogEntry) bool { return e.GetDecision().GetInTask() }) {
				for _, verdict := range []v1.Verdict{allow, allow, deny} {
					r.want(verdict, helperCall())
				}
			}
			r.wantVerified(heads...)
			r.want(deny, callBy("u-gone", "session of u-gone", "look", ""))
			r.erase("u-1", true)
			r.prune(time.Now())
			r.wantVerified(heads...)
		})
	}
}

// helperCall is made in the fixtures that have a task, whose budget of four calls it shares with one of the lead's.
func helperCall() *v1.EvaluateRequest {
	request := callBy("u-3", "helper", "look", "", user("Look it up."))
	request.History.Parent = &v1.SessionName{Agent: "shop", SessionId: "lead"}
	return request
}

// readBack reads all that the release exported, by each way that there is to it.
func (r *replica) readBack(want []*v1.LogEntry) {
	got := r.exportAs(r.ctx, &v1.ExportLogRequest{})
	if len(got) < len(want) {
		r.t.Fatalf("got %d entries, want %d", len(got), len(want))
	}
	for i, e := range want {
		if !proto.Equal(got[i], e) {
			r.t.Errorf("got %v, want %v", got[i], e)
		}
		if d := e.GetDecision(); d != nil && !proto.Equal(r.decision(e.Id).History, d.History) {
			r.t.Errorf("got %v, want %v", r.decision(e.Id), d)
		}
		if p := e.GetChange().GetPolicy(); p != nil && !p.Deleted {
			must(r.GetPolicy(r.ctx, &v1.GetPolicyRequest{Agent: p.Agent, Revision: p.Revision}))
		}
	}
	for _, s := range must(r.ListSessions(r.ctx, &v1.ListSessionsRequest{})).Sessions {
		must(r.GetSession(r.ctx, &v1.GetSessionRequest{Agent: s.Agent, SessionId: s.SessionId}))
		must(r.ListSessionEvents(r.ctx, &v1.ListSessionEventsRequest{Agent: s.Agent, SessionId: s.SessionId}))
	}
	must(r.ListApprovals(r.ctx, &v1.ListApprovalsRequest{}))
	must(r.ListKeys(r.ctx, &v1.ListKeysRequest{}))
	if _, s := r.backtest(audited, &v1.BacktestRequest{AgainstStored: true}); s.Decisions == 0 || s.Tightened+s.Loosened > 0 {
		r.t.Errorf("a backtest of the same policy: got %v", s)
	}
}

// This also runs without -new-fixture, so that a new table or kind cannot be left out of the next one.
func TestANewFixtureCoversEveryTableAndKind(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	first, db := startWith(t, url, secret, fixtureSecret), connect(t, url)
	apply(shop, first)
	first.want(allow, call("", "look", ""))
	first.prune(time.Now())
	apply(audited, first)
	apply("agent: retired", first)
	must(first.DeletePolicy(first.ctx, &v1.DeletePolicyRequest{Agent: "retired"}))
	key := must(first.CreateKey(first.ctx, &v1.CreateKeyRequest{Name: "desk", Scopes: []string{"approve"}, Agents: []string{"shop"}})).Key
	must(first.RevokeKey(first.ctx, &v1.RevokeKeyRequest{Id: key.Id}))
	first.stopCalls(&v1.CreateStopRequest{All: true})()
	first.stopCalls(&v1.CreateStopRequest{PrincipalId: "u-stopped", Reason: "Under review."})
	first.putData("blocked", `["A-1"]`)
	first.person("ann", "finance")
	first.traffic("u-gone")
	paid := first.traffic("u-1").paid
	first.want(allow, callBy("u-3", "lead", "look", "", user("Have it looked up.")))
	first.want(allow, helperCall())
	must(v1.NewReviewServiceClient(first.conn).MarkDecision(first.ctx, &v1.MarkDecisionRequest{AuditId: paid.AuditId, Right: proto.Bool(true)}))
	must(first.store.ReserveJudgeTokens(t.Context(), store.TokenPeriod{Agent: "shop", Start: time.Now(), Length: time.Hour}, 1, 1))
	must(first.store.DuePostings(t.Context(), time.Now(), time.Minute, 2))
	check(first.store.FoldTallies(t.Context(), time.Now()))
	first.rotate()
	first.stop()

	startAs(t, url, fixtureSecret, store.StartKey{Secret: "another-admin-key"}).stop()
	r := startWith(t, url, fixtureSecret)
	r.erase("u-gone", true)
	for _, verdict := range []v1.Verdict{allow, allow, allow, allow, deny} {
		r.want(verdict, callBy("u-2", "spent", "look", "", user("Look.")))
	}
	must(r.Report(r.ctx, &v1.ReportRequest{Agent: "shop", SessionId: "spent", Report: &v1.ReportRequest_End{End: &v1.EndReport{State: v1.EndState_END_STATE_BUDGET}}}))
	eventually(t, "the budget hit is counted", func() bool { return number(t, db, "SELECT count(*) FROM budget_hits") > 0 })
	r.exportAs(r.ctx, &v1.ExportLogRequest{Unredacted: true})
	entries, heads := r.exportAs(r.ctx, &v1.ExportLogRequest{}), r.heads()
	r.stop()
	must(db.Exec(t.Context(), `INSERT INTO fresh_tallies SELECT '[]' WHERE NOT EXISTS (TABLE fresh_tallies)`)) // It may just have been folded.

	for kind := range v1.EntryKind_name {
		if kind != 0 && !slices.ContainsFunc(entries, func(e *v1.LogEntry) bool { return int32(e.Kind) == kind }) {
			t.Errorf("there is no %v", v1.EntryKind(kind))
		}
	}
	events := new(v1.Change).ProtoReflect().Descriptor().Oneofs().ByName("event").Fields()
	for i := range events.Len() {
		if !slices.ContainsFunc(entries, func(e *v1.LogEntry) bool { return e.GetChange().ProtoReflect().Has(events.Get(i)) }) {
			t.Errorf("there is no change with %s", events.Get(i).Name())
		}
	}
	files := map[string]string{"database.sql": dump(t, db), "export.jsonl": asLines(entries), "heads.jsonl": asLines(heads)}
	if *newFixture == "" || t.Failed() {
		return
	}
	dir := filepath.Join(fixtures, *newFixture)
	check(os.MkdirAll(dir, 0o755))
	for name, text := range files {
		check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
}

// dump has the schema as the migrations now make it, so that a later edit of one cannot hide.
func dump(t *testing.T, db *pgx.Conn) string {
	var sql strings.Builder
	fmt.Fprintf(&sql, "-- A database for tests. Its secret is %q, and its admin key %q.\n\n", fixtureSecret, adminKey)
	for _, name := range must(filepath.Glob("../migrations/*.sql")) {
		fmt.Fprintf(&sql, "%s\n", must(os.ReadFile(name)))
	}
	sql.WriteString(`CREATE TABLE interlock_migrations (
    id integer PRIMARY KEY GENERATED BY DEFAULT AS IDENTITY, version_id bigint NOT NULL, is_applied boolean NOT NULL, tstamp timestamp NOT NULL DEFAULT now());
`)
	texts := func(query string) []string {
		return must(pgx.CollectRows(must(db.Query(t.Context(), query)), pgx.RowTo[string]))
	}
	for _, table := range texts(`SELECT relname::text FROM pg_class WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' ORDER BY oid`) {
		rows := texts(`SELECT '$row$' || row_to_json(t) || '$row$' FROM ` + table + ` t`)
		if len(rows) == 0 {
			t.Errorf("%s is empty", table)
		}
		fmt.Fprintf(&sql, "\nINSERT INTO %s SELECT r.* FROM unnest(ARRAY[\n%s\n]::json[]) AS j, json_populate_record(NULL::%[1]s, j) AS r;\n", table, strings.Join(rows, ",\n"))
	}
	return sql.String() + "\nSELECT setval(pg_get_serial_sequence('interlock_migrations', 'id'), max(id)) FROM interlock_migrations;\n"
}

func asLines[M proto.Message](messages []M) (text string) {
	for _, m := range messages {
		text += string(must(protojson.MarshalOptions{UseProtoNames: true}.Marshal(m))) + "\n"
	}
	return text
}

func fromLines[T any, M interface {
	*T
	proto.Message
}](text string) (messages []M) {
	for line := range strings.Lines(text) {
		messages = append(messages, new(T))
		check(protojson.Unmarshal([]byte(line), messages[len(messages)-1]))
	}
	return messages
}
