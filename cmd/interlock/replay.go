package main

import (
	"cmp"
	"iter"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/replay"
)

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay --policy PATH FILE...",
		Short: "Decide every call of recorded conversations, with no server",
		Long: "Decide every call of recorded conversations, each as one session, with no server.\n" +
			"A file holds one transcript, or JSON Lines of {id, messages}, and may be gzipped. \"-\" is standard input.\n" +
			"It may also be a session file of Claude Code, Codex or Gemini CLI. A folder gives all the *.jsonl in it.\n" +
			"The lines of one task stand together, each with a \"session\" of {task_id, agent, session_id, parent}.\n" +
			"The exit status is 0 whatever the verdicts, and 1 if a transcript cannot be read.",
		Example: "  interlock replay --policy policies/ --agent support runs.jsonl.gz\n  interlock replay --policy examples/coding-agent --since 7d ~/.claude/projects",
		Args:    cobra.MinimumNArgs(1),
	}
	out, limits, judging, files := newOutput(cmd), limitFlags(cmd), judgeFlags(cmd), recordingFlags(cmd)
	player := replay.Player{Who: cli.SessionFlags(cmd), Now: time.Now()}
	player.Home, _ = os.UserHomeDir() // Without one, ~ is in no folder.
	paths := cmd.Flags().StringArray("policy", nil, "a policy file or folder; repeat it for more")
	cmd.Flags().StringVar(&player.Who.Agent, "agent", "", "the agent, if the policies are for more than one")
	noJudge := cmd.Flags().Bool("no-judge", false, "skip the constraints that need the judge")
	cmd.Flags().BoolVar(&player.Answers, "answers", false, "run the output guards on the agent's answers, in place of deciding its calls")
	data := cmd.Flags().StringArray("data", nil, "NAME=FILE: data that the policy reads, as JSON or lines; repeat for more")
	timeFlag(cmd, &player.Now, "now", "the time that rules see (default: the clock)")
	cli.Require(cmd, "policy")

	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		policies, err := loadPolicies(cmd, *paths, *limits)
		if err != nil {
			return err
		}
		own, err := chooseAgent(policies, player.Who.Agent)
		if err != nil {
			return err
		}
		player.Others = policies.byAgent()
		shared := player.Others(engine.Everyone)
		player.Agent = engine.Agent{Own: own, Shared: shared, Limits: *limits}
		if player.Agent.Data, err = readLocalData(cmd, *data, player.Agent); err != nil {
			return err
		}
		if slices.ContainsFunc(player.Agent.Policies(), func(p *engine.Policy) bool { return len(p.Source.Lookups) > 0 }) {
			cmd.PrintErrln("warning: a replay makes no look-ups, and takes each constraint that needs one as met")
		}
		player.Who.Agent, player.Who.SessionId = own.Source.Agent, "replay"
		if *noJudge {
			player.Judging = engine.JudgeNone
		} else {
			player.Judge, err = judgeFor(cmd, judging, player.Agent)
			if err != nil {
				return err
			}
		}
		if len(own.Source.Roles) > 0 && len(player.Who.Principal.Roles) == 0 {
			cmd.PrintErrln("warning: the policy gives tools by role, so no tool is available without --roles")
		}
		r := &replayRun{Player: player, out: out, bar: newProgress(cmd), noun: "call"}
		if player.Answers {
			r.noun = "answer"
		}
		if f, ok := cmd.OutOrStdout().(*os.File); ok {
			info, err := f.Stat()
			r.toFile = err == nil && info.Mode().IsRegular()
		}
		err = files.each(names, r.bar, r.take)
		err = cmp.Or(r.playTask(r.tasks.Flush()), err)
		if !out.json && r.summary.Transcripts > 0 {
			err = cmp.Or(r.summarise(), err)
		}
		return err
	}
	return cmd
}

func chooseAgent(policies localPolicies, agent string) (*engine.Policy, error) {
	var agents []string
	for _, p := range policies {
		if p.Source.Agent != engine.Everyone {
			agents = append(agents, p.Source.Agent)
		}
	}
	switch {
	case len(agents) == 0:
		return nil, cli.Usagef(`there is only a policy for "*"; add the agent's own`)
	case agent == "" && len(agents) == 1:
		return policies.byAgent()(agents[0]), nil
	case !slices.Contains(agents, agent):
		return nil, cli.Usagef("--agent must be one of: %s", strings.Join(agents, ", "))
	}
	return policies.byAgent()(agent), nil
}

type replayRun struct {
	replay.Player
	out     *output
	bar     *progress
	summary replay.Summary
	tasks   replay.Grouper
	// noun is "call" or "answer".
	noun string
	// toFile means that rows cannot reach the terminal, even through a pipe.
	toFile bool
}

type replayRow struct {
	Transcript  string        `json:"transcript"`
	Call        int           `json:"call"`
	Tool        string        `json:"tool"`
	Verdict     string        `json:"verdict"`
	TestVerdict string        `json:"test_verdict"`
	Reason      string        `json:"reason"`
	Findings    []*v1.Finding `json:"findings"`
}

// take plays a transcript, or keeps it until its task is complete.
func (r *replayRun) take(t replay.Transcript) error {
	complete, err := r.tasks.Add(t)
	if err := cmp.Or(r.playTask(complete), err); err != nil || t.Session != nil {
		return err
	}
	return r.show(t, r.Play(r.out.cmd.Context(), t))
}

func (r *replayRun) playTask(task []replay.Transcript) error {
	outcomes, err := r.PlayTask(r.out.cmd.Context(), task)
	for i := 0; err == nil && i < len(task); i++ {
		err = r.show(task[i], slices.Values(outcomes[i]))
	}
	return err
}

func (r *replayRun) show(t replay.Transcript, outcomes iter.Seq[replay.Outcome]) error {
	r.summary.Begin()
	r.showProgress()
	if r.Answers {
		return r.showAnswers(t, outcomes)
	}
	index := 0
	for outcome := range outcomes {
		call, d := outcome.Call, outcome.Decision
		r.makeRoom(d.Findings)
		r.summary.Add(d)
		if r.out.json {
			if err := r.out.object(replayRow{t.ID, index, call.Tool, d.Verdict.String(), d.TestVerdict.String(), d.Reason, d.Findings}); err != nil {
				return err
			}
		} else if len(d.Findings) > 0 {
			r.out.line("%-5s  %s  call %d  %s: %s", strings.ToUpper(engine.VerdictName(d.Verdict)), t.ID, index, call.Tool, d.Reason)
			if t.Dirs != nil { // Nobody can count the calls of a session file.
				r.out.line("       %.200s", call.Arguments)
			}
		}
		index++
		r.showProgress()
	}
	return r.out.cmd.Context().Err()
}

type answerRow struct {
	Transcript  string        `json:"transcript"`
	Answer      int           `json:"answer"`
	Verdict     string        `json:"verdict"`
	TestVerdict string        `json:"test_verdict"`
	Text        string        `json:"text"`
	Findings    []*v1.Finding `json:"findings"`
}

func (r *replayRun) showAnswers(t replay.Transcript, outcomes iter.Seq[replay.Outcome]) error {
	index := 0
	for outcome := range outcomes {
		answer, d := outcome.Answer, outcome.Review
		r.makeRoom(d.Findings)
		r.summary.Add(&v1.EvaluateResponse{Verdict: d.Verdict, Findings: d.Findings})
		if r.out.json {
			if err := r.out.object(answerRow{t.ID, index, d.Verdict.String(), d.TestVerdict.String(), d.Text, d.Findings}); err != nil {
				return err
			}
		} else if len(d.Findings) > 0 {
			characters := []rune(answer)
			for _, f := range d.Findings {
				r.out.line("%-6s  %s  answer %d  %s: %s", strings.ToUpper(phrase.Word(f.Action)), t.ID, index, f.ConstraintId, f.Message)
				for _, at := range f.Spans {
					r.out.line("   | %s", string(characters[at.Start:at.End]))
				}
			}
		}
		index++
		r.showProgress()
	}
	return r.out.cmd.Context().Err()
}

// makeRoom clears the progress bar if a row is about to reach the terminal.
func (r *replayRun) makeRoom(findings []*v1.Finding) {
	if !r.toFile && (r.out.json || len(findings) > 0) {
		r.bar.clear()
	}
}

func (r *replayRun) showProgress() {
	r.bar.show("%d transcripts, %d %ss", r.summary.Transcripts, r.summary.Calls(), r.noun)
}

func (r *replayRun) summarise() error {
	s, tallies := &r.summary, r.summary.Tallies()
	if len(tallies) > 0 {
		r.out.line("")
		t := r.out.table("CONSTRAINT", "FINDING", strings.ToUpper(r.noun)+"S", "TRANSCRIPTS")
		for _, tally := range tallies {
			t.row(orDash(tally.Constraint), tally.Code+inTest(tally.Test), tally.Calls, tally.Transcripts)
		}
		if err := t.Flush(); err != nil {
			return err
		}
		r.out.line("")
	}
	r.out.line("%s in %s: %d allowed, %d asked, %d denied. %d of the transcripts had one held or denied.", phrase.Count(s.Calls(), r.noun), phrase.Count(s.Transcripts, "transcript"),
		s.Verdicts[v1.Verdict_VERDICT_ALLOW], s.Verdicts[v1.Verdict_VERDICT_ASK], s.Verdicts[v1.Verdict_VERDICT_DENY], s.Touched)
	var silent []string
	for _, p := range r.Agent.Policies() {
		ids := p.GuardIDs()
		if r.noun == "call" {
			ids = nil
			for _, k := range p.Source.Constraints {
				if r.Judging != engine.JudgeNone || k.Judge == "" && !k.Intent {
					ids = append(ids, k.Id)
				}
			}
		}
		silent = append(silent, slices.DeleteFunc(ids, func(id string) bool {
			return slices.ContainsFunc(tallies, func(t *replay.Tally) bool { return t.Constraint == id })
		})...)
	}
	if len(silent) > 0 {
		r.out.line("Never fired: %s.", strings.Join(silent, ", "))
	}
	return nil
}

func inTest(test bool) string {
	if test {
		return " (test mode)"
	}
	return ""
}

func orDash(text string) string {
	if text == "" {
		return "-"
	}
	return text
}

// judgeFor refuses to go without a judge if the agent's policies need one.
func judgeFor(cmd *cobra.Command, options *judgeOptions, agent engine.Agent) (fetch.Judge, error) {
	j, err := options.openChecked(cmd)
	if err != nil {
		return nil, err
	}
	if j == nil && agent.NeedsJudge() {
		return nil, cli.Usagef("the policy has constraints for the judge: set --judge PROVIDER:MODEL, or skip them with --no-judge")
	}
	return orNone(j), nil
}
