package e2e

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/server"
)

// ownerOf has the key of each table that a commit writes to. A writer's own tables have none.
var ownerOf = map[string]string{
	"records": "session", "approvals": "session", "session_log": "log", "sessions": "log", "spends": "counter", "counters": "counter",
	"batches": "", "fresh_tallies": "", "tallies": "",
}

// watchWrites has triggers note each row that is written to any table, and returns a function that gives the keys of those that some work wrote.
func watchWrites(t *testing.T, db *pgx.Conn) func(work func()) map[string]bool {
	tables := must(pgx.CollectRows(must(db.Query(t.Context(), `SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()`)), pgx.RowTo[string]))
	must(db.Exec(t.Context(), `CREATE TABLE written (key text);
		CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO written VALUES (concat_ws(' ', TG_TABLE_NAME, to_jsonb(coalesce(NEW, OLD)) ->> TG_ARGV[0])); RETURN NULL; END $$`))
	for _, table := range tables {
		if key, isListed := ownerOf[table]; key != "" || !isListed {
			must(db.Exec(t.Context(), fmt.Sprintf(`CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION note('%s')`, table, key)))
		}
	}
	return func(work func()) map[string]bool {
		work()
		keys := map[string]bool{}
		for _, key := range must(pgx.CollectRows(must(db.Query(t.Context(), `DELETE FROM written RETURNING key`)), pgx.RowTo[string])) {
			keys[key] = true
		}
		return keys
	}
}

func TestADecisionWritesOnlyToItsOwnSessionOrTaskUnlessALimitHasAWindow(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r := start(t, url, func(c *server.Config) { c.Watch.Idle = 0 })
	apply(shop+`  - {name: mail}
budgets: [{tool_calls: 100}]
constraints:
  - {id: cap, tools: [pay], limit: {sum: args.amount, max: 500}}
  - {id: large, tools: [pay], require: args.amount < 100, otherwise: ask}
  - {id: daily, tools: [mail], limit: {max: 100, window: 24h}}`, r)
	written := watchWrites(t, connect(t, url))
	work := func(session, parent string) {
		paying := func(amount int) *v1.EvaluateRequest {
			request := call(session, "pay", fmt.Sprintf(`{"amount": %d}`, amount), user("Pay."))
			if parent != "" {
				request.History.Parent = &v1.SessionName{Agent: "shop", SessionId: parent}
			}
			return request
		}
		must(r.Report(r.ctx, outcome(session, r.want(allow, paying(1)).AuditId, v1.Outcome_OUTCOME_OK)))
		r.want(ask, paying(100))
		r.want(deny, paying(1000))
	}

	// A session has one key in each of four tables. In a task, the task's own log is one more.
	owners := map[string]string{}
	for _, owner := range []struct {
		name string
		keys int
		work func()
	}{
		{"a session", 4, func() { work("a", "") }},
		{"another session", 4, func() { work("b", "") }},
		{"a task", 9, func() { work("c", ""); work("c's child", "c") }},
		{"another task", 9, func() { work("d", ""); work("d's child", "d") }},
	} {
		keys := written(owner.work)
		if len(keys) != owner.keys {
			t.Errorf("%s wrote to %v", owner.name, slices.Sorted(maps.Keys(keys)))
		}
		for key := range keys {
			if other, isTaken := owners[key]; isTaken {
				t.Errorf("%s and %s both wrote to %s", other, owner.name, key)
			}
			owners[key] = owner.name
		}
	}

	first := written(func() { r.want(allow, call("a", "mail", "")) })
	shared := written(func() { r.want(allow, call("b", "mail", "")) })
	maps.DeleteFunc(shared, func(key string, _ bool) bool { return !first[key] })
	if len(shared) != 2 {
		t.Errorf("two sessions under one window share %v, and not its counter and its spends", shared)
	}
}
