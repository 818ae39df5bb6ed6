package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/server"
)

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

// timeCalls returns the sorted times of one caller's calls, made until it is told to end.
func timeCalls(until func(calls int) bool, call func()) (took []time.Duration) {
	for !until(len(took)) {
		began := time.Now()
		call()
		took = append(took, time.Since(began))
	}
	slices.Sort(took)
	return took
}

func times(n int) func(int) bool { return func(calls int) bool { return calls == n } }

// inParallel calls work with each number below n, from 64 callers.
func inParallel(n int, work func(i int)) {
	var wg sync.WaitGroup
	for caller := range 64 {
		wg.Go(func() {
			for i := caller; i < n; i += 64 {
				work(i)
			}
		})
	}
	wg.Wait()
}

// BenchmarkFlush has one caller take turns between a Postgres that flushes and one that does not.
func BenchmarkFlush(b *testing.B) {
	replicas := map[string]*replica{"flushed": start(b, durable(b)), "unflushed": start(b, pgtest.URL(b))}
	took := map[string][]time.Duration{}
	for _, r := range replicas {
		apply(shop, r)
	}
	for b.Loop() {
		for name, r := range replicas {
			took[name] = append(took[name], timeCalls(times(100), func() { r.want(allow, call("", "pay", `{"amount": 1}`)) })...)
		}
	}
	for name, all := range took {
		slices.Sort(all)
		b.ReportMetric(millis(all[len(all)/2]), "ms-"+name)
	}
}

// BenchmarkPagingEvents reads a whole session, 100 events at a time.
func BenchmarkPagingEvents(b *testing.B) {
	for _, calls := range []int{200, 2000} {
		c := &chat{replica: serve(b, ordinary)}
		for range calls {
			c.next()
		}
		b.Run(fmt.Sprint(calls), func(b *testing.B) {
			used := cpu(func() {
				for b.Loop() {
					for token, more := "", true; more; more = token != "" {
						token = must(c.ListSessionEvents(c.ctx, &v1.ListSessionEventsRequest{Agent: "shop", SessionId: "s", PageSize: 100, PageToken: token})).NextPageToken
					}
				}
			})
			b.ReportMetric(millis(used)/float64(b.N), "cpu-ms")
		})
	}
}

func BenchmarkDenialByAFullWindow(b *testing.B) {
	for _, spends := range []int{5000, 50_000} {
		r := serve(b, shop+fmt.Sprintf("constraints: [{id: daily, limit: {max: %d, window: 24h}}]", spends))
		inParallel(spends, func(int) { r.want(allow, call("", "look", "")) })
		b.Run(fmt.Sprint(spends), func(b *testing.B) {
			for b.Loop() {
				r.want(deny, call("", "look", ""))
			}
		})
	}
}

// BenchmarkHungJudge times calls that rules decide, once 400 calls of 800 KB have been sent to a judge that never answers.
func BenchmarkHungJudge(b *testing.B) {
	r, j := crowded(b, 4096, 0)
	var shed atomic.Int32
	var waiting sync.WaitGroup
	defer waiting.Wait()
	defer close(j.hold)
	for n := range 400 {
		waiting.Go(func() {
			if _, err := r.Evaluate(r.ctx, by("shop", "judged", user(strings.Repeat("Go on. ", 800<<10/7)))); status.Code(err) == codes.Unavailable {
				shed.Add(1)
			}
		})
		eventually(b, "it waits or is shed", func() bool { return int(j.asked.Load())+int(shed.Load()) > n })
	}
	for b.Loop() {
		r.want(allow, by("shop", "look"))
	}
	b.ReportMetric(float64(j.asked.Load()), "waiting")
}

// BenchmarkStopping times the end of a server on which 10,000 callers wait for approvals, with an agent's key or an approver's.
func BenchmarkStopping(b *testing.B) {
	const callers = 10_000
	url := pgtest.URL(b)
	first, ids := start(b, url), make([]string, callers)
	apply(shop+`constraints: [{id: held, require: "false", otherwise: ask}]`, first)
	inParallel(callers, func(i int) { ids[i] = first.want(ask, call(fmt.Sprint(i), "look", "", user("Look it up."))).ApprovalId })
	for _, scope := range []string{"evaluate", "approve"} {
		key := first.key(scope)
		b.Run(scope, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				r := start(b, url)
				var answered sync.WaitGroup
				for _, id := range ids {
					answered.Go(func() {
						must(r.GetApproval(key, &v1.GetApprovalRequest{ApprovalId: id, Wait: durationpb.New(time.Hour)}))
					})
				}
				time.Sleep(5 * time.Second) // They are all waiting by then.
				b.StartTimer()
				r.stop()
				answered.Wait()
			}
		})
	}
}

// BenchmarkPruning deletes a million decisions while eight callers each wait 10 ms between calls. Any call that fails ends it.
func BenchmarkPruning(b *testing.B) {
	url, end := durable(b), time.Now().Add(-4*time.Hour)
	withLongLog(b, url, end).stop()
	must(connect(b, url).Exec(b.Context(), `UPDATE session_log SET used_at = $1`, end))
	r := start(b, url, func(c *server.Config) { c.Watch.Idle = 0 })
	apply(ordinary, r)
	var serial atomic.Int64
	report := func(name string, work func()) {
		var done atomic.Bool
		var callers sync.WaitGroup
		each := make([][]time.Duration, 8)
		for i := range each {
			callers.Go(func() {
				for ; !done.Load(); time.Sleep(10 * time.Millisecond) {
					n, began := serial.Add(1), time.Now()
					r.want(allow, call(fmt.Sprint("live-", n/16), "pay", fmt.Sprintf(`{"to": "%d", "amount": %d}`, i, n)))
					each[i] = append(each[i], time.Since(began))
				}
			})
		}
		work()
		done.Store(true)
		callers.Wait()
		took := slices.Sorted(slices.Values(slices.Concat(each...)))
		b.ReportMetric(millis(took[len(took)/2]), "p50-ms-"+name)
		b.ReportMetric(millis(took[len(took)*99/100]), "p99-ms-"+name)
		b.ReportMetric(millis(took[len(took)-1]), "worst-ms-"+name)
	}
	b.ResetTimer()
	b.StopTimer()
	report("before", func() { time.Sleep(10 * time.Second) })
	b.StartTimer()
	report("beside", func() {
		pruned := r.prune(end.Add(2 * time.Hour))
		b.ReportMetric(float64(pruned.Pruning.Records), "records")
		b.ReportMetric(float64(pruned.Sessions), "sessions")
	})
	b.StopTimer()
	r.wantVerified()
}
