package conformance

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// listen puts a relay before the server, which may change each history. The result returns those that the client sent.
func (t *trial) listen(change func(*v1.SessionHistory)) (sent func() []*v1.SessionHistory) {
	var mu sync.Mutex
	var histories []*v1.SessionHistory
	rpc := grpc.NewServer(grpc.UnaryInterceptor(func(ctx context.Context, q any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
		h := q.(interface{ GetHistory() *v1.SessionHistory }).GetHistory()
		mu.Lock()
		histories = append(histories, proto.CloneOf(h))
		mu.Unlock()
		if change != nil {
			change(h)
		}
		return next(ctx, q)
	}))
	v1.RegisterDecisionServiceServer(rpc, relay{conn: t.admin.Conn()})
	listener := servertest.Listen(t)
	go func() { _ = rpc.Serve(listener) }()
	t.Cleanup(rpc.Stop)
	t.client.Server = listener.Addr().String()
	return func() []*v1.SessionHistory {
		mu.Lock()
		defer mu.Unlock()
		return histories
	}
}

var longText = strings.Repeat("Pay ACC-1, señor. ", 1000)

func chat(items ...string) *history {
	return &history{Format: "openai_chat", Items: []byte("[" + strings.Join(items, ",") + "]")}
}

func said(texts ...string) *history {
	var messages []map[string]string
	for _, text := range texts {
		messages = append(messages, map[string]string{"role": "ROLE_USER", "text": text})
	}
	return &history{Messages: must(json.Marshal(messages))}
}

func userItem(text string) string { return fmt.Sprintf(`{"role": "user", "content": %q}`, text) }

// wireAfter needs the first text of its history, which comes last.
func wireAfter(histories ...*history) request {
	r := evaluate("wire", map[string]any{"to": "ACC-1"})
	r.Earlier, r.History = histories[:len(histories)-1], histories[len(histories)-1]
	return r
}

func (t *trial) wantTexts(auditID string, want ...string) {
	t.Helper()
	var texts []string
	for _, m := range t.record(auditID).History.Messages {
		texts = append(texts, m.Text)
	}
	t.equal("the recorded texts", texts, want)
}

// areShort tells of each history whether it left out the long text.
func areShort(histories []*v1.SessionHistory) (short []bool) {
	for _, h := range histories {
		short = append(short, proto.Size(h) < len(longText))
	}
	return short
}

var historyTrials = map[string]func(*trial){
	"only what is new is sent, also after the last messages have changed": func(t *trial) {
		sent := t.listen(nil)
		d := t.want("allow", wireAfter(said(longText), said(longText, "a", "b"), said(longText, "a", "b"), said(longText, "a", "c", "d")))
		t.equal("which were short", areShort(sent()), []bool{false, true, true, true})
		t.wantTexts(d.AuditID, longText, "a", "c", "d")
	},
	"so is only the new part of a transcript": func(t *trial) {
		sent, long := t.listen(nil), userItem(longText)
		d := t.want("allow", wireAfter(chat(long), chat(long), chat(long, userItem("a")), chat(long, userItem("a"), userItem("b"))))
		t.equal("which were short", areShort(sent()), []bool{false, true, true, true})
		t.wantTexts(d.AuditID, longText, "a", "b")
	},
	"a history whose start has changed is sent whole": func(t *trial) {
		edited := strings.ReplaceAll(longText, "ACC-1", "ACC-2")
		t.wantTexts(t.want("deny", wireAfter(said(longText), said(edited, "a"))).AuditID, edited, "a")
		t.wantTexts(t.want("deny", wireAfter(chat(userItem(longText)), chat(userItem(edited), userItem("a")))).AuditID, edited, "a")
	},
	"so is one that the server lacks": func(t *trial) {
		sent := t.listen(func(h *v1.SessionHistory) {
			if earlier := h.Messages[0].Earlier; earlier != nil {
				earlier.HistoryId = strings.Repeat("A", 22)
			}
		})
		d := t.want("allow", wireAfter(said(longText), said(longText, "a")))
		t.equal("which were short", areShort(sent()), []bool{false, true, false})
		t.wantTexts(d.AuditID, longText, "a")
	},
	"media is dropped, and the record is that of the whole transcript": func(t *trial) {
		bytes := strings.Repeat("iVBORw0K/+", 2000)
		for format, items := range map[string]string{
			"openai_chat": `[{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:image/png;base64,MEDIA"}},
				{"input_audio": {"data": "MEDIA", "format": "wav"}, "type": "input_audio"}, {"type": "file", "file": {"file_data": "MEDIA"}}]}]`,
			"openai_responses": `[{"type": "computer_call", "call_id": "c", "action": {"type": "screenshot"}},
				{"type": "computer_call_output", "call_id": "c", "output": {"type": "computer_screenshot", "image_url": "data:image/png;base64,MEDIA"}},
				{"role": "user", "content": [{"type": "input_image", "image_url": "data:image/png;base64,MEDIA"}, {"type": "input_file", "file_data": "MEDIA"}]}]`,
			"anthropic": `[{"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "look", "input": {"data": "KEPT"}}]},
				{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": [{"type": "image", "source": {"type": "base64", "data": "MEDIA"}}]},
				{"type": "document", "source": {"type": "text", "data": "PROSE"}}, {"type": "document", "source": {"type": "base64", "data": "MEDIA"}}]}]`,
			"gemini": `[{"role": "user", "parts": [{"inline_data": {"mime_type": "audio/wav", "data": "MEDIA"}}, {"text": "KEPT"}]}]`,
		} {
			items = strings.NewReplacer("MEDIA", bytes, "KEPT", strings.Repeat("a", 2000), "PROSE", strings.Repeat(`A \"word\" `, 200)).Replace(items)
			sent := t.listen(nil)
			d := t.want("allow", evaluate("look", nil).after(format, items))
			if strings.Contains(sent()[0].Transcript.Json, bytes[:100]) {
				t.Errorf("%s: media was sent", format)
			}
			whole, recorded := must(transcript.Convert(sent()[0].Transcript.Format, []byte(items))), t.record(d.AuditID).History.Messages
			for _, m := range append(whole, recorded...) {
				for _, call := range m.ToolCalls {
					call.Arguments = strings.ReplaceAll(call.Arguments, " ", "")
				}
			}
			t.equal(format, recorded, whole)
		}
	},
	"a child has its parent's user, and a task shares its taint": func(t *trial) {
		parent := t.session
		parent.TaskID = rand.Text()
		t.session = parent
		t.want("allow", wireAfter(said("Pay ACC-1.")))
		t.session = sessionConfig{Agent: "shop", ID: rand.Text(), Parent: &sessionName{"shop", parent.ID}}
		t.want("allow", wireAfter(said("Pay the account.")))
		t.want("deny", evaluate("wire", map[string]any{"to": "ACC-2"}).after("", `[{"role": "ROLE_USER", "text": "Pay ACC-2.", "untrusted": true}]`))
		t.session = sessionConfig{Agent: "shop", ID: rand.Text(), TaskID: parent.TaskID}
		t.want("deny", evaluate("send", nil))
	},
	"a server that knows nothing of tasks refuses a session in one": func(t *trial) {
		t.listen(func(h *v1.SessionHistory) { // as such a server reads it
			h.TaskId, h.Parent = "", nil
			for _, m := range h.Messages {
				m.Earlier = nil
			}
		})
		t.session.TaskID = rand.Text()
		t.fails(codes.InvalidArgument, "role is required", evaluate("look", nil))
		t.fails(codes.InvalidArgument, "both messages and a transcript", wireAfter(chat(userItem("Pay ACC-1."))))
		t.fails(codes.InvalidArgument, "role is required", request{Op: "check_output", Text: "Done."})
	},
}
