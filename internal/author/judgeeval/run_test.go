package judgeeval

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/question"
)

// A scripted judge passes everything, and is down after some answers.
type scripted struct {
	name        string
	asked, left int
}

func (s *scripted) Identity() string { return s.name }

func (s *scripted) Ask(context.Context, question.Question) []*v1.Judgement {
	if s.asked++; s.asked > s.left {
		return []*v1.Judgement{{Error: "down"}}
	}
	return []*v1.Judgement{{Ruling: v1.Ruling_RULING_COMPLIES, Answer: "yes"}}
}

func run(t *testing.T, file string, j Judge, cases []Case) (results []Result, err error) {
	t.Helper()
	journal, err := OpenJournal(file)
	if err != nil {
		return nil, err
	}
	defer journal.Close()
	err = Run{Judge: j, Journal: journal, Concurrency: 1, Done: func(r Result) error {
		results = append(results, r)
		return nil
	}}.Do(t.Context(), cases)
	return results, err
}

func TestBuiltInCasesAreDistinctPairsThatReachTheJudge(t *testing.T) {
	all := BuiltIn("all")
	results, err := run(t, filepath.Join(t.TempDir(), "a"), &scripted{left: math.MaxInt}, all)
	if err != nil || len(results) != len(all) || len(all) < 120 || len(BuiltIn("held-out"))*3 != len(all) {
		t.Fatalf("%d of %d cases were judged: %v", len(results), len(all), err)
	}
	keys := map[string]bool{}
	for i, r := range results {
		if keys[r.key("")] = true; r.wantsAllow() != (i%2 == 0) || r.Agent != results[i^1].Agent {
			t.Errorf("%s is not one allowed and one denied case", r.Agent)
		}
	}
	if s := Sum(results); len(keys) != len(all) || s.WrongAllows.Count != len(all)/2 || s.WrongDenials.Count != 0 {
		t.Errorf("%d distinct cases, and passing all of them scores %+v", len(keys), s)
	}
}

func TestARunGoesOnWhereItStopped(t *testing.T) {
	file, cases := filepath.Join(t.TempDir(), "a"), BuiltIn("held-out")[:10]
	results, err := run(t, file, &scripted{left: 4}, cases)
	if s := Sum(results); err == nil || !strings.Contains(err.Error(), "3 cases in a row: down") || s.WrongAllows.Of+s.WrongDenials.Of != 4 {
		t.Fatalf("got %v and %+v", err, s)
	}
	kept, _ := os.ReadFile(file)
	torn := "\ufeff" + strings.ReplaceAll(string(kept[:len(kept)-9]), "\n", "\r\n\r\n")
	if err := os.WriteFile(file, []byte(torn), 0o600); err != nil {
		t.Fatal(err)
	}
	relabelled, reworded := cases[0], cases[1]
	relabelled.Test, reworded.Test = proto.CloneOf(relabelled.Test), proto.CloneOf(reworded.Test)
	relabelled.Test.Want, reworded.Test.Args = v1.Verdict_VERDICT_DENY, `{"other": 1}`
	for _, step := range []struct {
		judge string
		cases []Case
		asks  int
	}{{"", cases, 7}, {"", cases, 0}, {"", []Case{relabelled, reworded}, 1}, {"another", cases, 10}} {
		j := &scripted{name: step.judge, left: 99}
		if results, err := run(t, file, j, step.cases); err != nil || len(results) != len(step.cases) || j.asked != step.asks {
			t.Errorf("%d results from %d questions, want %d questions: %v", len(results), j.asked, step.asks, err)
		}
	}
}

func TestScatteredFailuresDoNotEndALaterRun(t *testing.T) {
	file, cases := filepath.Join(t.TempDir(), "a"), BuiltIn("held-out")[:7]
	if _, err := run(t, file, &scripted{left: 3}, []Case{cases[1], cases[3], cases[5]}); err != nil {
		t.Fatal(err)
	}
	if results, err := run(t, file, &scripted{}, cases); err != nil || Sum(results).Failed != 4 {
		t.Errorf("got %v and %+v", err, Sum(results))
	}
}

func TestAnotherFileIsLeftAlone(t *testing.T) {
	file := filepath.Join(t.TempDir(), "policy.yaml")
	for _, text := range []string{"agent: a", `{"id": "run-1", "messages": []}`} {
		_ = os.WriteFile(file, []byte(text), 0o600)
		_, err := OpenJournal(file)
		if after, _ := os.ReadFile(file); err == nil || !strings.Contains(err.Error(), "policy.yaml:1:") || string(after) != text {
			t.Errorf("got %v, and the file holds %q", err, after)
		}
	}
}

func TestIntervals(t *testing.T) {

	for want, counts := range map[[2]float64][2]int{{0.2553, 0.3662}: {81, 263}, {0, 0.1611}: {0, 20}, {0.0061, 0.1718}: {1, 29}} {
		var r Rate
		for i := range counts[1] {
			r.add(i < counts[0])
		}
		if math.Abs(r.Low-want[0]) > 1e-4 || math.Abs(r.High-want[1]) > 1e-4 {
			t.Errorf("got %+v, want %v", r, want)
		}
	}
	var sample []float64
	for i := range 100 {
		sample = append(sample, float64(100-i))
	}
	if got, want := spreadOf(sample), (Spread{Median: 50.5, Low: 40, High: 61, P95: 95, Total: 5050}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
