package e2e

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/interlock-pdp/interlock/e2e/internal/pgproxy"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

// cpu returns what the server and its caller, which share this process, have used for some work.
func cpu(work func()) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	work()
	return used() - before
}

// oneReplica is an office whose requests all go to the same.
func oneReplica(t testing.TB, url string, policies ...string) *office {
	r := start(t, url)
	for _, policy := range policies {
		apply(policy, r)
	}
	return &office{replica: r, url: url, replicas: []*replica{r, r}}
}

// tenSessions have each made a call, as a parent and its children or else each by itself.
func (o *office) tenSessions(inTask bool) (members []member) {
	for i := range 10 {
		m := o.session("shop", fmt.Sprint(inTask, i))
		if inTask && i > 0 {
			m = members[0].child("shop", fmt.Sprint(inTask, i))
		}
		m.calls(allow, "look", "", user("Pay the bills."))
		members = append(members, m)
	}
	return members
}

func payInTurn(members []member, from, to int) {
	for n := from; n < to; n++ {
		members[n%10].calls(allow, "pay", fmt.Sprintf(`{"to": "a", "amount": %d}`, 10000+n), user("Pay the bills."))
	}
}

func TestACallInATaskCostsOneRoundTrip(t *testing.T) {
	t.Parallel()
	p := pgproxy.New(t, pgtest.URL(t))
	members := oneReplica(t, p.URL, ordinary).tenSessions(true)
	started, before := time.Now(), p.Trips.Load()
	payInTurn(members, 0, 100)
	polls := 5 * time.Since(started).Seconds() // for changes of policy
	if trips := (float64(p.Trips.Load()-before) - polls) / 100; trips > 1.1 {
		t.Errorf("a call costs %.2f round trips", trips)
	}
}

func BenchmarkTaskOfTen(b *testing.B) {
	o := oneReplica(b, pgtest.URL(b), ordinary)
	alone, task := o.tenSessions(false), o.tenSessions(true)
	var usedAlone, usedInTask time.Duration
	calls := 0
	for ; b.Loop(); calls += 100 {
		usedAlone += cpu(func() { payInTurn(alone, calls, calls+100) })
		usedInTask += cpu(func() { payInTurn(task, calls, calls+100) })
	}
	b.ReportMetric(float64(usedAlone.Microseconds())/float64(calls), "µs/call-alone")
	b.ReportMetric(float64(usedInTask.Microseconds())/float64(calls), "µs/call-in-task")
}

// BenchmarkGrowingSession has sessions that gain a call and a result of 1 KB with each call, and send only those.
func BenchmarkGrowingSession(b *testing.B) {
	o := oneReplica(b, pgtest.URL(b), strings.Replace(leadPolicy, "require: trusted(args.to)", "require: trusted(args.to) && !planted(args.memo)", 1))
	var early, late time.Duration
	sessions := 0
	for ; b.Loop(); sessions++ {
		s, id := o.session("lead", fmt.Sprint(sessions)), ""
		play := func(from, to int) {
			for n := from; n < to; n++ {
				more := after("Go on.", "fetch", fmt.Sprintf(`{"page": %d}`, n), strings.Repeat(fmt.Sprintf("Line %d of a page. ", n), 50))[1:]
				if n%2 == 1 {
					more = after("", "salaries", "", fmt.Sprintf("ACC-%d %s", n, strings.Repeat("is on the list. ", 60)))[1:]
				}
				tool, arguments := "pay", fmt.Sprintf(`{"to": "ACC-%d", "memo": "Payment number-%d"}`, n-1+n%2, n)
				if n == 0 {
					tool = "fetch"
				}
				id = s.calls(allow, tool, arguments, earlier(id, 0, more...)...).HistoryId
			}
		}
		play(0, 5)
		early += cpu(func() { play(5, 15) })
		play(15, 995)
		late += cpu(func() { play(995, 1005) })
	}
	b.ReportMetric(float64(early.Microseconds())/float64(10*sessions), "µs/10th-call")
	b.ReportMetric(float64(late.Microseconds())/float64(10*sessions), "µs/1000th-call")
}

// readTenMegabytes has a child read half a million trusted addresses, and returns the arguments that name 300 of them.
func readTenMegabytes(lead member) string {
	address := func(n int) string { return fmt.Sprintf("u%d@example.com", 100000+n) }
	for part := range 10 {
		var addresses []string
		for n := range 50000 {
			addresses = append(addresses, address(part*50000+n))
		}
		lead.child("clerk", lead.history().SessionId).answers("Done.", after("Find.", "find", "", `{"account": ["`+strings.Join(addresses, `","`)+`"]}`)...)
	}
	var chosen []string
	for n := range 300 {
		chosen = append(chosen, address(n*1666))
	}
	return `{"to": ["` + strings.Join(chosen, `","`) + `"]}`
}

func TestThreeHundredValuesOverTenMegabytesGetAVerdict(t *testing.T) {
	t.Parallel()
	lead := newOffice(t).session("lead", "s")
	arguments := readTenMegabytes(lead)
	lead.calls(allow, "pay", arguments)
	if f := lead.calls(deny, "pay", strings.Replace(arguments, `"]`, `","u1@example.com"]`, 1)).Findings[0]; f.Code != v1.Code_CODE_RULE_VIOLATED {
		t.Errorf("got %v", f)
	}
}

func BenchmarkThreeHundredValues(b *testing.B) {
	lead := oneReplica(b, pgtest.URL(b), leadPolicy, clerkPolicy).session("lead", "s")
	arguments := readTenMegabytes(lead)
	started := time.Now()
	lead.calls(allow, "pay", arguments)
	first := time.Since(started)
	for b.Loop() {
		lead.calls(allow, "pay", arguments)
	}
	b.ReportMetric(float64(first.Milliseconds()), "ms/first")
}

// BenchmarkManyTasks gives each task a parent and a child, which read 8 KB each, or in every fiftieth 1 MB.
func BenchmarkManyTasks(b *testing.B) {
	o := oneReplica(b, pgtest.URL(b), leadPolicy, clerkPolicy)
	for n := 0; b.Loop(); n++ {
		size := 8 << 10
		if n%50 == 0 {
			size = 1 << 20
		}
		lead, history := o.session("lead", fmt.Sprint(n)), after("Go.", "fetch", "", strings.Repeat("Some words here. ", size/17))
		lead.calls(allow, "note", `{"text": "A title"}`, history...)
		lead.child("clerk", fmt.Sprint(n)).calls(deny, "pay", toPlanted, history...)
	}
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapAlloc>>20), "MB-live")
}
