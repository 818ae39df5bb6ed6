package hosts

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/interlock-pdp/interlock/internal/testenv/nettest"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/internal/testenv/vendortest"
)

var (
	hostsPath  = flag.String("hosts", "", "the folder in which make has installed frameworks and coding agents")
	claudePath = flag.String("claude", "", "the Claude Code program")
	record     = flag.Bool("record", false, "write testdata/recordings anew")
)

func TestMain(m *testing.M) {
	flag.Parse()
	if err := nettest.OnlyLoopback(); *hostsPath != "" && err != nil {
		fmt.Fprintln(os.Stderr, "use make test-hosts:", err)
		os.Exit(1)
	}
	pgtest.Main(m)
}

// A host is a program that takes a base URL from its environment or its settings, and a prompt as its last argument.
type host struct {
	name    string
	command []string
	// tool makes a file, with arguments as in format.
	tool, format string
	// settings has files of its home. They may name $URL.
	settings map[string]string
	// triesAgain counts its requests after a final error: Claude Code drops some features, and CrewAI starts its task anew.
	triesAgain int
	// isHeavy keeps it out of `make test`.
	isHeavy bool
}

func (h host) touch(names ...string) (turn vendortest.Turn) {
	for _, name := range names {
		turn.Calls = append(turn.Calls, vendortest.Call{Tool: h.tool, Arguments: fmt.Sprintf(h.format, name)})
	}
	turn.Thought, turn.Text = "Which next?", "One moment."
	return turn
}

func allHosts() (hosts []host) {
	python, installed := must(filepath.Abs("../../clients/python")), must(filepath.Abs(*hostsPath))
	script := func(interpreter, file string, arguments ...string) host {
		command := append([]string{interpreter, python + "/tests/proxy_peers/" + file}, arguments...)
		return host{name: arguments[0] + "-" + arguments[1], command: command, tool: "touch", format: `{"name":%q}`, isHeavy: file != "sdks.py"}
	}
	for _, api := range []string{"chat", "responses", "anthropic", "gemini"} {
		hosts = append(hosts, script(python+"/.venv/bin/python", "sdks.py", api, "whole"), script(python+"/.venv/bin/python", "sdks.py", api, "stream"))
	}
	for _, c := range [][3]string{
		{"pydantic-ai", "openai-chat:gpt-5", "chat"}, {"pydantic-ai", "openai-responses:gpt-5", "responses"},
		{"pydantic-ai", "google:gemini-3-pro-preview", "gemini"},
		{"crewai", "openai/gpt-4o", "chat"}, {"crewai", "anthropic/claude-sonnet-4-5", "anthropic"},
	} {
		h := script(installed+"/python/bin/python", "frameworks.py", c[0], c[1])
		if h.name = c[0] + "-" + c[2]; c[0] == "crewai" {
			h.triesAgain = 1
		}
		hosts = append(hosts, h)
	}
	return append(hosts, host{
		name: "claude-code", isHeavy: true, triesAgain: 4, tool: "Bash", format: `{"command":"touch %s"}`,
		command: []string{must(filepath.Abs(*claudePath)), "--allowedTools", "Bash", "--permission-mode", "default", "-p"},
	}, host{
		name: "codex", isHeavy: true, tool: "exec_command", format: `{"cmd":"touch %s"}`,
		command:  []string{installed + "/node_modules/.bin/codex", "exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox"},
		settings: map[string]string{".codex/config.toml": `openai_base_url = "$URL/v1"`},
	}, host{
		name: "gemini-cli", isHeavy: true, tool: "run_shell_command", format: `{"command":"touch %s"}`,
		command:  []string{installed + "/node_modules/.bin/gemini", "--yolo", "-m", "gemini-3-pro-preview", "-p"},
		settings: map[string]string{".gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false}}`},
	})
}

// environment is all that a host gets.
func environment(home, url string) []string {
	return []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"),
		"OPENAI_BASE_URL=" + url + "/v1", "ANTHROPIC_BASE_URL=" + url, "GOOGLE_GEMINI_BASE_URL=" + url,
		"OPENAI_API_KEY=dummy", "CODEX_API_KEY=dummy", "ANTHROPIC_API_KEY=dummy", "GEMINI_API_KEY=dummy",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "GEMINI_CLI_TRUST_WORKSPACE=true", "CREWAI_DISABLE_TELEMETRY=true", "CREWAI_TRACING_ENABLED=false",
	}
}
