package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"google.golang.org/grpc/codes"
	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

// tampering returns a function that runs statements on the tables as they are now.
func tampering(t *testing.T, db *pgx.Conn) func(statements string) {
	var restore string
	for _, table := range []string{"records", "batches", "session_log", "changes", "keys", "policies"} {
		must(db.Exec(t.Context(), "CREATE TEMP TABLE kept_"+table+" AS TABLE "+table))
		restore += "DELETE FROM " + table + "; INSERT INTO " + table + " TABLE kept_" + table + ";"
	}
	return func(statements string) { must(db.Exec(t.Context(), restore+statements)) }
}

func TestVerifyNamesEachKindOfTampering(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	writer, db := start(t, url), connect(t, url)
	apply(shop, writer)
	apply(shop+"prompt: Help.", writer)
	writer.key("evaluate")
	var ids []string
	var said []*v1.Message
	for i := range 4 {
		said = append(said, user(fmt.Sprint("Message ", i)))
		ids = append(ids, writer.want(allow, call("s", "look", "", said...)).AuditId)
	}
	heads := writer.heads()
	writer.stop() // That anchors its chain, in change 5.
	r, tamper := start(t, url), tampering(t, db)
	if s := r.wantVerified(heads...); s.Records != 4 || s.Chains != 1 || s.Changes != 5 || s.Heads != 2 {
		t.Errorf("got %v", s)
	}

	const cutTail, cutAnchor = "DELETE FROM records WHERE sequence > 2; DELETE FROM batches WHERE sequence > 2;", "DELETE FROM changes WHERE sequence = 5;"
	second, chain := "record "+ids[1]+" in batch 2 of writer "+heads[1].Writer, " of writer "+heads[1].Writer
	for _, c := range []struct {
		statements, want string
		needsHeads       bool
	}{
		{statements: "UPDATE records SET verdict = 2 WHERE sequence = 2", want: second + " has been changed"},
		{statements: "UPDATE records SET body = set_byte(body, 40, get_byte(body, 40) # 1) WHERE sequence = 2", want: second + " has been changed"},
		{statements: "UPDATE records SET tags = '{NULL}' WHERE sequence = 2", want: second + " has been changed"},
		{statements: "UPDATE records SET erasure = 1 WHERE sequence = 2", want: second + " has been changed"},
		{statements: "DELETE FROM records WHERE sequence = 2", want: "batch 2" + chain + " has had a record"},
		{statements: "DELETE FROM records WHERE sequence = 2; DELETE FROM batches WHERE sequence = 2", want: "batch 2" + chain + " is missing"},
		{statements: "DELETE FROM records WHERE sequence < 3; DELETE FROM batches WHERE sequence < 3", want: "batch 1" + chain + " is missing, and the 1 after it"},
		{statements: "DELETE FROM batches WHERE sequence = 2", want: second + " has no signed batch"},
		{statements: "UPDATE records SET sequence = 5 - sequence WHERE sequence IN (2, 3)", want: "batch 2" + chain + " has had a record"},
		{statements: "UPDATE records SET place = 2 WHERE sequence = 2", want: second + " follows a gap"},
		{statements: "INSERT INTO records SELECT gen_random_uuid(), subject, writer, 9, 1, kind, verdict, test, agent, session, tool, tags, body FROM records LIMIT 1", want: "in batch 9" + chain + " has been changed or forged"},
		{statements: "UPDATE batches SET signature = (SELECT signature FROM batches WHERE sequence = 1) WHERE sequence = 2", want: "batch 2" + chain + " was not signed"},
		{statements: cutTail, want: "cut after batch 2" + chain + ": change 5 shows that it reached 4"},
		{statements: cutTail + cutAnchor, want: "cut after batch 2" + chain + ": a given head shows", needsHeads: true},
		{statements: "DELETE FROM records; DELETE FROM batches", want: "a whole chain is missing: change 5 shows that it reached batch 4" + chain},
		{statements: "DELETE FROM records; DELETE FROM batches;" + cutAnchor, want: "a whole chain is missing: a given head", needsHeads: true},

		{statements: "UPDATE session_log SET messages = set_byte(messages, 40, get_byte(messages, 40) # 1) WHERE version = 2", want: second + " relies on messages of a session whose entry 2 has had its messages altered"},
		{statements: "UPDATE session_log SET messages = NULL WHERE version = 2", want: "entry 2 has had its messages altered"},
		{statements: "UPDATE session_log SET messages = (SELECT messages FROM session_log WHERE version = 1) WHERE version = 2", want: "entry 2 has had its messages altered"},
		{statements: "DELETE FROM session_log WHERE version = 2", want: "entry 2 is missing"},
		{statements: "DELETE FROM session_log WHERE version > 1", want: second + " relies on messages that were removed"},
		{statements: "INSERT INTO session_log SELECT log, 5, 4, 1, live, body, messages FROM session_log WHERE version = 4", want: "entry 5 has been altered"},

		{statements: "UPDATE changes SET agent = 'other' WHERE sequence = 2", want: "change 2 has been altered"},
		{statements: "DELETE FROM changes WHERE sequence = 2", want: "change 2 is missing"},
		{statements: "DELETE FROM changes WHERE sequence > 3; DELETE FROM keys WHERE name = 'evaluate'", want: "cut after change 3", needsHeads: true},
		{statements: "UPDATE keys SET scopes = '{admin}'", want: "is not as its logged change left it"},
		{statements: "DELETE FROM keys WHERE name = 'evaluate'", want: " is missing"},
		{statements: "INSERT INTO keys VALUES (gen_random_uuid(), 'x', 'x', '{admin}', '{}', '')", want: "is in no logged change"},
		{statements: "UPDATE policies SET revision = 1", want: `in force for "shop" is not its latest`},
		{statements: "UPDATE revisions SET policy = '' WHERE revision = 1", want: `revision 1 of the policy of "shop" is not as`},
	} {
		tamper(c.statements)
		text, _ := r.faults()
		if c.needsHeads {
			text, _ = r.faults(heads...)
		}
		if !strings.Contains(text, c.want) {
			t.Errorf("%s: got\n%swant %q", c.statements, text, c.want)
		}
	}
}

func TestVerifySeesAnyChangedBitAndAnyRemovedRow(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db := startWith(t, url, secret), connect(t, url)
	apply(audited, r)
	r.traffic("u-1")
	r.traffic("u-2")
	must(r.ErasePrincipal(r.ctx, &v1.ErasePrincipalRequest{PrincipalId: "u-2", Confirm: true}))
	heads, tamper := r.heads(), tampering(t, db)
	r.wantVerified(heads...)
	rapid.Check(t, func(t *rapid.T) {
		table, column, _ := strings.Cut(rapid.SampledFrom([]string{
			"records.body", "records.session", "batches.hash", "batches.signature", "changes.body", "changes.hash", "changes.signature",
		}).Draw(t, "column"), ".")
		rows := fmt.Sprintf("FROM %s WHERE %s IS NOT NULL", table, column)
		row := fmt.Sprintf(" WHERE ctid = (SELECT ctid %s ORDER BY sequence OFFSET %d %% (SELECT count(*) %[1]s) LIMIT 1)", rows, rapid.IntRange(0, 99).Draw(t, "row"))
		bit := fmt.Sprintf("%d %% (8 * length(%s))", rapid.IntRange(0, 9999).Draw(t, "bit"), column)
		statement := fmt.Sprintf("UPDATE %s SET %s = set_bit(%[2]s, %s, 1 - get_bit(%[2]s, %[3]s))", table, column, bit)
		if rapid.Bool().Draw(t, "remove") {
			statement = "DELETE FROM " + table
		}
		tamper(statement + row)
		if _, summary := r.faults(heads...); summary.Faults == 0 {
			t.Fatalf("%s went unseen", statement+row)
		}
	})
}

func TestVerifyHoldsBesideLiveTraffic(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	replicas := []*replica{start(t, url), start(t, url)}
	apply(shop, replicas...)
	const callers, calls = 16, 80 // Together they are more than one page of the verifier's.
	var wg sync.WaitGroup
	for i := range callers {
		wg.Go(func() {
			var said []*v1.Message
			for n := range calls {
				r := replicas[(i+n/20)%2]
				said = append(said, user(fmt.Sprint(n)))
				must(r.Evaluate(r.ctx, call(fmt.Sprint(i), "look", "", said...)))
			}
		})
	}
	for range 10 {
		replicas[0].wantVerified(replicas[1].heads()...)
	}
	wg.Wait()
	if s := replicas[0].wantVerified(); s.Records != callers*calls || s.Chains != 2 {
		t.Errorf("got %v", s)
	}
}

func TestVerifyTellsAHeadOfAnotherDeployment(t *testing.T) {
	t.Parallel()
	r, other := serve(t), startWith(t, pgtest.URL(t), secret+"!")
	if text, _ := r.faults(other.heads()...); !strings.Contains(text, "another deployment") {
		t.Errorf("got %q", text)
	}
	wantError(t, errOf(drain[v1.VerifyLogResponse](r.VerifyLog(r.ctx, &v1.VerifyLogRequest{Heads: []*v1.Head{{}}}))), codes.InvalidArgument, "heads[0]")
}

func TestTheWholeLogNeedsAKeyThatCoversAllAgents(t *testing.T) {
	t.Parallel()
	r := serve(t)
	tied := r.key("admin", "shop")
	for _, err := range []error{
		errOf(drain[v1.VerifyLogResponse](r.VerifyLog(tied, &v1.VerifyLogRequest{}))), errOf(r.ListHeads(tied, &v1.ListHeadsRequest{})),
		errOf(r.PruneLog(tied, &v1.PruneLogRequest{})), errOf(r.ErasePrincipal(tied, &v1.ErasePrincipalRequest{})), errOf(r.RotateSecret(tied, &v1.RotateSecretRequest{})),
	} {
		wantError(t, err, codes.PermissionDenied, "all agents")
	}
}
