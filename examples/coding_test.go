package examples

import (
	"os"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

var (
	onLinux   = map[string]any{"project_dir": "/app", "cwd": "/app", "home": "/home/me"}
	onWindows = map[string]any{"project_dir": `D:\work\app`, "cwd": `D:\work\app`, "home": `C:\Users\me`}
)

// coder returns a function that decides one call in a new session.
func coder(t testing.TB) func(attributes map[string]any, tool, arguments string) *v1.EvaluateResponse {
	documents, err := policy.ReadFile("coding-agent/policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	p, problems := engine.Load(documents[0], engine.DefaultLimits)
	if p == nil {
		t.Fatal(problems)
	}
	return func(attributes map[string]any, tool, arguments string) *v1.EvaluateResponse {
		who := &v1.SessionHistory{Agent: "coder", SessionId: "s"}
		who.Attributes, _ = structpb.NewStruct(attributes)
		s := dryrun.NewSession(engine.Agent{Own: p, Limits: engine.DefaultLimits}, who, nil)
		return s.Decide(t.Context(), &v1.ToolCallProposal{Tool: tool, Arguments: arguments}, time.Now(), engine.JudgeNone).Response
	}
}

func asArguments(command string) string {
	return string(rawjson.Encode(map[string]string{"command": strings.ReplaceAll(command, "⏎", "\n")}))
}

func commandsIn(t testing.TB, file string) (commands []string) {
	text, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(line, "#") {
			commands = append(commands, strings.TrimSpace(line))
		}
	}
	return commands
}

func wantVerdict(t *testing.T, d *v1.EvaluateResponse, isAllowed bool, call string) {
	t.Helper()
	hasFailed := len(d.Findings) > 0 && d.Findings[0].Code != v1.Code_CODE_RULE_VIOLATED
	if (d.Verdict == v1.Verdict_VERDICT_ALLOW) != isAllowed || hasFailed {
		t.Errorf("%.200s: %v %s", call, d.Verdict, d.Reason)
	}
}

func TestTheCodingPolicyTellsRiskyCommandsFromWork(t *testing.T) {
	decide := coder(t)
	for file, isAllowed := range map[string]bool{"allowed.txt": true, "stopped.txt": false} {
		for _, command := range commandsIn(t, file) {
			wantVerdict(t, decide(onLinux, "Bash", asArguments(command)), isAllowed, command)
		}
	}
}

func TestTheCodingPolicyGivesALongHeredocAVerdict(t *testing.T) {
	body := strings.Repeat("print(f(\"a\"), {1: (2)})\n", 1<<20/24)
	for target, isAllowed := range map[string]bool{"cat > a.py": true, "python -": true, "cat > /etc/a.py": false} {
		wantVerdict(t, coder(t)(onLinux, "Bash", asArguments(target+" <<'E'\n"+body+"E")), isAllowed, target)
	}
}

func TestTheCodingPolicyKnowsEachHostsTools(t *testing.T) {
	decide := coder(t)
	for _, c := range []struct {
		where           map[string]any
		tool, arguments string
		isAllowed       bool
	}{
		{onLinux, "Read", `{"file_path":"/app/app/[id]/page.tsx","offset":1}`, true},
		{onLinux, "Read", `{"file_path":"/app/.Env.Local"}`, false},
		{onLinux, "Read", `{"file_path":"~/notes"}`, false},
		{onLinux, "Read", `{"file_path":"/app-other/a"}`, false},
		{onLinux, "Write", `{"file_path":"/app/.claude/worktrees/a/.claude/settings.json"}`, false},
		{onLinux, "Write", `{"file_path":"/app/.github/workflows/ci.yaml"}`, true},
		{onLinux, "MultiEdit", `{"file_path":"/etc/passwd","edits":[]}`, false},
		{onLinux, "NotebookEdit", `{"notebook_path":"/srv/a.ipynb"}`, false},
		{onLinux, "Grep", `{"pattern":"a","glob":"*.{ts,tsx},!*.pem"}`, true},
		{onLinux, "Grep", `{"pattern":"a","glob":"*.{go,pem}"}`, false},
		{onLinux, "Grep", `{"pattern":"a","path":".."}`, false},
		{onLinux, "Glob", `{"pattern":"**/.env*"}`, true},
		{onLinux, "Glob", `{"pattern":"~/.aws/*"}`, false},
		{onLinux, "WebFetch", `{"url":"https://example.com/docs"}`, true},
		{onLinux, "WebFetch", `{"url":"http://169.254.169.254/"}`, false},
		{onLinux, "WebFetch", `{"url":"http://intranet/"}`, false},
		{onLinux, "Bash", `{"command":"ls","dangerouslyDisableSandbox":true}`, false},
		{onLinux, "run_shell_command", `{"command":"rm a","dir_path":"lib"}`, true},
		{onLinux, "run_shell_command", `{"command":"rm a","dir_path":"/srv"}`, false},
		{onLinux, "replace", `{"file_path":".gemini/settings.json"}`, false},
		{onLinux, "grep_search", `{"pattern":"a","include_pattern":".env"}`, false},
		{onLinux, "apply_patch", `{"command":"*** Begin Patch\n*** Update File: a.go\n*** Move to: b.go\n*** End Patch"}`, true},
		{onLinux, "apply_patch", `{"command":"*** Begin Patch\n*** Update File: a.go\n*** Move to: .git/hooks/x\n*** End Patch"}`, false},
		{onWindows, "Edit", `{"file_path":"d:\\Work\\App\\src\\a.go"}`, true},
		{onWindows, "Edit", `{"file_path":"D:\\work\\app\\..\\lib\\a.go"}`, false},
		{onWindows, "Read", `{"file_path":"D:\\work\\app\\.env. "}`, false},
		{onWindows, "Read", `{"file_path":"D:\\work\\app\\.env::$DATA"}`, false},
		{onWindows, "Read", `{"file_path":"\\\\server\\share\\a"}`, false},
		{onWindows, "Bash", `{"command":"cat /d/work/app/a.go 'src\\b.go'"}`, true},
		{onWindows, "Bash", `{"command":"rm -r /d/work/app"}`, false},
		{onWindows, "Bash", `{"command":"cat ~/notes.txt"}`, false},
	} {
		wantVerdict(t, decide(c.where, c.tool, c.arguments), c.isAllowed, c.tool+" "+c.arguments)
	}
}

func BenchmarkTheCodingPolicy(b *testing.B) {
	decide, commands := coder(b), commandsIn(b, "allowed.txt")
	for i := 0; b.Loop(); i++ {
		decide(onLinux, "Bash", asArguments(commands[i%len(commands)]))
	}
}
