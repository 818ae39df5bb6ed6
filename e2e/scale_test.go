package e2e

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/interlock-pdp/interlock/e2e/internal/pgproxy"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/store/embedded"
)

// An ordinary policy has a budget, a limit within the session and one across sessions.
const ordinary = shop + `
budgets: [{tool_calls: 1000000, repeats: 3}]
constraints:
  - {id: session, tools: [pay], limit: {sum: args.amount, max: 1e9}}
  - {id: daily, tools: [pay], limit: {sum: args.amount, max: 1e9, per: args.to, window: 24h}}
`

// A chat is a session whose history grows by a turn with each call.
type chat struct {
	*replica
	messages []*v1.Message
}

func (c *chat) next() {
	n := len(c.messages) / 2
	request := call("s", "pay", fmt.Sprintf(`{"to": "a", "amount": %d}`, 10000+n), c.messages...)
	c.want(allow, request)
	c.messages = append(c.messages, &v1.Message{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{request.Proposal}},
		&v1.Message{Role: v1.Role_ROLE_TOOL, Text: strings.Repeat("A result. ", 40)})
}

// tripsPerCall leaves out the polls for policy changes, of which there are at most five a second.
func tripsPerCall(t testing.TB, calls int) float64 {
	p := pgproxy.New(t, pgtest.URL(t))
	c := &chat{replica: start(t, p.URL)}
	apply(ordinary, c.replica)
	c.next()
	started, before := time.Now(), p.Trips.Load()
	for range calls {
		c.next()
	}
	return (float64(p.Trips.Load()-before) - 5*time.Since(started).Seconds()) / float64(calls)
}

func TestACallInAKnownSessionCostsOneRoundTrip(t *testing.T) {
	t.Parallel()
	if trips := tripsPerCall(t, 100); trips > 1.1 {
		t.Errorf("a call costs %.2f round trips", trips)
	}
}

func BenchmarkRoundTrips(b *testing.B) {
	for b.Loop() {
		b.ReportMetric(tripsPerCall(b, 500), "trips/call")
	}
}

// storedByCalls returns the bytes of the rows that the 10th call of a session adds, and a later one.
func storedByCalls(t testing.TB, later int) (bytes []int64) {
	url := pgtest.URL(t)
	c, db := &chat{replica: start(t, url)}, connect(t, url)
	apply(ordinary, c.replica)
	var sums []string
	for _, table := range []string{"records", "batches", "session_log", "sessions", "spends", "counters"} {
		sums = append(sums, "(SELECT sum(pg_column_size(t.*)) FROM "+table+" t)")
	}
	for n := 1; n <= later; n++ {
		if n != 10 && n != later {
			c.next()
			continue
		}
		before := number(t, db, "SELECT "+strings.Join(sums, "+"))
		c.next()
		bytes = append(bytes, number(t, db, "SELECT "+strings.Join(sums, "+"))-before)
	}
	return bytes
}

func TestALateCallStoresNoMoreThanAnEarlyOne(t *testing.T) {
	t.Parallel()
	// Counts and times take a byte more or less.
	if bytes := storedByCalls(t, 200); bytes[1] > bytes[0]+16 {
		t.Errorf("the 10th and the 200th call store %v bytes", bytes)
	}
}

func BenchmarkStorage(b *testing.B) {
	for b.Loop() {
		bytes := storedByCalls(b, 1000)
		b.ReportMetric(float64(bytes[0]), "B/10th-call")
		b.ReportMetric(float64(bytes[1]), "B/1000th-call")
	}
}

// durable is a database that flushes each commit, as the tests' own does not.
func durable(b *testing.B) string {
	dir := must(os.MkdirTemp("", "bench-"))
	postgres := must(embedded.Start(b.Context(), dir, nil))
	b.Cleanup(func() { check(postgres.Stop()); check(os.RemoveAll(dir)) })
	return postgres.URL()
}

// load makes b.N calls from 64 callers, all of which must be allowed.
func load(b *testing.B, replicas []*replica, request func(caller int, n int64) *v1.EvaluateRequest) {
	var next, failed atomic.Int64
	var wg sync.WaitGroup
	b.ResetTimer()
	for caller := range 64 {
		r := replicas[caller%len(replicas)]
		wg.Go(func() {
			for n := next.Add(1); n <= int64(b.N); n = next.Add(1) {
				if reply, _ := r.Evaluate(r.ctx, request(caller, n)); reply.GetVerdict() != allow {
					failed.Add(1)
				}
			}
		})
	}
	wg.Wait()
	b.StopTimer()
	if b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s"); failed.Load() > 0 {
		b.Errorf("%d calls were not allowed", failed.Load())
	}
}

func BenchmarkLimit(b *testing.B) {
	url := durable(b)
	replicas := []*replica{start(b, url), start(b, url)}
	apply(ordinary, replicas...)
	var serial atomic.Int64
	for _, name := range []string{"none", "separate", "hot"} {
		b.Run(name, func(b *testing.B) {
			load(b, replicas, func(caller int, _ int64) *v1.EvaluateRequest {
				tool, to := map[bool]string{true: "look", false: "pay"}[name == "none"], map[bool]int{false: caller}[name == "hot"]
				return call(fmt.Sprint(name, caller), tool, fmt.Sprintf(`{"to": "%d", "amount": 1.%012d}`, to, serial.Add(1)))
			})
		})
	}
}

// BenchmarkSessions opens a session with each call. The memory is all that the Go runtime has
// taken from the system, for the server and its callers together.
func BenchmarkSessions(b *testing.B) {
	r := start(b, durable(b))
	apply(ordinary, r)
	load(b, []*replica{r}, func(_ int, n int64) *v1.EvaluateRequest {
		return call(fmt.Sprint(n), "look", `{"query": "the status of my order"}`, user("Where is my order?"))
	})
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "MB")
}

// BenchmarkBacktest compares the latency of live calls with and without a backtest beside them.
func BenchmarkBacktest(b *testing.B) {
	r := start(b, durable(b))
	apply(ordinary, r)
	const stored = 20000
	var wg sync.WaitGroup
	for caller := range 50 {
		wg.Go(func() {
			for n := range stored / 50 {
				r.want(allow, call(fmt.Sprint(caller, " ", n/10), "pay", fmt.Sprintf(`{"to": "%d", "amount": %d}`, caller, n), user("Pay.")))
			}
		})
	}
	wg.Wait()
	median := func(until func(calls int) bool) float64 {
		took := timeCalls(until, func() { r.want(deny, by("other", "look")) })
		return millis(took[len(took)/2])
	}
	for b.Loop() {
		started := time.Now()
		r.backtest(ordinary, &v1.BacktestRequest{})
		b.ReportMetric(stored/time.Since(started).Seconds(), "decisions/s")
		b.ReportMetric(median(times(2000)), "ms/call-alone")
		var done atomic.Bool
		go func() { r.backtest(ordinary, &v1.BacktestRequest{}); done.Store(true) }()
		b.ReportMetric(median(func(int) bool { return done.Load() }), "ms/call-beside")
	}
}
