package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/server"
)

const blocking = shop + "data: [blocked]\nconstraints: [{id: not-blocked, tools: [pay], require: '!(args.to in data.blocked)'}]\n"

func (r *replica) putData(name, json string) *v1.PutDataResponse {
	return must(r.PutData(r.ctx, &v1.PutDataRequest{Name: name, Json: json}))
}

func (r *replica) upload(name, json string) (*v1.UploadDataResponse, error) {
	stream := must(r.UploadData(r.ctx))
	for chunk := range slices.Chunk([]byte(json), 100_000) {
		if stream.Send(&v1.UploadDataRequest{Name: name, Json: chunk}) != nil {
			break
		}
	}
	return stream.CloseAndRecv()
}

func (r *replica) getData(ctx context.Context, name string, version int64) (string, error) {
	stream := must(r.GetData(ctx, &v1.GetDataRequest{Name: name, Version: version}))
	var json strings.Builder
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return json.String(), nil
		} else if err != nil {
			return "", err
		}
		json.Write(chunk.Json)
	}
}

func payTo(session, to string) *v1.EvaluateRequest {
	return call(session, "pay", fmt.Sprintf(`{"to": %q, "amount": 1}`, to))
}

func accounts(n int, more ...string) string {
	for i := range n {
		more = append(more, fmt.Sprintf("account-%012d", i))
	}
	return `["` + strings.Join(more, `","`) + `"]`
}

func TestADecisionNamesTheDataThatItReadAndARetryMeetsNewData(t *testing.T) {
	t.Parallel()
	r := serve(t)
	wantAll(t, fmt.Sprint(must(r.ApplyPolicy(r.ctx, yaml(blocking))).Warnings), "has not been put")
	wantAll(t, r.want(deny, payTo("", "A-1")).Reason, `the data "blocked" has not been put`)

	r.putData("blocked", `["A-2"]`)
	if again := r.putData("blocked", `["A-2"]`); again.Changed || again.Data.Version != 1 || again.Data.Entries != 1 {
		t.Errorf("the same data again: got %v", again)
	}
	request := payTo("s", "A-1")
	request.RequestId = "r"
	first := r.want(allow, request)
	if read := r.decision(first.AuditId).Data; len(read) != 1 || read[0].Name != "blocked" || read[0].Version != 1 {
		t.Errorf("got %v", read)
	}
	if read := r.decision(r.want(allow, call("", "look", "")).AuditId).Data; read != nil {
		t.Errorf("a call whose rules read nothing: got %v", read)
	}
	if r.want(allow, request).AuditId != first.AuditId {
		t.Error("a retry under the same data was decided again")
	}
	r.putData("blocked", `["A-1"]`)
	r.want(deny, request)
}

func TestLargeDataReachesEveryReplicaWhole(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	small := func(c *server.Config) { c.Limits.RequestBytes, c.Limits.DataBytes = 200_000, 2_000_000 }
	a, b := start(t, url, small), start(t, url, small)
	apply(blocking, a, b)
	for _, blocked := range []string{"A-1", "A-2"} {
		json := accounts(50_000, blocked)
		must(a.upload("blocked", json))
		a.want(deny, payTo("", blocked))
		time.Sleep(time.Second)
		for _, r := range []*replica{b, start(t, url)} {
			wantAll(t, fmt.Sprint(r.want(deny, payTo("", blocked)).Findings), "CODE_RULE_VIOLATED")
			r.want(allow, payTo("", "A-3"))
		}
		if got := must(b.getData(b.ctx, "blocked", 0)); got != json {
			t.Errorf("got %d bytes back, want %d", len(got), len(json))
		}
	}
	wantError(t, errOf(a.upload("other", accounts(50_000))), codes.InvalidArgument, "all data together")
	wantError(t, errOf(a.upload("blocked", accounts(100_000))), codes.InvalidArgument, "all data together")
	wantError(t, errOf(a.upload("other", "["+strings.Repeat("[],", 100_000)+"[]]")), codes.InvalidArgument, "brackets in all data")
	wantError(t, errOf(a.upload("blocked", accounts(10)+"]")), codes.InvalidArgument, "more follows")
	a.want(deny, payTo("", "A-2"))
}

func TestAKeyReachesOnlyTheDataThatItIsGranted(t *testing.T) {
	t.Parallel()
	r := serve(t, shop)
	r.putData("secret", "1")
	keyFor := func(by context.Context, scope string, agents, data []string) (context.Context, error) {
		reply, err := r.CreateKey(by, &v1.CreateKeyRequest{Name: "k", Scopes: []string{scope}, Agents: agents, Data: data})
		return as(t, reply.GetSecret()), err
	}
	own, granted := []string{"shop"}, []string{"mine"}
	tied := must(keyFor(r.ctx, "admin", own, granted))
	for _, ctx := range []context.Context{must(keyFor(r.ctx, "data", nil, granted)), tied, must(keyFor(tied, "data", own, granted))} {
		must(r.PutData(ctx, &v1.PutDataRequest{Name: "mine", Json: "[]"}))
		wantError(t, errOf(r.PutData(ctx, &v1.PutDataRequest{Name: "secret", Json: "2"})), codes.PermissionDenied, "secret")
		wantError(t, errOf(r.getData(ctx, "secret", 0)), codes.PermissionDenied, "secret")
		wantError(t, errOf(r.DeleteData(ctx, &v1.DeleteDataRequest{Name: "secret"})), codes.PermissionDenied, "secret")
		if listed := must(r.ListData(ctx, &v1.ListDataRequest{})).Data; len(listed) != 1 || listed[0].Name != "mine" {
			t.Errorf("got %v", listed)
		}
	}
	wantError(t, errOf(r.PutData(r.key("admin", "shop"), &v1.PutDataRequest{Name: "mine", Json: "[]"})), codes.PermissionDenied, "mine")
	wantError(t, errOf(keyFor(tied, "data", own, []string{"secret"})), codes.PermissionDenied, "secret")
	wantError(t, errOf(keyFor(tied, "data", nil, granted)), codes.PermissionDenied, "its own agents")
	wantError(t, errOf(keyFor(r.ctx, "admin", nil, granted)), codes.InvalidArgument, "can make other keys")
	r.wantVerified()
}

func TestDataIsDeletedOnlyOnceNoPolicyListsIt(t *testing.T) {
	t.Parallel()
	r := serve(t, blocking)
	r.putData("blocked", "[]")
	request := &v1.DeleteDataRequest{Name: "blocked"}
	wantError(t, errOf(r.DeleteData(r.ctx, request)), codes.FailedPrecondition, "a policy lists")
	apply(shop, r)
	must(r.DeleteData(r.ctx, request))
	wantError(t, errOf(r.getData(r.ctx, "blocked", 0)), codes.NotFound, "no data")
	apply(blocking, r)
	r.want(deny, payTo("", "A-1"))
	if v := r.putData("blocked", "[]").Data; v.Version != 3 {
		t.Errorf("got %v", v)
	}
	r.wantVerified()
}

func TestTamperingWithDataIsSeenAndPruningIsNot(t *testing.T) {
	t.Parallel()
	for statement, want := range map[string]string{
		"UPDATE data SET version = 1": "not its latest version",
		"UPDATE data SET version = 1; DELETE FROM data_versions WHERE version = 2":                                   "is missing",
		"UPDATE data_versions SET body = NULL WHERE version = 1":                                                     "altered or removed",
		"UPDATE data_versions SET (body, body_hash) = (SELECT body, body_hash FROM data_versions WHERE version = 1)": "not as its logged change",
	} {
		url := pgtest.URL(t)
		r := start(t, url)
		apply(blocking, r)
		r.putData("blocked", "[]")
		r.putData("blocked", `["A-1"]`)
		must(connect(t, url).Exec(t.Context(), statement))
		faults, _ := r.faults()
		wantAll(t, faults, want)
		if strings.Contains(statement, "body_hash") {
			wantAll(t, start(t, url).want(deny, payTo("", "A-1")).Reason, "must be put again")
		}
	}

	r := serve(t, blocking)
	for _, json := range []string{"[]", `["A-1"]`, `["A-2"]`} {
		r.putData("blocked", json)
	}
	r.prune(time.Now())
	r.wantVerified()
	wantError(t, errOf(r.getData(r.ctx, "blocked", 2)), codes.NotFound, "pruned")
	must(r.getData(r.ctx, "blocked", 3))
}

func TestABacktestGivesEachCallTheDataOfItsTime(t *testing.T) {
	t.Parallel()
	r := serve(t, shop)
	beforeAny := r.want(allow, payTo("", "A-1"))
	r.putData("blocked", `["A-1"]`)
	unread := r.want(allow, payTo("", "A-1"))
	r.putData("blocked", `["A-2"]`)
	r.want(allow, payTo("", "A-1"))
	apply(blocking, r)
	read := r.want(deny, payTo("", "A-2"))
	r.putData("blocked", `[]`)

	if changed, _ := r.backtest(shop, &v1.BacktestRequest{}); !slices.Equal(changed, []string{beforeAny.AuditId, unread.AuditId, read.AuditId}) {
		t.Errorf("got %v", changed)
	}
}

// BenchmarkReplacingData has one caller on each of two replicas, while a million entries are put three times.
func BenchmarkReplacingData(b *testing.B) {
	url := pgtest.URL(b)
	replicas := []*replica{start(b, url), start(b, url)}
	apply(blocking, replicas...)
	must(replicas[0].upload("blocked", accounts(1_000_000)))
	versions := []string{accounts(1_000_000, "A-1"), accounts(1_000_000, "A-2"), accounts(1_000_000, "A-3")}
	for b.Loop() {
		done := make(chan struct{})
		waits := make(chan []time.Duration)
		for _, r := range replicas {
			go func() { waits <- r.callUntil(done) }()
		}
		began := time.Now()
		for _, json := range versions {
			must(replicas[0].upload("blocked", json))
		}
		b.ReportMetric(time.Since(began).Seconds()/float64(len(versions)), "s/put")
		close(done)
		all := slices.Sorted(slices.Values(slices.Concat(<-waits, <-waits)))
		for name, at := range map[string]int{"p50-ms": len(all) / 2, "p99-ms": len(all) * 99 / 100, "max-ms": len(all) - 1} {
			b.ReportMetric(all[at].Seconds()*1000, name)
		}
	}
}

func (r *replica) callUntil(done <-chan struct{}) (waits []time.Duration) {
	for {
		select {
		case <-done:
			return waits
		case <-time.After(5 * time.Millisecond):
			began := time.Now()
			must(r.Evaluate(r.ctx, payTo("", "A-0")))
			waits = append(waits, time.Since(began))
		}
	}
}

func TestDataThatIsYetToBePutHidesNoLoosening(t *testing.T) {
	t.Parallel()
	r := serve(t, passesItself+"output: {redact: [card]}")
	r.want(deny, call("", "pay", `{"to": "A-1", "amount": 500}`))
	if _, s := r.backtest(blocking, &v1.BacktestRequest{}); s.Loosened != 1 || s.Unanswered != 1 || !s.GuardsChanged {
		t.Errorf("got %v", s)
	}
}
