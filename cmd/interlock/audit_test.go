package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/store"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// servingCalls starts a server that has decided two calls of the principal u-9, and one of another.
func servingCalls(t *testing.T) (stop func()) {
	useDatabase(t)
	inFolder(t, map[string]string{"shop.yaml": "agent: shop\ntools: [{name: pay}]\n"})
	welcome, stop := serving(t, "--policy", "shop.yaml")
	t.Setenv("INTERLOCK_SERVER", grpcAddr(welcome))
	for _, flags := range []string{"--principal u-9 --session s", "--principal u-9", "--principal u-1"} {
		expect(t, 0, `eval --agent shop pay '{"to": "Elm Street"}' `+flags)
	}
	return stop
}

func tamper(t *testing.T, statements string) {
	db, err := pgx.Connect(t.Context(), os.Getenv("INTERLOCK_DATABASE_URL"))
	noError(t, err)
	defer db.Close(t.Context())
	_, err = db.Exec(t.Context(), statements)
	noError(t, err)
}

func TestVerifyExitsWith1AndNamesThePlace(t *testing.T) {
	servingCalls(t)
	expect(t, 0, "audit verify", "The log verifies: 3 records in 1 chain", "Without --heads")
	noError(t, os.WriteFile("heads.jsonl", []byte(expect(t, 0, "audit heads")), 0o600))
	expect(t, 0, "audit verify --heads heads.jsonl", "It reaches 2 given heads.")
	expect(t, 1, "audit verify --heads shop.yaml", `no "audit head" line in shop.yaml`)
	tamper(t, "DELETE FROM records WHERE sequence = 3; DELETE FROM batches WHERE sequence = 3")
	expect(t, 1, "audit verify --heads heads.jsonl", "FAULT  a chain was cut after batch 2 of writer", "does not verify: 1 fault")
	tamper(t, "UPDATE records SET tool = 'look' WHERE sequence = 1")
	expect(t, 1, "audit verify --json", `{"fault":{"message":"record `, `"summary"`)
	expect(t, 1, "audit export", "1 entry could not be read", `"damage"`)
	expect(t, 1, "audit erase u-1", "1 record could not be read")
}

// loggedHead returns what a store logs as it adds one change.
func loggedHead(t *testing.T, asJSON bool) (string, proto.Message) {
	var text strings.Builder
	cmd := &cobra.Command{}
	cmd.SetErr(&text)
	keys, err := audit.Derive(strings.Repeat("s", 32))
	noError(t, err)
	log := newLog(cmd, asJSON, slog.LevelInfo)
	db, err := store.Open(t.Context(), pgtest.URL(t), keys, log)
	noError(t, err)
	defer db.Close()
	noError(t, db.RecordChange(t.Context(), &v1.Change{}))
	heads, err := db.Heads(t.Context(), store.Page{})
	noError(t, err)
	// A caller chooses its session's ID, and must not be able to plant a head with it.
	for _, planted := range []string{` msg="audit head" writer=x`, `{"msg":"audit head"}`, `{"log":" msg=\"audit head\""}`} {
		log.Warn("a principal keeps going over budgets", "session_id", planted)
	}
	return text.String(), heads[0]
}

func TestHeadsAreReadFromLogsAsPeopleKeepThem(t *testing.T) {
	eachLine := func(text string, change func(string) string) (changed string) {
		for line := range strings.Lines(text) {
			changed += change(line)
		}
		return changed
	}
	wrapped := func(field string) func(string) string {
		return func(line string) string {
			object, _ := json.Marshal(map[string]string{field: line, "stream": "stderr"})
			return string(object) + "\n"
		}
	}
	for _, asJSON := range []bool{false, true} {
		text, want := loggedHead(t, asJSON)
		var packed bytes.Buffer
		zipper := gzip.NewWriter(&packed)
		_, _ = zipper.Write([]byte(text))
		noError(t, zipper.Close())
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for form, saved := range map[string]string{
			"plain": text, "twice": text + text, "gzip": packed.String(), "UTF-16": wide,
			"Windows":  "\ufeff\r\n" + strings.ReplaceAll(text, "\n", "\r\n\r\n"),
			"prefixed": eachLine(text, func(line string) string { return "interlock-1  | " + line }),
			"Docker":   eachLine(text, wrapped("log")), "journald": eachLine(text, wrapped("MESSAGE")),
		} {
			inFolder(t, map[string]string{"log": saved})
			if got, err := readHeads(&cobra.Command{}, []string{"log"}); err != nil || len(got) != 1 || !proto.Equal(got[0], want) {
				t.Errorf("%s: got %v, %v from\n%s", form, got, err, saved)
			}
		}
		inFolder(t, map[string]string{"log": "\n" + text[:strings.Index(text, "signature")+20]})
		if _, err := readHeads(&cobra.Command{}, []string{"log"}); err == nil || !strings.Contains(err.Error(), "log:2: the head cannot be read") {
			t.Errorf("a cut line: got %v", err)
		}
	}
}

func TestOnlyAWritersLatestHeadIsKept(t *testing.T) {
	set, writer := headSet{}, uuid.New()
	for _, sequence := range []int64{2, 3, 1} {
		set.add(audit.Link{Writer: writer, Sequence: sequence})
		set.add(audit.Link{Writer: audit.Changes, Sequence: sequence})
	}
	if len(set[writer]) != 1 || set[writer][0].Sequence != 3 || len(set[audit.Changes]) != 3 {
		t.Errorf("got %v", set)
	}
}

func TestAnExportResumesFromWhereverItWasCut(t *testing.T) {
	servingCalls(t)
	whole := expect(t, 0, "audit export", "Elm Street", "ENTRY_KIND_CHANGE")
	if calls := expect(t, 0, "audit export --kind call,report --since 1d"); strings.Count(calls, "\n") != 3 {
		t.Errorf("got %s", calls)
	}
	lines := strings.SplitAfter(whole, "\n")
	resumed := func(saved string) string {
		noError(t, os.WriteFile("out", []byte(saved), 0o600))
		expect(t, 0, "audit export --out out --resume")
		text, err := os.ReadFile("out")
		noError(t, err)
		return string(text)
	}
	for _, cut := range []int{0, 3, len(lines[0]) - 1, len(lines[0]), len(whole) - 20, len(whole)} {
		if got := resumed(whole[:cut]); got != whole {
			t.Errorf("cut at %d: got\n%s", cut, got)
		}
	}
	saved := "\ufeff" + strings.ReplaceAll(lines[0]+lines[2], "\n", "\r\n\r\n") // The entry between them was committed late.
	if got := resumed(saved); got != saved+lines[1]+strings.Join(lines[3:], "") {
		t.Errorf("got\n%s", got)
	}
	expect(t, 1, "audit export --out out", "--resume")
	expect(t, 1, "audit export --out shop.yaml --resume", "shop.yaml:1")
	expect(t, 2, "audit export --resume", "--out")
	expect(t, 1, "audit export --out new --after x", "after_id")
	if _, err := os.Stat("new"); err == nil {
		t.Error("a refused export left a file")
	}
}

func TestDestructiveCommandsAreDryRunsUnlessConfirmed(t *testing.T) {
	stop := servingCalls(t)
	expect(t, 0, "audit erase u-9", "would erase the content of 2 records, 1 session", "--yes")
	expect(t, 0, "audit erase U-9", "Nothing is stored")
	expect(t, 0, "audit erase u-9 --reason 'request 7' --yes", "Erased the content of 2 records")
	if shown := expect(t, 0, "audit show "+field(t, expect(t, 0, "audit list --session s --json"), "audit_id"), "Erased:", "ALLOW"); strings.Contains(shown, "Elm") {
		t.Errorf("got %s", shown)
	}
	expect(t, 0, "audit session shop s", "erased")
	expect(t, 0, "backtest shop.yaml", "Of 1 decision", "leaves out 2 decisions")
	expect(t, 0, "audit prune --before 90d", "would delete 0 records")
	expect(t, 1, "audit prune --before 5m --yes", "an hour old")
	expect(t, 2, "audit prune --yes", `"before" not set`)
	expect(t, 2, "serve --retention 10m", "at least 1h")
	expect(t, 1, "audit rotate --yes", nextSecretVariable)
	stop()

	const serve = "serve --grpc-addr 127.0.0.1:0 --http-addr 127.0.0.1:0"
	restart := func() {
		var welcome string
		welcome, stop = serving(t)
		t.Setenv("INTERLOCK_SERVER", grpcAddr(welcome))
	}
	t.Setenv(nextSecretVariable, "short")
	expect(t, 2, serve, nextSecretVariable)
	t.Setenv(nextSecretVariable, strings.Repeat("n", 32))
	restart()
	expect(t, 0, "audit rotate", "would rotate")
	expect(t, 0, "audit rotate --yes", "Rotated")
	stop()
	t.Setenv(nextSecretVariable, "")
	expect(t, 1, serve, "after a rotation")
	t.Setenv(secretVariable, strings.Repeat("n", 32))
	restart()
	expect(t, 0, "audit verify", "the content of 2 records")
	expect(t, 0, "audit changes", "rotated the secret", "erased 2 records of principal", "request 7", "policy of shop, revision 1", "created key")
}
