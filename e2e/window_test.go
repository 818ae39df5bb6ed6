package e2e

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

// migrated returns the URL of a database that has the schema, and no server.
func migrated(t *testing.T) string {
	url := pgtest.URL(t)
	start(t, url).stop()
	return url
}

func TestTheLapseThatFreesRoomIsTheFirstThatFreesEnough(t *testing.T) {
	t.Parallel()
	db := connect(t, migrated(t))
	rapid.Check(t, func(t *rapid.T) {
		// The spend of second i is of that amount, and on one of three counters. The third does not count.
		n := rapid.IntRange(1, 300).Draw(t, "spends")
		amounts, counters := rapid.SliceOfN(rapid.IntRange(0, 9), n, n).Draw(t, "amounts"), rapid.SliceOfN(rapid.IntRange(0, 2), n, n).Draw(t, "counters")
		cutoff := rapid.IntRange(0, n-1).Draw(t, "cutoff")
		amounts[n-1], counters[n-1] = 1, 0
		freed := make([]int, n+1)
		for i := cutoff; i < n; i++ {
			if freed[i+1] = freed[i]; counters[i] < 2 {
				freed[i+1] += amounts[i]
			}
		}
		wanted := rapid.IntRange(1, freed[n]).Draw(t, "wanted")
		want, _ := slices.BinarySearch(freed, wanted)

		must(db.Exec(t.Context(), `DELETE FROM spends`))
		must(db.Exec(t.Context(), `INSERT INTO spends SELECT c::text::bytea, to_timestamp(i), gen_random_uuid(), a
			FROM unnest($1::int[], $2::int[]) WITH ORDINALITY AS s (c, a, i)`, counters, amounts))
		var got time.Time
		check(db.QueryRow(t.Context(), `SELECT lapse_freeing('{0, 1}', to_timestamp($1::int), $2::int)`, cutoff, wanted).Scan(&got))
		if got.Unix() != int64(want) {
			t.Fatalf("got second %d, want %d", got.Unix(), want)
		}
	})
}

func TestAFullWindowIsNotReadThrough(t *testing.T) {
	t.Parallel()
	db := connect(t, migrated(t))
	must(db.Exec(t.Context(), `INSERT INTO spends SELECT 'full', to_timestamp(i), gen_random_uuid(), 1 FROM generate_series(1, 20000) AS i;
		INSERT INTO counters VALUES ('full', 20000, to_timestamp(0)); ANALYZE`))
	const goOn = `cardinality(apply_spends(jsonb_build_array(jsonb_build_object('item', 0, 'counter', 'new', 'at', now(), 'audit_id', gen_random_uuid(),
		'amount', 1, 'cutoff', to_timestamp(15000), 'ceiling', 5001, 'earlier', '["full"]'::jsonb))))`
	for _, c := range []struct {
		query          string
		want, mostRead int64
	}{
		{`extract(epoch FROM lapse_freeing('{full}', to_timestamp(0), 1))`, 1, 20},
		{`extract(epoch FROM lapse_freeing('{full}', to_timestamp(0), 5000))`, 20000, 1200},
		{`spent_earlier('{full}', to_timestamp(3))`, 19997, 20},
		{`coalesce(` + goOn + `, 0)`, 0, 40000},
		{goOn, 1, 20},
	} {
		const read = `SELECT pg_stat_get_xact_tuples_returned('spends'::regclass) + pg_stat_get_xact_tuples_returned('spends_pkey'::regclass)`
		must(db.Exec(t.Context(), "BEGIN"))
		before := number(t, db, read)
		got := number(t, db, "SELECT ("+c.query+")::bigint")
		if rows := number(t, db, read) - before; got != c.want || rows > c.mostRead {
			t.Errorf("%s gave %d from %d rows", c.query, got, rows)
		}
		must(db.Exec(t.Context(), "COMMIT"))
	}
}
