package hook

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/grpc/codes"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// An answer is what a sub-agent's parent is given as its last words.
type answer struct{ subagentID, text string }

// answer returns that of a sub-agent which has just ended. One to which Claude Code has added a note does not count.
func (e Event) answer() (_ answer, found bool) {
	if e.Tool != agentTool || e.kind() != postToolUse {
		return answer{}, false
	}
	r := rawjson.Parse(e.Response)
	isPlain := string(r.Get("harnessNoteCount")) == "0" && string(r.Get("harnessTailCount")) == "0"
	a := answer{r.Text("agentId"), strings.TrimSpace(resultText(e.Tool, r.Get("content")))}
	return a, isPlain && r.Text("status") == "completed" && a.subagentID != ""
}

// handBack must come before the server is shown an answer as a result. It sends all that the sub-agent has read,
// so the answer need not taint. One that is not handed back is read as any tool's result is.
func (h *Hook) handBack(ctx context.Context, a answer) error {
	if h.notes().isHandled(a) {
		return nil
	}
	err := h.sendAnswer(ctx, a)
	// A refusal would never pass, and must not block the parent for good.
	if failure, ok := errors.AsType[*interlock.Error](err); err != nil && (!ok || !isRefusal(failure)) {
		return fmt.Errorf("hand back a sub-agent's answer: %w", err)
	}
	h.notes().setHandled(a)
	return nil
}

func isRefusal(e *interlock.Error) bool {
	return e.Code == codes.InvalidArgument || e.Code == codes.PermissionDenied
}

// sendAnswer sends nothing unless the sub-agent's transcript has those very words, and so all that led to them.
func (h *Hook) sendAnswer(ctx context.Context, a answer) error {
	c := newConversation()
	hasSaid := func() bool { return c.said[a.text] }
	if err := h.readUntil(ctx, a.subagentID, c, hasSaid); err != nil || !hasSaid() {
		return err
	}
	if err := h.handBackAll(ctx, c); err != nil {
		return err
	}
	p, err := h.placeOf(ctx, a.subagentID, "", mostAncestors)
	if err != nil {
		return err
	}
	s := h.session(p)
	defer h.notes().setSent(s)
	return s.HandBack(ctx, a.text, c.latest(h.HistoryBytes))
}

// handBackAll takes the answers of sub-agents that ran in the background, for which Claude Code runs no tool hook.
func (h *Hook) handBackAll(ctx context.Context, c *conversation) error {
	for _, a := range c.notified {
		if h.handing[a] {
			continue
		}
		h.handing[a] = true
		if err := h.handBack(ctx, a); err != nil {
			return err
		}
	}
	return nil
}
