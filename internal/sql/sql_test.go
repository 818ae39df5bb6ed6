package sql_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/interlock-pdp/interlock/internal/sql"
)

func describe(q *sql.Query) string {
	parts := []string{strings.Join(q.Statements, " ")}
	for i, list := range [][]string{q.Reads, q.Writes, q.Functions, q.Schemas} {
		if list != nil {
			parts = append(parts, []string{"reads ", "writes ", "calls ", "in "}[i]+strings.Join(list, " "))
		}
	}
	if q.Locks {
		parts = append(parts, "locks")
	}
	if q.Limit != sql.NoLimit {
		parts = append(parts, fmt.Sprint("limit ", q.Limit))
	}
	return strings.Join(parts, "; ")
}

func TestWhatAQueryDoes(t *testing.T) {
	for text, want := range map[string]string{
		`SELECT * FROM Sales.Items i JOIN "Big" b USING (id) LIMIT 7 OFFSET 900`: "select; reads Big items; in sales; limit 7",
		`select 'delete from a' /* limit 1 */`:                                   "select",
		`table U&"\0061" limit 0`:                                                "select; reads a; limit 0",
		`select 1 limit 2; select 1 limit 3;`:                                    "select; limit 5",
		`select * from a fetch first 3 rows only`:                                "select; reads a; limit 3",
		`select * from a order by 1 fetch first 3 rows with ties`:                "select; reads a",
		`select * from a limit all`:                                              "select; reads a",
		`select * from a limit 1 + 1`:                                            "select; reads a",
		`select * from a limit 9999999999`:                                       "select; reads a",
		`(select * from a limit 1) union all select * from b`:                    "select; reads a b",
		`select * from a union select * from b limit 4`:                          "select; reads a b; limit 4",
		`select (select max(x) from b) from (select * from a limit 1) t`:         "select; reads a b; calls max",
		`select * from (select * from a t for share of t) u`:                     "select; reads a; locks",
		`lock a`:                 "lock; reads a; locks",
		`select * into b from a`: "create_table_as select; reads a; writes b",

		`with t as (select * from a) select * from t`:                               "select; reads a",
		`with a as (select * from a) select * from a`:                               "select; reads a",
		`with t as (select * from a), a as (select 1) select * from t`:              "select; reads a",
		`with a as (select 1) select * from public.a`:                               "select; reads a; in public",
		`select * from (with a as (select 1) table a) t, a`:                         "select; reads a",
		`(with a as (select 1) table a) union table a`:                              "select; reads a",
		`with recursive t as (select 1 union select * from t) select * from t`:      "select",
		`with t as (delete from a returning *) select * from t limit 1`:             "delete select; reads a; writes a; limit 1",
		`with a as (select 1) update a set x = (select x from b) from c`:            "select update; reads a b c; writes a",
		`insert into a select * from b`:                                             "insert select; reads b; writes a",
		`merge into a using b on true when matched then delete`:                     "merge; reads a b; writes a",
		`explain analyze delete from a`:                                             "delete explain; reads a; writes a",
		`drop table s.a, b; truncate c; alter table d add x int; create table e ()`: "alter_table create_table drop truncate; writes a b c d e; in s",
		`copy a to stdout; copy b from stdin`:                                       "copy; reads a; writes b",
		`do 'begin end'; call p(); set role x; begin`:                               "call do set transaction; calls p",
		`select pg_catalog.PG_SLEEP(1), (2).pg_advisory_lock`:                       "select; calls pg_advisory_lock pg_sleep; in pg_catalog",
		`select g.pg_sleep, g, h.n from generate_series(1, 2) g, unnest(x) as h(n)`: "select; calls generate_series pg_sleep unnest",
		`select ts_stat.ts_stat from lower('table a') ts_stat(x)`:                   "select; calls lower ts_stat",
		`select text.ts_stat from cast('table a' as text)`:                          "select; calls ts_stat",
	} {
		if q, err := sql.Analyse(text); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := describe(q); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestTextThatDoesNotParseIsAnErrorThatDoesNotRepeatIt(t *testing.T) {
	for text, want := range map[string]string{
		"select 1 from hunter2 hunter2 hunter2": "at character 31",
		"select 1\x00; drop table a":            "NUL",
		" -- nothing":                           "no statement",
		strings.Repeat("select 1;", 30000):      "256 KiB",
		"select 1" + strings.Repeat("+1", 2001): "2000 operators",
	} {
		if _, err := sql.Analyse(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestTheDeepestQueriesAreReadRightlyInParallel(t *testing.T) {
	const n = 1995
	var all sync.WaitGroup
	for _, text := range []string{
		"select 1" + strings.Repeat("+1", n) + " from a",
		"select 1 from a" + strings.Repeat(" union select 1", n),
		"select 1 from a" + strings.Repeat(" cross join a", n),
		"select " + strings.Repeat("not ", n) + "true from a",
		"select " + strings.Repeat("(select ", 900) + "1 from a" + strings.Repeat(")", 900),
	} {
		all.Go(func() {
			if q, err := sql.Analyse(text); err != nil || describe(q) != "select; reads a" {
				t.Errorf("%.40s: %v, %v", text, q, err)
			}
		})
	}
	all.Wait()
}

func BenchmarkAnalyse(b *testing.B) {
	sql.Load()
	for b.Loop() {
		_, _ = sql.Analyse("select region, sum(total) from orders o join shops s on s.id = o.shop where placed > now() - interval '30 days' group by 1 limit 100")
	}
}

func TestEachStatementIsOfAKindThatRulesMayName(t *testing.T) {
	q, err := sql.Analyse(`truncate a; grant all on a to b; create view v as select 1; create index on a (b); alter table a add b int; set a = 1; show a;
		alter text search dictionary a (b = 1); create function f() returns int return 1; drop database a; begin; do ''; call f(); alter table a rename to b`)
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range q.Statements {
		if !slices.Contains(sql.Kinds, kind) {
			t.Errorf("Kinds lacks %s", kind)
		}
	}
}
