package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
	"github.com/interlock-pdp/interlock/store"
)

const oldKey, newKey = "the-old-admin-key", "the-new-admin-key"

func startAs(t testing.TB, url, secret string, admin store.StartKey) *replica {
	r := clientOf(t, servertest.StartAs(t, url, must(audit.Derive(secret)), admin))
	r.ctx = as(t, admin.Secret)
	return r
}

// takes returns those of the keys that a replica takes.
func (r *replica) takes(keys ...string) string {
	return strings.Join(slices.DeleteFunc(keys, func(key string) bool {
		return errOf(r.ListKeys(as(r.t, key), &v1.ListKeysRequest{})) != nil
	}), " ")
}

func (r *replica) wantKeys(want ...string) {
	r.t.Helper()
	if got := r.takes(oldKey, newKey); got != strings.Join(want, " ") {
		r.t.Errorf("it takes %q, want %q", got, want)
	}
}

func TestAChangedAdminKeyRetiresTheOldOneAndLocksNobodyOut(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	with := func(key string) *replica { return startAs(t, url, secret, store.StartKey{Secret: key}) }
	notYetRestarted := with(oldKey)
	made := must(notYetRestarted.CreateKey(notYetRestarted.ctx, &v1.CreateKeyRequest{Name: "ci", Scopes: []string{"admin"}, Agents: []string{"shop"}})).Secret
	restarted := with(newKey)
	restarted.wantKeys(newKey)
	notYetRestarted.wantKeys(oldKey, newKey)
	if restarted.takes(made) == "" {
		t.Error("a key that the old one made is gone")
	}

	with("").wantKeys(newKey)
	startAs(t, url, secret, store.StartKey{Secret: "the-key-in-the-data-directory", SelfMade: true}).wantKeys(newKey)

	rolledBack := with(oldKey)
	rolledBack.wantKeys(oldKey)
	restarted.wantKeys(oldKey, newKey)
	keys := must(rolledBack.ListKeys(rolledBack.ctx, &v1.ListKeysRequest{})).Keys
	wantError(t, errOf(rolledBack.RevokeKey(rolledBack.ctx, &v1.RevokeKeyRequest{Id: keys[0].Id})), codes.FailedPrecondition, "last admin key")

	must(rolledBack.RevokeKey(rolledBack.ctx, &v1.RevokeKeyRequest{Id: keys[2].Id}))
	with(newKey).wantKeys(oldKey)
	wantAll(t, fmt.Sprint(must(rolledBack.ListChanges(rolledBack.ctx, &v1.ListChangesRequest{}))), "key_retired", "key_restored")
	rolledBack.wantVerified()
	must(connect(t, url).Exec(t.Context(), `UPDATE keys SET retired_at = NULL`))
	faults, _ := rolledBack.faults()
	wantAll(t, faults, "is not as its logged change left it")
}

func TestAnAdminKeyThatWasMadeThroughTheAPIIsRetiredToo(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	first := startAs(t, url, secret, store.StartKey{Secret: oldKey})
	made := must(first.CreateKey(first.ctx, &v1.CreateKeyRequest{Name: "next", Scopes: []string{"admin"}})).Secret
	startAs(t, url, secret, store.StartKey{Secret: made}).wantKeys()
	last := startAs(t, url, secret, store.StartKey{Secret: newKey})
	if last.takes(made) != "" {
		t.Error("the key that was replaced still works")
	}
	last.wantVerified()
}

func TestANewKeyInTheDataDirectoryRetiresTheOldOne(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	startAs(t, url, secret, store.StartKey{Secret: oldKey, SelfMade: true})
	startAs(t, url, secret, store.StartKey{Secret: newKey, SelfMade: true}).wantKeys(newKey)
}

func TestARevokedKeyGetsNoAnswerToItsWait(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	one, two := start(t, url), start(t, url)
	apply(shop+"constraints: [{id: k, require: 'false', otherwise: ask}]", one, two)
	for _, answered := range []bool{true, false} {
		desk := must(one.CreateKey(one.ctx, &v1.CreateKeyRequest{Name: "desk", Scopes: []string{"approve"}}))
		id := one.want(ask, call("s", "look", "")).ApprovalId
		waited := make(chan error)
		go func() {
			waited <- errOf(two.GetApproval(as(t, desk.Secret), &v1.GetApprovalRequest{ApprovalId: id, Wait: durationpb.New(time.Hour)}))
		}()
		time.Sleep(300 * time.Millisecond) // The wait has most likely begun. If not, it is refused all the same.
		must(one.RevokeKey(one.ctx, &v1.RevokeKeyRequest{Id: desk.Key.Id}))
		if answered {
			must(one.ResolveApproval(one.ctx, &v1.ResolveApprovalRequest{ApprovalId: id, Approve: true}))
			one.want(allow, call("s", "look", ""))
		}
		wantError(t, <-waited, codes.Unauthenticated, "revoked")
	}
}

func TestARevokedKeysExportStops(t *testing.T) {
	t.Parallel()
	r := serve(t, shop)
	for i := range 40 { // More than a stream buffers.
		r.want(allow, call("", "look", "", user(strings.Repeat(fmt.Sprint("word ", i, " "), 1<<17))))
	}
	reader := must(r.CreateKey(r.ctx, &v1.CreateKeyRequest{Name: "reader", Scopes: []string{"audit"}}))
	stream := must(r.ExportLog(as(t, reader.Secret), &v1.ExportLogRequest{}))
	must(stream.Recv())
	must(r.RevokeKey(r.ctx, &v1.RevokeKeyRequest{Id: reader.Key.Id}))
	wantError(t, errOf(drain[v1.ExportLogResponse](stream, nil)), codes.Unauthenticated, "revoked")
}
