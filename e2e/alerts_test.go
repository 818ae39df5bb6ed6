package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

var realTime = flag.Bool("real-time", false, "run the alerts as they are shipped, which takes eight minutes")

func needPrometheus(t *testing.T) {
	if _, err := exec.LookPath("promtool"); err != nil && os.Getenv("CI") == "" {
		t.Skip("it needs prometheus and promtool")
	}
}

func TestTheAlertsPassTheirOwnTests(t *testing.T) {
	t.Parallel()
	needPrometheus(t)
	for _, line := range []string{"check config prometheus.yaml", "test rules agents_test.yaml health_test.yaml"} {
		cmd := exec.CommandContext(t.Context(), "promtool", strings.Fields(line)...)
		cmd.Dir = "../deploy/prometheus"
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", line, err, output)
		}
	}
}

// prometheus runs the shipped configuration against a replica, with its waits cut short unless
// -real-time is set. It returns a function that gives the labels of each series of a query.
func prometheus(t *testing.T, r *replica) func(query string) ([]map[string]string, error) {
	changes := []string{"127.0.0.1:7471", r.httpAddr, ": 15s", ": 500ms", "for: 2m", "for: 0s", "> 300", "> 1"}
	if *realTime {
		changes = changes[:2]
	}
	dir, free := t.TempDir(), servertest.Listen(t)
	for _, name := range []string{"prometheus.yaml", "agents.yaml", "health.yaml"} {
		text := strings.NewReplacer(changes...).Replace(string(must(os.ReadFile("../deploy/prometheus/" + name))))
		check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	check(free.Close())
	cmd := exec.CommandContext(t.Context(), "prometheus", "--config.file=prometheus.yaml", "--storage.tsdb.path=data", "--log.level=error", "--web.listen-address="+free.Addr().String())
	cmd.Dir, cmd.Stderr = dir, t.Output()
	check(cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	t.Log("Prometheus is at", free.Addr())
	return func(query string) (series []map[string]string, _ error) {
		reply, err := http.PostForm("http://"+free.Addr().String()+"/api/v1/query", url.Values{"query": {query}})
		if err != nil {
			return nil, err
		}
		defer reply.Body.Close()
		var answer struct {
			Data struct {
				Result []struct{ Metric map[string]string }
			}
		}
		if text := must(io.ReadAll(reply.Body)); reply.StatusCode != http.StatusOK || json.Unmarshal(text, &answer) != nil {
			return nil, fmt.Errorf("%s: %s", query, text)
		}
		for _, one := range answer.Data.Result {
			series = append(series, one.Metric)
		}
		return series, nil
	}
}

const fleetPolicy = `
agent: shop
tools: [{name: look}, {name: pay}, {name: rare}, {name: judged}]
budgets: [{route: looping, tool_calls: 1}, {route: once, tool_calls: 1}, {route: slow}, {route: healthy}]
constraints: [{id: kind, tools: [judged], judge: Be kind., mode: test}, {id: never, tools: [judged], require: "false", mode: test}]
`

// act makes a session's calls, and reports each that is allowed with this outcome.
func (r *replica) act(session, route, principal string, o v1.Outcome, tools ...string) {
	for _, tool := range tools {
		request := call(session, tool, "")
		request.History.Route, request.History.Principal = route, &v1.Principal{Id: principal}
		if reply := must(r.Evaluate(r.ctx, request)); reply.Verdict == allow {
			report := outcome(session, reply.AuditId, o)
			report.GetCall().Latency = oneSecond
			must(r.Report(r.ctx, report))
		}
	}
}

func TestARealPrometheusFiresEachAlertUnderTrouble(t *testing.T) {
	t.Parallel()
	needPrometheus(t)
	r := serve(t, fleetPolicy)
	query := prometheus(t, r)
	scraped := func() bool { series, _ := query("interlock_database_up == 1"); return series != nil }
	eventually(t, "a scrape", scraped)

	const ok, failed = v1.Outcome_OUTCOME_OK, v1.Outcome_OUTCOME_ERROR
	r.act("one failure", "healthy", "u-1", failed, "rare", "judged")
	r.act("one hit", "once", "u-1", ok, "look", "look")
	must(r.Report(r.ctx, usage("one hit", 1e9)))

	slow, pause, want := 1100*time.Millisecond, 250*time.Millisecond, []string{
		"InterlockBudgetHitSpike looping", "InterlockPrincipalKeepsHittingBudgets ", "InterlockSessionsSlow slow", "InterlockToolFailureSpike pay",
	}
	if *realTime {
		slow, pause = 301*time.Second, 5*time.Second
	}
	var firing []string
	var began []time.Time
	for round, ended := 0, 0; !slices.Equal(firing, want); round++ {
		if time.Sleep(pause); round == 240 {
			t.Fatalf("got %q, want %q", firing, want)
		}
		r.act(fmt.Sprint("failing ", round), "healthy", "u-2", failed, "pay")
		r.act(fmt.Sprint("looping ", round), "looping", "u-3", ok, "look", "look")
		for range 3 {
			r.act(fmt.Sprint("slow ", len(began)), "slow", "u-4", ok, "look")
			began = append(began, time.Now())
		}
		for ; ended < len(began) && time.Since(began[ended]) > slow; ended++ {
			must(r.Report(r.ctx, ending(fmt.Sprint("slow ", ended), v1.EndState_END_STATE_COMPLETED)))
		}
		firing = nil
		for _, alert := range must(query(`ALERTS{alertstate="firing", agent="shop"}`)) {
			firing = append(firing, alert["alertname"]+" "+alert["tool"]+alert["route"])
		}
		slices.Sort(firing)
	}
	checkQueries(t, query)
}

// checkQueries makes sure that the dashboard and the alerts ask only for what the server gives.
func checkQueries(t *testing.T, query func(string) ([]map[string]string, error)) {
	text := must(os.ReadFile("../deploy/grafana/interlock.json"))
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	check(json.Unmarshal(text, &dashboard))
	variables := strings.NewReplacer("$agent", ".*", "$__rate_interval", "5m", "$__range", "1h")
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			if _, err := query(variables.Replace(target.Expr)); err != nil {
				t.Error(err)
			}
		}
	}
	text = slices.Concat(text, must(os.ReadFile("../deploy/prometheus/agents.yaml")), must(os.ReadFile("../deploy/prometheus/health.yaml")))
	for _, name := range regexp.MustCompile(`interlock_\w+`).FindAllString(string(text), -1) {
		if must(query(name)) == nil {
			t.Errorf("the server has no metric %s", name)
		}
	}
}
