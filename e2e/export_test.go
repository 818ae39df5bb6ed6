package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

func idsOf(entries []*v1.LogEntry) (ids []string) {
	for _, e := range entries {
		ids = append(ids, e.Id)
	}
	return ids
}

func TestExportIsCompleteOrderedFilteredAndResumable(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db := startWith(t, url, secret), connect(t, url)
	apply(audited, r)
	v := r.traffic("u-1")
	apply("agent: other", r)
	for range 3 { // They are more than one page.
		must(r.EvaluateBatch(r.ctx, &v1.EvaluateBatchRequest{History: &v1.SessionHistory{Agent: "other"}, Proposals: slices.Repeat([]*v1.ToolCallProposal{{Tool: "look"}}, 100)}))
	}
	tied := r.key("audit", "other")
	all := r.exportAs(r.ctx, &v1.ExportLogRequest{})
	if ids := idsOf(all); !slices.IsSorted(ids) || int64(len(ids)) != number(t, db, "SELECT (SELECT count(*) FROM records) + (SELECT count(*) FROM changes)") {
		t.Fatalf("got %v", ids)
	}
	rejected := all[slices.Index(idsOf(all), v.rejected.AuditId)]
	if !proto.Equal(rejected.GetDecision(), r.decision(rejected.Id)) {
		t.Errorf("got %v", rejected)
	}

	filters := map[*v1.ExportLogRequest]func(int, *v1.LogEntry) bool{
		{Agent: "shop"}:        func(_ int, e *v1.LogEntry) bool { return e.Agent == "shop" },
		{SessionId: v.session}: func(i int, _ *v1.LogEntry) bool { return i >= 2 && i < 12 },
		{AfterId: all[0].Id}:   func(i int, _ *v1.LogEntry) bool { return i > 0 },
		{AfterId: all[99].Id}:  func(i int, _ *v1.LogEntry) bool { return i > 99 },
		{StartTime: all[1].CreateTime, EndTime: all[5].CreateTime}: func(i int, _ *v1.LogEntry) bool { return i >= 1 && i < 5 },
	}
	for kind := v1.EntryKind_ENTRY_KIND_CALL; kind <= v1.EntryKind_ENTRY_KIND_CHANGE; kind++ {
		filters[&v1.ExportLogRequest{Kinds: []v1.EntryKind{kind}}] = func(_ int, e *v1.LogEntry) bool { return e.Kind == kind }
	}
	for request, matches := range filters {
		var want []string
		for i, e := range all {
			if matches(i, e) {
				want = append(want, e.Id)
			}
		}
		if got := idsOf(r.exportAs(r.ctx, request)); want == nil || !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", request, got, want)
		}
	}
	if got := r.exportAs(tied, &v1.ExportLogRequest{}); len(got) != 301 {
		t.Errorf("a key that is tied to an agent got %d entries", len(got))
	}

	must(db.Exec(t.Context(), "UPDATE records SET verdict = 1 WHERE id = $1", rejected.Id))
	damaged := r.exportAs(r.ctx, &v1.ExportLogRequest{})
	if len(damaged) != len(all) || !strings.Contains(damaged[slices.Index(all, rejected)].GetDamage(), "altered") {
		t.Error("a damaged record was hidden, or stopped the export")
	}
}

func TestOnlyAnAdminExportsPersonalDataAndThatIsLogged(t *testing.T) {
	t.Parallel()
	const address = "someone@example.com"
	r := startWith(t, pgtest.URL(t), secret)
	apply(audited, r)
	r.traffic(address)
	holding := func(request *v1.ExportLogRequest) int {
		identities := strings.NewReplacer(" of "+address, "", `id:"`+address, "") // Sessions and principals stay whole.
		return strings.Count(identities.Replace(fmt.Sprint(r.exportAs(r.ctx, request))), address)
	}
	redacted, brief, whole := holding(&v1.ExportLogRequest{}), holding(&v1.ExportLogRequest{Unredacted: true, OmitMessages: true}), holding(&v1.ExportLogRequest{Unredacted: true})
	if redacted != 0 || brief == 0 || whole <= brief {
		t.Errorf("the address stands %d, %d and %d times", redacted, brief, whole)
	}
	if c := must(r.ListChanges(r.ctx, &v1.ListChangesRequest{})).Changes[0]; c.GetUnredactedExport() == nil {
		t.Errorf("the log has %v", c)
	}
	wantError(t, errOf(drain[v1.ExportLogResponse](r.ExportLog(r.key("audit"), &v1.ExportLogRequest{Unredacted: true}))), codes.PermissionDenied, "admin")
}

func TestAPolicyOrAKeyChangesExactlyWhenThatIsLogged(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db := start(t, url), connect(t, url)
	apply(shop, r, r)
	made := must(r.CreateKey(r.ctx, &v1.CreateKeyRequest{Name: "desk", Scopes: []string{"approve"}})).Key

	must(db.Exec(t.Context(), "ALTER TABLE changes ADD CONSTRAINT closed CHECK (false) NOT VALID"))
	for _, err := range []error{
		errOf(r.DeletePolicy(r.ctx, &v1.DeletePolicyRequest{Agent: "shop"})), errOf(r.RevokeKey(r.ctx, &v1.RevokeKeyRequest{Id: made.Id})),
		errOf(r.CreateKey(r.ctx, &v1.CreateKeyRequest{Name: "unlogged", Scopes: []string{"audit"}})),
	} {
		wantError(t, err, codes.Internal, "failed")
	}
	must(db.Exec(t.Context(), "ALTER TABLE changes DROP CONSTRAINT closed"))
	r.wantVerified() // It compares the revisions and keys with the log.

	for range 2 {
		must(r.RevokeKey(r.ctx, &v1.RevokeKeyRequest{Id: made.Id}))
	}
	wantError(t, errOf(r.RevokeKey(r.ctx, &v1.RevokeKeyRequest{Id: made.CreatorKeyId})), codes.FailedPrecondition, "last admin")
	must(r.DeletePolicy(r.ctx, &v1.DeletePolicyRequest{Agent: "shop"}))
	var c []*v1.Change
	for request, more := (&v1.ListChangesRequest{PageSize: 2}), true; more; more = request.PageToken != "" {
		page := must(r.ListChanges(r.ctx, request))
		c, request.PageToken = append(c, page.Changes...), page.NextPageToken
	}
	if len(c) != 5 || !c[0].GetPolicy().GetDeleted() || c[1].GetKeyRevoked().GetId() != made.Id || c[1].KeyId != made.CreatorKeyId ||
		c[2].GetKeyCreated().GetName() != "desk" || c[3].GetPolicy().GetRevision() != 1 || c[4].GetKeyCreated().GetName() != "admin" {
		t.Errorf("got %v", c)
	}
	if seen := must(r.ListChanges(r.key("audit", "shop"), &v1.ListChangesRequest{})).Changes; len(seen) != 2 {
		t.Errorf("a key that is tied to an agent got %v", seen)
	}
	r.wantVerified()
}
