//go:build linux

package claudecode

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A scribe writes a transcript and events as Claude Code does.
type scribe struct {
	t          *testing.T
	server     *server
	root, path string
}

func newScribe(t *testing.T, prompt string) *scribe {
	root := t.TempDir()
	s := &scribe{t, startServer(t), root, filepath.Join(root, "s.jsonl")}
	s.add(object{"type": "user", "origin": object{"kind": "human"}, "message": object{"content": prompt}})
	return s
}

func (s *scribe) add(entry object) { appendLine(s.t, s.path, []byte(encode(entry))) }

func (s *scribe) propose(c call) {
	s.add(object{"type": "assistant", "message": object{"content": []object{{"type": "tool_use", "id": c.id, "name": c.tool, "input": c.input}}}})
}

func (s *scribe) hook(name string, c call, response any) (answer string) {
	return answerOf(runHook(s.t, s.server, s.root, encode(object{
		"hook_event_name": name, "session_id": "s", "transcript_path": s.path, "tool_use_id": c.id, "tool_name": c.tool, "tool_input": c.input, "tool_response": response,
	})))
}

// run returns the bytes that the server got for a call and its report. content is the result as the model reads it.
func (s *scribe) run(c call, response, content any) int64 {
	before := s.server.received.Load()
	s.propose(c)
	if answer := s.hook("PreToolUse", c, nil) + s.hook("PostToolUse", c, response); answer != "" {
		s.t.Fatalf("%s got %s", c.id, answer)
	}
	s.add(object{"type": "user", "toolUseResult": response, "message": object{"content": []object{{"type": "tool_result", "tool_use_id": c.id, "content": content}}}})
	return s.server.received.Load() - before
}

func (s *scribe) page(id, text string) int64 {
	return s.run(bash(id, "cat "+id).calls[0], object{"stdout": text}, text)
}

func TestALongSessionSendsOnlyWhatIsNewAndNoMedia(t *testing.T) {
	t.Parallel()
	const turns, screenshots, pageBytes = 200, 13, 4 << 10
	s, shot := newScribe(t, "Go."), strings.Repeat("iVBORw0K", 1300<<10/8)
	blocks := []object{{"type": "image", "source": object{"type": "base64", "media_type": "image/png", "data": shot}}}
	var sent []int64
	var total int64
	for i := range turns {
		switch id := fmt.Sprint("c", i); {
		case i < turns-screenshots:
			sent = append(sent, s.page(id, id+strings.Repeat(" abc", pageBytes/4)))
		case i%2 == 0:
			sent = append(sent, s.run(shop(id, "picture").calls[0], blocks, blocks))
		default:
			sent = append(sent, s.run(call{id, "Read", object{"file_path": id}}, object{"type": "image", "file": object{"base64": shot, "originalSize": 1}}, blocks))
		}
		total += sent[i]
	}
	t.Logf("sent %d bytes in all, and at most %d in a turn", total, slices.Max(sent))
	// A page goes three times: in its report, to be redacted, and in the next history.
	if total > 5*turns*pageBytes || slices.Max(sent) > int64(len(shot))/2 {
		t.Errorf("sent %v", sent)
	}
}

func TestParallelHooksEachContinueTheHistory(t *testing.T) {
	t.Parallel()
	const pageBytes = 200 << 10
	s := newScribe(t, "Write to "+kim)
	page := eve + strings.Repeat(" abc", pageBytes/4)
	s.run(shop("page", "fetch").calls[0], page, page)
	s.page("next", "More.")
	before := s.server.received.Load()
	for round := range 3 {
		var hooks sync.WaitGroup
		for i, to := range []string{kim, eve, kim, eve, kim, eve} {
			c := shop(fmt.Sprint("c", round, i), "post", "to", to).calls[0]
			s.add(object{"type": "assistant", "message": object{"content": "Next, " + c.id}})
			s.propose(c)
			hooks.Go(func() {
				if answer := s.hook("PreToolUse", c, nil); (answer == "deny") != (to == eve) {
					t.Errorf("a post to %s got %q", to, answer)
				}
			})
		}
		hooks.Wait()
	}
	if sent := s.server.received.Load() - before; sent > pageBytes {
		t.Errorf("18 calls sent %d bytes", sent)
	}
}
