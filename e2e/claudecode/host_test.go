//go:build linux

package claudecode

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

const dummyKey = "sk-ant-dummy-00000000000000000000"

// A host is Claude Code in a home and a project of its own.
type host struct {
	t     *testing.T
	root  string
	model *model
	shop  *shopServer
	watch *watcher
	// settings are the example's, and env is all of Claude Code's environment.
	settings object
	env      []string
	url      string
}

func newHost(t *testing.T) *host {
	t.Helper()
	if *claudePath == "" {
		t.Skip("it needs Claude Code: use make test-claude-code")
	}
	t.Parallel()
	root, err := os.MkdirTemp("", "host")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	h := &host{t: t, root: root, model: &model{}, shop: &shopServer{replies: map[string]*mcp.CallToolResult{}}}
	h.watch = newWatcher(t, root, startServer(t))

	routes := http.NewServeMux()
	routes.Handle("POST /v1/messages", h.model)
	routes.Handle("/mcp", h.shop.handler())
	routes.Handle("POST /hook/{moment}", h.watch)
	web := httptest.NewServer(routes)
	t.Cleanup(func() { web.CloseClientConnections(); _ = web.Config.Close() })
	h.url = web.URL

	example, err := os.ReadFile("../../examples/coding-agent/settings.json")
	check(t, err)
	check(t, json.Unmarshal(example, &h.settings))
	h.settings["promptSuggestionEnabled"] = false
	h.settings["permissions"].(object)["allow"] = []string{"mcp__shop", "Bash", "Skill", "Workflow"}

	self, err := os.Executable()
	check(t, err)
	check(t, os.MkdirAll(h.path("bin"), 0o700))
	check(t, os.MkdirAll(h.path("project"), 0o700))
	check(t, os.Symlink(self, h.path("bin/interlock")))
	write(t, h.path("home/.claude.json"), encode(object{
		"hasCompletedOnboarding": true, "theme": "dark", "customApiKeyResponses": object{"approved": []string{dummyKey[len(dummyKey)-20:]}},
		"projects": object{h.path("project"): object{"hasTrustDialogAccepted": true}},
	}))
	h.env = []string{
		"HOME=" + h.path("home"), "TMPDIR=" + root, "PATH=" + h.path("bin") + ":/usr/bin:/bin", "TERM=xterm-256color",
		"ANTHROPIC_BASE_URL=" + web.URL, "ANTHROPIC_API_KEY=" + dummyKey, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"INTERLOCK_SERVER=" + h.watch.server.address, "INTERLOCK_KEY=" + servertest.AdminKey,
		watcherVariable + "=" + web.URL, programVariable + "=" + absolute(t, *interlockPath),
	}
	return h
}

func absolute(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	check(t, err)
	return path
}

func (h *host) path(name string) string { return filepath.Join(h.root, name) }

// file writes a file of the project, and returns its path.
func (h *host) file(name, text string) string {
	path := h.path("project/" + name)
	write(h.t, path, text)
	return path
}

func (h *host) exists(name string) bool {
	_, err := os.Stat(h.path("project/" + name))
	return err == nil
}

// otherHook adds a PreToolUse hook that gives this answer to the call with this ID.
func (h *host) otherHook(id string, answer object) {
	answer["hookEventName"] = "PreToolUse"
	write(h.t, h.path(id+".json"), encode(object{"hookSpecificOutput": answer}))
	command := `if grep -q '"tool_use_id":"` + id + `"'; then cat ` + h.path(id+".json") + "; fi"
	hooks := h.settings["hooks"].(object)
	hooks["PreToolUse"] = append(hooks["PreToolUse"].([]any), object{"hooks": []object{{"type": "command", "command": command}}})
}

func (h *host) command(args ...string) *exec.Cmd {
	write(h.t, h.path("home/.claude/settings.json"), encode(h.settings))
	ctx, cancel := context.WithTimeout(h.t.Context(), 5*time.Minute)
	h.t.Cleanup(cancel)
	servers := encode(object{"mcpServers": object{"shop": object{"type": "http", "url": h.url + "/mcp"}}})
	cmd := exec.CommandContext(ctx, absolute(h.t, *claudePath), append(args, "--mcp-config", servers)...)
	cmd.Dir, cmd.Env = h.path("project"), h.env
	return cmd
}

// print runs `claude -p` to its end. Nobody is there to answer a prompt.
func (h *host) print(prompt string, args ...string) {
	h.t.Helper()
	if out, err := h.command(append([]string{"-p", prompt, "--permission-mode", "default"}, args...)...).CombinedOutput(); err != nil {
		h.t.Fatalf("%v: %s", err, out)
	}
}

// wantRan takes all the calls to the MCP server that should have run.
func (h *host) wantRan(ids ...string) {
	h.t.Helper()
	if left := h.model.left(); left > 0 {
		h.t.Errorf("the model had %d more turns to take", left)
	}
	if got := h.shop.calls(); !slices.Equal(got, slices.Sorted(slices.Values(ids))) {
		h.t.Errorf("the calls that ran are %q, want %q", got, ids)
	}
}

func (h *host) wantRead(texts ...string) {
	h.t.Helper()
	for _, text := range texts {
		if !h.model.hasRead(text) {
			h.t.Errorf("the model never read %q", text)
		}
	}
}

func (h *host) wantUnread(texts ...string) {
	h.t.Helper()
	for _, text := range texts {
		if h.model.hasRead(text) {
			h.t.Errorf("the model read %q", text)
		}
	}
}

// A terminal is Claude Code with a person at it.
type terminal struct {
	*host
	keyboard *os.File
	mu       sync.Mutex
	// unseen is the output since the last text that was looked for.
	unseen []byte
}

const (
	enter  = "\r"
	escape = "\x1b"
	up     = "\x1b[A"
	tab    = "\t"
	// question is on the screen while Claude Code asks whether a call may run.
	question = "Do you want to proceed?"
)

func paste(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

func (h *host) open(args ...string) *terminal {
	h.t.Helper()
	cmd := h.command(args...)
	keyboard, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 160})
	check(h.t, err)
	term := &terminal{host: h, keyboard: keyboard}
	go func() {
		for buffer := make([]byte, 1<<16); ; {
			n, err := keyboard.Read(buffer)
			if err != nil {
				return
			}
			term.mu.Lock()
			term.unseen = append(term.unseen, buffer[:n]...)
			term.mu.Unlock()
		}
	}()
	h.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = keyboard.Close()
	})
	term.see("mode on")
	return term
}

// layout matches what places text on a screen, where a space may be a move of the cursor.
var layout = regexp.MustCompile(`\x1b\[[0-9;?<>]*[a-zA-Z]|\s`)

func (term *terminal) see(texts ...string) {
	term.t.Helper()
	var screen string
	shows := func() bool {
		term.mu.Lock()
		defer term.mu.Unlock()
		screen = layout.ReplaceAllString(string(term.unseen), "")
		found := !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, layout.ReplaceAllString(text, "")) })
		if found {
			term.unseen = nil
		}
		return found
	}
	if !eventually(shows) {
		term.t.Fatalf("the screen never showed %q, but:\n%s", texts, screen[max(0, len(screen)-1500):])
	}
}

// press pauses as a person does, since Claude Code takes keys in a rush for a paste, and ignores them as a prompt opens.
func (term *terminal) press(keys ...string) {
	for _, key := range keys {
		time.Sleep(time.Second)
		if _, err := term.keyboard.WriteString(key); err != nil {
			term.t.Error(err)
		}
	}
}
