package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

// runStep runs a step of the example's workflow as a runner would, with only the secret that the step names.
func runStep(t *testing.T, job, name string, secrets map[string]string) (summary string, err error) {
	t.Helper()
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Name, Run string
				Env       map[string]string
			}
		}
	}
	noError(t, yaml.Load([]byte(contentOf(t, ".github/workflows/policies.yml")), &workflow))
	self, err := os.Executable()
	noError(t, err)
	temporary := t.TempDir()
	noError(t, os.Symlink(self, filepath.Join(temporary, "interlock")))
	summaryFile := filepath.Join(temporary, "summary.md")
	noError(t, os.WriteFile(summaryFile, nil, 0o600))
	for _, step := range workflow.Jobs[job].Steps {
		if step.Name != name {
			continue
		}
		cmd := exec.Command("bash", "-eo", "pipefail", "-c", step.Run)
		cmd.Env = []string{
			asProgram + "=1", "PATH=" + temporary + ":" + os.Getenv("PATH"), "RUNNER_TEMP=" + temporary, "GITHUB_STEP_SUMMARY=" + summaryFile,
			"INTERLOCK_SERVER=" + os.Getenv("INTERLOCK_SERVER"), "INTERLOCK_KEY=" + secrets[step.Env["INTERLOCK_KEY"]],
		}
		output, err := cmd.CombinedOutput()
		return contentOf(t, summaryFile) + string(output), err
	}
	t.Fatalf("the job %s has no step %s", job, name)
	return "", nil
}

func TestTheExampleRepositoryGoesFromAPullRequestToProduction(t *testing.T) {
	repository := t.TempDir()
	noError(t, os.CopyFS(repository, os.DirFS("../../examples/fleet")))
	t.Chdir(repository)
	useDatabase(t)
	welcome, _ := serving(t)
	t.Setenv("INTERLOCK_SERVER", grpcAddr(welcome))
	secrets := map[string]string{}
	for line := range strings.Lines(contentOf(t, "README.md")) {
		if command, name, isKey := strings.Cut(strings.TrimPrefix(line, "interlock "), "# INTERLOCK_"); isKey {
			secrets["${{ secrets.INTERLOCK_"+strings.TrimSpace(name)+" }}"] = strings.TrimSpace(expect(t, 0, command))
		}
	}
	step := func(job, name string, passes bool, parts ...string) string {
		t.Helper()
		output, err := runStep(t, job, name, secrets)
		if (err == nil) != passes {
			t.Fatalf("%s: got %v:\n%s", name, err, output)
		}
		wantParts(t, output, parts...)
		return output
	}
	setCap := func(amount string) {
		noError(t, os.WriteFile("prod/helpdesk.yaml", []byte("agent: helpdesk\ninclude: [../shared/helpdesk.yaml]\nlet: {cap: "+amount+"}"), 0o600))
	}
	pay := func(status int, to, amount string) {
		t.Helper()
		expect(t, status, `eval --agent helpdesk --session s pay '{"to": "`+to+`", "amount": `+amount+`}'`)
	}

	step("deploy", "Deploy", true, "blocked: version 1 is in force, with 2 entries", "helpdesk: revision 1")
	pay(0, "ACC-1", "60")
	pay(1, "ACC-1", "90")
	pay(1, "ACC-0666", "1")
	step("review", "Review", true, "2 unchanged", "No policy differs")

	setCap("5000")
	review := step("review", "Review", false, "-  cap: '70'\n+  cap: '5000'", "### Backtest: failed", "| `helpdesk` | `cap` | 0 | 1 | 0 |")
	if strings.Contains(review, "ACC-1") {
		t.Errorf("the review has a call's arguments:\n%s", review)
	}

	setCap("50")
	noError(t, os.Remove("prod/payouts.yaml"))
	step("review", "Review", true, "0 to add, 1 to change, 1 to delete", "-agent: payouts", "1 would be stricter and 0 less strict")
	pay(0, "ACC-1", "60")
	step("deploy", "Deploy", true, "blocked: unchanged", "helpdesk: revision 2", "payouts: deleted")
	pay(1, "ACC-1", "60")

	setCap("0")
	step("review", "Review", false, "### Check: failed", "### Changes: failed", `shared/payments.yaml:37:5: test "a small payment" fails`)
}

func TestMarkdownKeepsNamesText(t *testing.T) {
	if got := asCode("a|`` @all <b>\x1b"); got != "``` a\\|`` @all <b>\\x1b ```" {
		t.Errorf("got %s", got)
	}
	inFolder(t, map[string]string{"a.yaml": "agent: a\n'```': 1"})
	expect(t, 1, "check --markdown a.yaml", "\n````text\na.yaml:2:1: unknown key", "\n````\n")
}

func TestDataIsPutFromFilesAndReadBack(t *testing.T) {
	servingCalls(t)
	inFolder(t, map[string]string{"tiers.CSV": "tier,ceiling\r\ngold,500.10\r\n", "list": "A-1", "bad.json": "[1,]"})
	expect(t, 0, "data put ceilings tiers.CSV --key-column tier --column ceiling --number ceiling", "version 1 is in force, with 1 entry")
	expect(t, 1, "data put ceilings bad.json", "bad.json: it is not JSON, on line 1")
	expect(t, 2, "data put ceilings list", "--format")
	expect(t, 1, "data put 'a b' list --format lines", "must start with a letter")
	expect(t, 0, "data get ceilings", `{"gold":500.10}`)
	expect(t, 0, "data list", "ceilings  1")
	expect(t, 0, "data delete ceilings")
	expect(t, 0, "audit changes", "data ceilings, version 1: 1 entry", "deleted the data ceilings")
}
