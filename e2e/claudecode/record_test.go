//go:build linux

package claudecode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"
)

// These tell runWatchedHook where the test and the real program are.
const (
	watcherVariable = "TEST_WATCHER"
	programVariable = "TEST_PROGRAM"
)

// runWatchedHook is what Claude Code finds as `interlock`. It runs the real one, and tells the test before and after.
func runWatchedHook() int {
	event, _ := io.ReadAll(os.Stdin)
	tell := func(moment string, reply []byte) {
		body := encode(exchange{Event: event, Reply: string(reply)})
		if response, err := http.Post(os.Getenv(watcherVariable)+"/hook/"+moment, "application/json", strings.NewReader(body)); err == nil {
			_ = response.Body.Close()
		}
	}
	tell("before", nil)
	cmd := exec.Command(os.Getenv(programVariable), os.Args[1:]...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(event), os.Stderr
	reply, _ := cmd.Output()
	tell("after", reply)
	fmt.Print(string(reply))
	return cmd.ProcessState.ExitCode()
}

type exchange struct {
	Event json.RawMessage
	Reply string
}

// A step is a line of a recording: an entry that Claude Code added to a file, or an event with the hook's answer.
type step struct {
	File   string          `json:"file,omitempty"`
	Entry  json.RawMessage `json:"entry,omitempty"`
	Event  json.RawMessage `json:"event,omitempty"`
	Down   bool            `json:"down,omitempty"`
	Answer string          `json:"answer,omitempty"`
}

// answerOf sums up a reply, less the reasons, whose wording may change.
func answerOf(reply string) string {
	var r struct {
		Continue           *bool
		HookSpecificOutput struct {
			PermissionDecision string
			UpdatedToolOutput  json.RawMessage
		}
	}
	_ = json.Unmarshal([]byte(reply), &r) // No reply is an answer too.
	switch result := string(r.HookSpecificOutput.UpdatedToolOutput); {
	case r.Continue != nil:
		return "stop"
	case strings.Contains(result, "result_withheld"):
		return "withhold"
	case result != "":
		return "redact"
	}
	return r.HookSpecificOutput.PermissionDecision
}

// A watcher takes the server down for some events, and records them all.
type watcher struct {
	root   string
	server *server

	mu sync.Mutex
	// outages has an event's name and a call's ID, such as "PostToolUse fetch".
	outages []string
	// unrecorded is for a test whose answers depend on more than a recording holds.
	unrecorded bool
	steps      []string
	// copied counts the lines of each transcript that are among the steps.
	copied map[string]int
}

func newWatcher(t *testing.T, root string, s *server) *watcher {
	w := &watcher{root: root, server: s, copied: map[string]int{}}
	t.Cleanup(func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if t.Failed() {
			t.Log(w.recording())
		} else if *record && !w.unrecorded {
			name := strings.ReplaceAll(strings.TrimPrefix(t.Name(), "Test"), "/", "-")
			write(t, filepath.Join("testdata", "recordings", name+".jsonl"), w.recording())
		}
	})
	return w
}

func (w *watcher) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	var x exchange
	var event object
	if json.NewDecoder(r.Body).Decode(&x) != nil || json.Unmarshal(x.Event, &event) != nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	down := slices.Contains(w.outages, fmt.Sprint(event["hook_event_name"], " ", event["tool_use_id"]))
	if r.PathValue("moment") == "before" {
		w.server.down.Store(down)
		return
	}
	w.copyTranscripts()
	w.steps = append(w.steps, encode(step{Event: json.RawMessage(encode(shorten(event))), Down: down, Answer: answerOf(x.Reply)}))
}

func (w *watcher) copyTranscripts() {
	_ = filepath.WalkDir(filepath.Join(w.root, "home/.claude/projects"), func(path string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(path)
		var about object
		if strings.HasSuffix(path, ".meta.json") && w.copied[path] == 0 && json.Unmarshal(text, &about) == nil {
			w.steps = append(w.steps, encode(step{File: path, Entry: json.RawMessage(encode(shorten(about)))}))
			w.copied[path] = 1
		}
		if filepath.Ext(path) != ".jsonl" {
			return nil
		}
		lines := strings.Split(string(text), "\n")
		for _, line := range lines[w.copied[path] : len(lines)-1] {
			var entry object
			if json.Unmarshal([]byte(line), &entry) == nil && entry["uuid"] != nil {
				w.steps = append(w.steps, encode(step{File: path, Entry: json.RawMessage(encode(shorten(withoutFrame(withoutProse(entry)))))}))
			}
		}
		w.copied[path] = len(lines) - 1
		return nil
	})
}

// withoutProse empties the attachments that hold Claude Code's prompts and describe this machine.
func withoutProse(entry object) object {
	attachment, _ := entry["attachment"].(object)
	kind, _ := attachment["type"].(string)
	if slices.Contains([]string{"file", "directory", "mcp_instructions_delta"}, kind) {
		return entry
	}
	delete(entry, "rendered")
	delete(entry, "renderedInHumanTurn")
	for key := range attachment {
		if slices.Contains(strings.Fields("snapshot identity text stdout addedLines addedNames"), key) {
			delete(attachment, key)
		}
	}
	if slices.Contains([]string{"prompt_snapshot", "skill_listing", "agent_listing_delta", "auto_mode", "date", "remote_session_change"}, kind) {
		entry["attachment"] = object{"type": kind}
	}
	return entry
}

// withoutFrame puts a dot in place of each of Claude Code's parts of a sub-agent's result.
func withoutFrame(entry object) object {
	parts, _ := entry["toolResultParts"].([]any)
	if !slices.ContainsFunc(parts, func(part any) bool { return part.(object)["kind"] == "report" }) {
		return entry
	}
	first := func(in any) object { return in.(object)["content"].([]any)[0].(object) }
	block := first(first(entry["message"]))
	rest, kept := utf16.Encode([]rune(block["text"].(string))), ""
	for _, item := range parts {
		part := item.(object)
		length := int(part["length"].(float64))
		words := string(utf16.Decode(rest[:length]))
		if rest = rest[length:]; part["kind"] == "note" || part["kind"] == "wording" {
			words, part["length"] = ".", 1
		}
		kept += words
	}
	block["text"] = verbatim(kept)
	return entry
}

// A verbatim text is not shortened.
type verbatim string

var (
	// clutter names the members that change with each run or say nothing of a conversation.
	clutter = strings.Fields(`parentUuid timestamp sentAtMs sessionId session_id promptId prompt_id turnPromptId turnPosition sourceToolAssistantUUID
		source_uuid delivery_id version userType entrypoint gitBranch slug cwd usage model effort context_window scratchpad_dir compactMetadata hookInfos
		apiBlockIndex madeBy role stop_details stop_reason perTurnEffort promptCacheRequested requestRef requestedModel serverClassifierRequest
		toolInputStreamMs attributionMcpServer attributionMcpTool renderedRole rowSource mcp_server mcpCallNotReadOnly toolResultScreened
		permissionMode permission_mode toolLimits logicalParentUuid`)
	// readWhole matches the part of a text that the tests or Interlock wrote, or one of Claude Code's markers.
	readWhole = regexp.MustCompile(`^(\{"|Interlock: |PreToolUse:\w+ hook error: |\[Request interrupted|User rejected tool use$).*|^Async agent launched successfully\..*\nagentId: \w+ |(?s:.*(<pasted_content id|<command-args>|<summary>Agent "|^<system-reminder>\n<tools-used|続けて).*)`)
	// asides matches the prose within those.
	asides = regexp.MustCompile(` \(This tool result.*|<note>[^<]*</note>\n`)
	// telling matches all that the hook and the tests' rules read in any other text.
	telling = regexp.MustCompile(`</?(local-command|bash|task)-[a-z]+>|\w+@example\.\w+`)
)

// withoutSentences keeps Claude Code's prose out of a recording.
func withoutSentences(text string) string {
	if len(strings.Fields(text)) <= 3 {
		return text
	}
	return cmp.Or(asides.ReplaceAllString(readWhole.FindString(text), ""), strings.Join(telling.FindAllString(text, -1), " … "), "…")
}

// shorten leaves out clutter and sentences.
func shorten(value any) any {
	switch v := value.(type) {
	case object:
		isEvent := v["hook_event_name"] != nil
		for key, member := range v {
			switch {
			case isEvent && (key == "session_id" || key == "transcript_path"):
			case slices.Contains(clutter, key), key == "isSidechain" && member == false:
				delete(v, key)
			case key == "uuid":
				v[key] = "0"
			default:
				v[key] = shorten(member)
			}
		}
	case []any:
		for i := range v {
			v[i] = shorten(v[i])
		}
	case string:
		return withoutSentences(v)
	}
	return value
}

// recordedRoot stands for the test's folder.
const recordedRoot = "/ROOT"

var uuid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func (w *watcher) recording() string {
	project := strings.ReplaceAll(w.root, "/", "-") + "-project"
	neutral := strings.NewReplacer(w.root+"/home/.claude/projects/"+project, recordedRoot, w.root, recordedRoot, project, "project", filepath.Base(w.root), "ROOT")
	var ids []string
	return uuid.ReplaceAllStringFunc(neutral.Replace(strings.Join(w.steps, "\n")+"\n"), func(id string) string {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
		return fmt.Sprint("id", slices.Index(ids, id))
	})
}
