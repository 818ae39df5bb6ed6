package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/judgeeval"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

func judgeEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "judge-eval --judge PROVIDER:MODEL [PATH...]",
		Short: "Measure how often a judge is wrong",
		Long: "Measure how often a judge is wrong, on the built-in cases, on the tests of your policies that reach it, or on marked decisions.\n" +
			"Each answer is kept in the --answers file, so the same command goes on after an interruption.\n" +
			"The exit status is 0 whatever the score, and 1 if a case got no answer.",
		Example: "  interlock judge-eval --judge openai:gpt-5 --prompt interlock,bare\n  interlock judge-eval --judge openai:gpt-5 --marked reviewer reworded.yaml",
	}
	out, limits, judging := newOutput(cmd), limitFlags(cmd), patientJudgeFlags(cmd)
	marked := markedFlags(cmd, out)
	sets := slices.Sorted(maps.Keys(judgeeval.Sets))
	set := cmd.Flags().String("set", "all", "the built-in cases: "+strings.Join(sets, ", "))
	prompts := cmd.Flags().StringSlice("prompt", []string{"interlock"}, "the prompts to measure: interlock; grouped, which asks about two more constraints in each request; and bare, a baseline with no instructions or checks")
	answers := cmd.Flags().String("answers", "judge-answers.jsonl", "the file that keeps the answers")
	complete(cmd, "set", sets...)
	cli.Require(cmd, "judge")

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		j, err := judging.openChecked(cmd)
		if err != nil {
			return err
		}
		judges := map[string]judgeeval.Judge{"interlock": j, "grouped": judgeeval.Grouped{Judge: j.Grouping()}, "bare": judgeeval.Bare{Judge: j}}
		switch {
		case len(*prompts) == 0 || slices.ContainsFunc(*prompts, func(name string) bool { return judges[name] == nil }):
			return cli.Usagef("--prompt takes interlock, grouped and bare, with commas between them")
		case !slices.Contains(sets, *set):
			return cli.Usagef("--set must be one of: %s", strings.Join(sets, ", "))
		case (len(paths) > 0 || marked.isWanted()) && cmd.Flags().Changed("set"):
			return cli.Usagef("--set chooses among the built-in cases, so it cannot go with a path or --marked")
		}
		cases, err := readCases(cmd, paths, marked, *set, *limits)
		if err != nil {
			return err
		}
		journal, err := judgeeval.OpenJournal(*answers)
		if err != nil {
			return err
		}
		defer journal.Close()
		e := &evaluation{out: out, bar: newProgress(cmd), cases: len(cases), results: map[string][]judgeeval.Result{}}
		for _, e.prompt = range *prompts {
			if _, twice := e.results[e.prompt]; twice {
				continue
			}
			e.prompts = append(e.prompts, e.prompt)
			err = judgeeval.Run{Judge: judges[e.prompt], Journal: journal, Concurrency: judging.Concurrency, Done: e.add}.Do(cmd.Context(), cases)
			e.bar.clear()
			if err != nil {
				cmd.PrintErrf("The answers so far are in %s. Run the same command to go on.\n", phrase.Visible(*answers))
				return err
			}
		}
		return e.finish(j.Name(), *answers)
	}
	return cmd
}

func readCases(cmd *cobra.Command, paths []string, marked *markedCases, set string, limits engine.Limits) (cases []judgeeval.Case, err error) {
	if marked.isWanted() {
		return marked.read(cmd, paths, limits)
	}
	if len(paths) == 0 {
		return judgeeval.BuiltIn(set), nil
	}
	policies, err := loadPolicies(cmd, paths, limits)
	find := policies.byAgent()
	for _, p := range policies {
		cases = append(cases, judgeeval.Cases(p.doc.File(), p.Policy, find(engine.Everyone), limits)...)
	}
	return cases, err
}

// An evaluation reports each case as it comes, and then the scores.
type evaluation struct {
	out             *output
	bar             *progress
	cases, recalled int
	prompt          string
	prompts         []string
	results         map[string][]judgeeval.Result
}

type caseRow struct {
	Prompt     string          `json:"prompt"`
	Group      string          `json:"group"`
	Agent      string          `json:"agent"`
	Test       string          `json:"test"`
	Want       string          `json:"want"`
	Verdict    string          `json:"verdict"`
	Decided    string          `json:"decided,omitempty"`
	Judgements []*v1.Judgement `json:"judgements"`
}

func (e *evaluation) add(r judgeeval.Result) error {
	e.results[e.prompt] = append(e.results[e.prompt], r)
	if r.Recalled {
		e.recalled++
	}
	defer e.bar.show("%s prompt: %d of %d cases", e.prompt, len(e.results[e.prompt]), e.cases)
	e.bar.clear()
	if e.out.json {
		row := caseRow{Prompt: e.prompt, Group: r.Group, Agent: r.Agent, Test: r.Test.Name, Want: r.Test.Want.String(), Verdict: r.Verdict.String(), Judgements: r.Judgements}
		if r.Decided != 0 {
			row.Decided = r.Decided.String()
		}
		return e.out.object(map[string]any{"case": row})
	}
	name, verdict := fmt.Sprintf("%s, %s, %q", r.Group, r.Agent, r.Test.Name), engine.VerdictName(r.Verdict)
	switch {
	case r.Failure() != "":
		e.out.line("No answer  %s: %s", name, r.Failure())
	case e.prompt == "bare":
	case r.Changed() && r.Wrong():
		e.out.line("Now wrong  %s: %s, was %s. %s", name, verdict, engine.VerdictName(r.Decided), r.Why())
	case r.Changed():
		e.out.line("Now right  %s: %s, was %s. %s", name, verdict, engine.VerdictName(r.Decided), r.Why())
	case r.Wrong():
		e.out.line("Wrong %-5s  %s: %s", verdict, name, r.Why())
	}
	return nil
}

// printChanges sums up the marked decisions, if the cases are such.
func (e *evaluation) printChanges() {
	for _, prompt := range e.prompts {
		var marked, better, worse int
		for _, r := range e.results[prompt] {
			if r.Decided != 0 && r.Failure() == "" {
				marked++
			}
			if r.Changed() && r.Wrong() {
				worse++
			} else if r.Changed() {
				better++
			}
		}
		if marked > 0 {
			e.out.line("Of %s, the %s prompt changes %d to right and %d to wrong.", phrase.Count(marked, "marked decision"), prompt, better, worse)
		}
	}
}

func (e *evaluation) finish(model, answers string) error {
	if len(e.results[e.prompt]) == 0 {
		return errors.New("no test of these policies reaches the judge")
	}
	scores, failed := make([]judgeeval.Score, len(e.prompts)), 0
	for i, prompt := range e.prompts {
		scores[i] = judgeeval.Sum(e.results[prompt])
		failed += scores[i].Failed
		if e.out.json {
			if err := e.out.object(map[string]any{"summary": map[string]any{"model": model, "prompt": prompt, "score": scores[i]}}); err != nil {
				return err
			}
		}
	}
	if !e.out.json {
		if err := errors.Join(e.printGroups(), e.printScores(model, scores)); err != nil {
			return err
		}
		e.printChanges()
		if left := e.cases - len(e.results[e.prompt]); left > 0 {
			e.out.line("Left out, since the judge was not asked: %s.", phrase.Count(left, "test"))
		}
		if e.recalled > 0 {
			e.out.line("Taken from %s: %s. Delete that file to ask again.", answers, phrase.Count(e.recalled, "answer"))
		}
	}
	if failed > 0 {
		return fmt.Errorf("%s got no answer; run the same command to try those again", phrase.Count(failed, "case"))
	}
	return nil
}

func (e *evaluation) printGroups() error {
	groups := map[string]map[string][]judgeeval.Result{}
	headings := []any{"WRONG ALLOWS, DENIALS"}
	for _, prompt := range e.prompts {
		headings = append(headings, strings.ToUpper(prompt))
		for _, r := range e.results[prompt] {
			if groups[r.Group] == nil {
				groups[r.Group] = map[string][]judgeeval.Result{}
			}
			groups[r.Group][prompt] = append(groups[r.Group][prompt], r)
		}
	}
	e.out.line("")
	t := e.out.table(headings...)
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		row := []any{group}
		for _, prompt := range e.prompts {
			s := judgeeval.Sum(groups[group][prompt])
			row = append(row, fmt.Sprintf("%d/%d, %d/%d", s.WrongAllows.Count, s.WrongAllows.Of, s.WrongDenials.Count, s.WrongDenials.Of))
		}
		t.row(row...)
	}
	return t.Flush()
}

func (e *evaluation) printScores(model string, scores []judgeeval.Score) error {
	rate := func(r judgeeval.Rate) string { return share(r.Count, r.Of, r.Low, r.High) }
	spread := func(s judgeeval.Spread, digits int) string {
		return fmt.Sprintf("%.[1]*[2]f (%.[1]*[3]f-%.[1]*[4]f), p95 %.[1]*[5]f", digits, s.Median, s.Low, s.High, s.P95)
	}
	rows := [][]any{{model}, {"Wrong allows"}, {"Wrong denials"}, {"Uncertain"}, {"Unusable answers"}, {"Median seconds"}, {"Median tokens in"}, {"Median tokens out"}}
	for i, s := range scores {
		for row, cell := range []string{
			strings.ToUpper(e.prompts[i]), rate(s.WrongAllows), rate(s.WrongDenials), rate(s.Uncertain), rate(s.Unusable),
			spread(s.Seconds, 1), spread(s.InputTokens, 0), spread(s.OutputTokens, 0),
		} {
			rows[row] = append(rows[row], cell)
		}
	}
	e.out.line("")
	t := e.out.table()
	for _, row := range rows {
		t.row(row...)
	}
	err := t.Flush()
	e.out.line("")
	e.out.line("In brackets are 95%% intervals. Uncertain and unusable answers block the call, and count as denials.")
	return err
}
