//go:build linux

package faults

import (
	"log/slog"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
	"github.com/interlock-pdp/interlock/store"
)

// withDefaults runs a test directly and behind transaction pooling, with these defaults for the
// role. It leaves out those that this Postgres does not know.
func withDefaults(t *testing.T, defaults map[string]string, test func(t *testing.T, db *node, url string)) {
	t.Parallel()
	for _, way := range []string{"direct", "pooled"} {
		t.Run(way, func(t *testing.T) {
			db := newPrimary(t)
			for name, value := range defaults {
				var known bool
				check(t, query(db.admin(), "SELECT current_setting('"+name+"', true) IS NOT NULL", &known))
				if known {
					check(t, query(db.admin(), "ALTER ROLE interlock SET "+name+" = '"+value+"'"))
				}
			}
			url := db.owner()
			if way == "pooled" {
				_, url = bounce(t, db, "transaction", 4)
			}
			test(t, db, url)
		})
	}
}

func TestUnderStricterIsolationAndOtherFormatsEveryPromiseHolds(t *testing.T) {
	withDefaults(t, map[string]string{
		"default_transaction_isolation": "serializable", "default_transaction_deferrable": "on",
		"DateStyle": "SQL, DMY", "TimeZone": "Asia/Kolkata", "IntervalStyle": "sql_standard", "bytea_output": "escape",
		"extra_float_digits": "-15", "array_nulls": "off", "transform_null_equals": "on", "quote_all_identifiers": "on", "row_security": "off",
	}, func(t *testing.T, db *node, url string) {
		d := deploy(t, url)
		var wg sync.WaitGroup
		for i := range 4 {
			wg.Go(func() {
				for range 10 {
					if _, err := d.replicas[i%2].Load().GetOverview(asAdmin, &v1.GetOverviewRequest{}); err != nil {
						t.Error(err)
					}
				}
			})
		}
		wg.Wait()
		administer(t, d.replicas[0].Load(), d.replicas[1].Load())
		d.load.advance(30)
		d.stop()
		if log := d.launched[0].log() + d.launched[1].log() + db.log(); strings.Contains(log, "SQLSTATE") || strings.Contains(log, "could not serialize") {
			t.Errorf("Postgres refused a statement:\n%s", log)
		}
		d.gather(url).mustHold(t)
	})
}

// whileLocked has a change made while work waits for its locks, and commits it once every time limit has passed.
func whileLocked(t *testing.T, db *node, change string, work func() error) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), db.admin())
	check(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "BEGIN; "+change)
	check(t, err)
	done := make(chan error, 1)
	go func() { done <- work() }()
	await(t, db.admin(), "SELECT count(*) > 0 FROM pg_locks WHERE NOT granted")
	time.Sleep(pastLimits)
	_, err = conn.Exec(t.Context(), "COMMIT")
	check(t, err)
	check(t, <-done)
}

const (
	shortLimit = "1s"
	pastLimits = 1200 * time.Millisecond
)

func TestWorkThatWaitsOutlastsTheRolesLimitsAndGoesOnFromWhatChanged(t *testing.T) {
	withDefaults(t, map[string]string{
		"default_transaction_isolation": "repeatable read", "statement_timeout": shortLimit, "lock_timeout": shortLimit,
		"transaction_timeout": shortLimit, "idle_in_transaction_session_timeout": shortLimit,
	}, func(t *testing.T, db *node, url string) {
		r := serve(t, url)
		r.apply(smallShop)
		request := call("s", "", "pay", "{}")
		request.History.Principal = &v1.Principal{Id: "u-1"}
		r.want(allow, request)
		r.stop(syscall.SIGTERM)

		keys, err := audit.Derive(servertest.Secret)
		check(t, err)
		var s *store.Store
		whileLocked(t, db, "UPDATE deployment SET only_row = true", func() (err error) {
			s, err = store.Open(t.Context(), url, keys, slog.New(slog.DiscardHandler))
			return err
		})
		defer s.Close()
		whileLocked(t, db, "UPDATE session_log SET used_at = now()", func() error {
			_, err := s.Upkeep().Erase(t.Context(), &v1.ErasePrincipalRequest{PrincipalId: "u-1", Confirm: true}, "")
			return err
		})
		summary, err := s.Upkeep().Verify(t.Context(), nil, func(*v1.VerifyLogResponse) error {
			time.Sleep(pastLimits) // Its reader is slow.
			return nil
		})
		if err != nil || summary.Faults > 0 || summary.ErasedRecords != 1 {
			t.Errorf("got %v, %v", summary, err)
		}
	})
}

func TestBehindAPoolerCommitsGoOnAfterADefaultHasChanged(t *testing.T) {
	t.Parallel()
	db := newPrimary(t)
	_, url := bounce(t, db, "transaction", 4)
	r := serve(t, url)
	r.apply(smallShop)
	// Only the first of these errors is tried again.
	check(t, query(db.admin(), `CREATE FUNCTION insist() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF current_setting('transaction_isolation') <> 'read committed' THEN RAISE serialization_failure; END IF;
			IF current_setting('client_min_messages') = 'error' THEN RAISE data_exception; END IF;
			RETURN NULL; END $$;
		CREATE CONSTRAINT TRIGGER insist AFTER INSERT ON records INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION insist()`))
	for _, change := range [][2]string{{"client_min_messages", "error"}, {"default_transaction_isolation", "serializable"}} {
		name, value := change[0], change[1]
		check(t, query(db.admin(), "ALTER SYSTEM SET "+name+" = "+value))
		check(t, query(db.admin(), "SELECT pg_reload_conf()"))
		await(t, url, "SELECT current_setting('"+name+"') = '"+value+"'")
		_, err := r.Evaluate(asAdmin, call(name, "", "pay", "{}"))
		check(t, err)
	}
}

func TestAFencedDatabaseIsNotWrittenTo(t *testing.T) {
	withDefaults(t, map[string]string{"default_transaction_read_only": "on"}, func(t *testing.T, _ *node, url string) {
		launch(t, secrets, "--database-url", url).wantRefusal("read-only", "default_transaction_read_only")
	})
}

func TestTheEmbeddedDatabaseIgnoresTheUsersVariablesAndLocale(t *testing.T) {
	t.Parallel()
	newNode(t) // It skips the test where Postgres would be downloaded.
	nowhere := t.TempDir()
	r := launch(t, []string{
		secrets[1], "PATH=" + os.Getenv("PATH"), "LANG=de_DE.ISO-8859-1", "LC_ALL=ja_JP.eucJP",
		"PGHOST=" + nowhere, "PGPORT=none", "PGUSER=other", "PGDATABASE=other", "PGDATA=" + nowhere, "PGPASSWORD=other",
		"PGSERVICE=other", "PGSERVICEFILE=" + nowhere + "/services", "PGOPTIONS=-c search_path=other", "PGTZ=Nowhere/Land",
		"PGSSLMODE=verify-full", "PGSSLCERTMODE=require", "PGSSLNEGOTIATION=direct", "PGCHANNELBINDING=require", "PGREQUIREAUTH=scram-sha-256",
		"PGTARGETSESSIONATTRS=standby", "PGCONNECT_TIMEOUT=soon", "PGMINPROTOCOLVERSION=9", "PGCLIENTENCODING=LATIN1",
	}, "--data-dir", t.TempDir()).ready()
	defer r.stop(syscall.SIGTERM)
	r.store(anyText)
	r.wantStored(anyText)
}
