package e2e

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

const secondSecret, thirdSecret = "the second secret, for tests and nothing else", "the third secret, for tests and nothing else"

func (r *replica) rotate() {
	must(r.RotateSecret(r.ctx, &v1.RotateSecretRequest{Confirm: true}))
}

func TestRotationRollsAcrossReplicasAndResetsNothing(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	forgotten, db := startWith(t, url, secret), connect(t, url)
	apply(audited, forgotten)
	v, key := forgotten.traffic("u-1"), forgotten.key("evaluate")
	before, heads := forgotten.exportRecords(), forgotten.heads()
	wantError(t, errOf(forgotten.RotateSecret(forgotten.ctx, &v1.RotateSecretRequest{Confirm: true})), codes.FailedPrecondition, "INTERLOCK_NEXT_SECRET")

	a, b := startWith(t, url, secret, secondSecret), startWith(t, url, secret, secondSecret)
	must(a.RotateSecret(a.ctx, &v1.RotateSecretRequest{}))
	a.want(allow, payBy("u-1", v.session, 20, user("Before.")))
	check(open(t, url, secret)) // Neither the next secret nor the dry run has changed anything.
	a.rotate()
	a.want(allow, payBy("u-1", v.session, 21, user("After.")))
	b.want(allow, payBy("u-1", v.session, 22, user("After.")))
	eventually(t, "the replica without the new secret stops", func() bool {
		return status.Code(errOf(forgotten.ListPolicies(forgotten.ctx, &v1.ListPoliciesRequest{}))) == codes.Unavailable
	})
	second := must(audit.Derive(secondSecret))
	eventually(t, "the other replica seals with the new secret", func() bool {
		var body []byte
		check(db.QueryRow(t.Context(), "SELECT body FROM records WHERE id = $1", b.want(deny, call("", "look", "", user("x"))).AuditId).Scan(&body))
		return bytes.HasPrefix(body, second.Seal(nil, nil)[:5])
	})
	if err := open(t, url, secret); !errors.Is(err, audit.ErrOtherSecret) {
		t.Errorf("the old secret: got %v", err)
	}
	wantError(t, errOf(b.RotateSecret(b.ctx, &v1.RotateSecretRequest{Confirm: true})), codes.FailedPrecondition, "not been used")

	startWith(t, url, secondSecret, thirdSecret).rotate()
	r := startWith(t, url, thirdSecret)
	for i, e := range r.exportRecords()[:len(before)] {
		if !proto.Equal(e, before[i]) {
			t.Errorf("%v became %v", before[i], e)
		}
	}
	if reply := must(r.Evaluate(key, callBy("u-1", v.session, "look", ""))); reply.Findings[0].Code != v1.Code_CODE_BUDGET_EXCEEDED {
		t.Errorf("got %v", reply)
	}
	r.want(deny, payBy("u-1", "new", 8)) // The purse has 93.
	if found := must(r.ListSessions(r.ctx, &v1.ListSessionsRequest{PrincipalId: "u-1"})).Sessions; len(found) != 2 {
		t.Errorf("got %v", found)
	}
	r.erase("u-1", true)
	r.wantVerified(heads...)
}

func TestAnOldSecretCannotRewriteOrCarryOnTheLog(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db, old := startWith(t, url, secret, secondSecret), connect(t, url), must(audit.Derive(secret))
	r.want(deny, call("", "look", ""))
	r.rotate()
	tamper, writer := tampering(t, db), uuid.MustParse(r.heads()[1].Writer)
	forge := func(writer uuid.UUID, at time.Time) {
		record := audit.Record{ID: audit.NewID(at), Kind: audit.Offer}
		record.Body = old.Seal(nil, record.Place())
		link := old.Extend(audit.Link{Writer: writer}, []digest.Sum{record.Digest()})
		must(db.Exec(t.Context(), `WITH b AS (INSERT INTO batches VALUES ($1, 1, $2, $3))
			INSERT INTO records VALUES ($4, NULL, $1, 1, 1, 2, 0, false, '', NULL, '', NULL, $5)`, writer, link.Hash, link.Signature, record.ID, record.Body))
	}
	wantFault := func(want string) {
		t.Helper()
		if text, _ := r.faults(); !strings.Contains(text, want) {
			t.Errorf("got %q, want %q", text, want)
		}
	}
	tamper("DELETE FROM records; DELETE FROM batches")
	forge(writer, time.Now())
	wantFault("the chain was rewritten")
	tamper("")
	forge(uuid.New(), time.Now().Add(time.Hour))
	wantFault("had been retired")
	tamper("DELETE FROM changes WHERE sequence = 2")
	wantFault("the keyring shows that it reached 2")
}
