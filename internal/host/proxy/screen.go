package proxy

import (
	"context"
	"slices"
	"strings"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/host/proxy/wire"
)

// A treatment is how one part of a stream reaches the client.
type treatment int

const (
	// held until its reply is whole and decided
	held treatment = iota + 1
	// live as it comes
	live
	// bySentence as its guards pass each, or whole once it has ended if it is not the answer
	bySentence
	// shown is any of the last two that is over
	shown
)

// A screen has what the client has been shown of a stream.
type screen struct {
	guarding   v1.Guarding
	treatments map[*wire.Part]treatment
	// isHolding means that a call has begun in this reply. Later parts wait behind it, to stay in order.
	isHolding bool
	sentences map[*wire.Part]*sentences
	// shown has the parts as the client has them, and notice is the one that the proxy wrote, if any.
	shown  []*wire.Part
	notice *wire.Part
}

func (s *screen) changesText() bool {
	return s.guarding == v1.Guarding_GUARDING_BY_SENTENCE || s.guarding == v1.Guarding_GUARDING_WHOLE
}

func (s *screen) treat(part *wire.Part) treatment {
	if s.treatments == nil {
		s.treatments, s.sentences = map[*wire.Part]treatment{}, map[*wire.Part]*sentences{}
	}
	s.isHolding = s.isHolding || part.Kind == wire.Call
	switch {
	case s.treatments[part] != 0:
	case s.isHolding, s.guarding == v1.Guarding_GUARDING_WHOLE:
		s.treatments[part] = held
	case s.guarding == v1.Guarding_GUARDING_BY_SENTENCE:
		s.treatments[part] = bySentence
	default:
		s.treatments[part] = live
	}
	return s.treatments[part]
}

// show passes on as much of one piece as the client may have yet.
func (x *exchange) show(ctx context.Context, piece wire.Piece) error {
	s, part := &x.screen, piece.Part
	if part == nil {
		x.out.write(x.out.stream.Relay(piece))
		return nil
	}
	switch s.treat(part) {
	case live:
		x.out.write(x.out.stream.Relay(piece))
		return nil
	case bySentence:
		x.out.hold()
		if err := x.say(ctx, part, piece.Text, false); err != nil || !piece.Ends {
			return err
		}
		return x.endPart(ctx, part)
	default:
		x.out.hold()
		return nil
	}
}

// say adds to the text of a part, and shows the sentences that this completes.
func (x *exchange) say(ctx context.Context, part *wire.Part, more string, isLast bool) error {
	text := x.screen.sentences[part]
	if text == nil && more == "" {
		return nil
	}
	if text == nil {
		text = &sentences{}
		x.screen.sentences[part] = text
		x.out.write(x.out.stream.Begin(part))
	}
	checked, err := text.add(more, isLast, func(sentence string) (string, error) { return x.check(ctx, sentence, interlock.History{}) })
	x.out.write(x.out.stream.Say(part, checked))
	return err
}

func (x *exchange) endPart(ctx context.Context, part *wire.Part) (err error) {
	s := &x.screen
	var checked *wire.Part
	if text := s.sentences[part]; text != nil {
		if err := x.say(ctx, part, "", true); err != nil {
			return err
		}
		checked = withText(part, text.shown.String())
		x.out.write(x.out.stream.End(checked))
	} else {
		if checked, err = x.checkEach(ctx, part, interlock.History{}); err != nil {
			return err
		}
		x.out.write(x.out.stream.Whole(checked))
	}
	s.treatments[part], s.shown = shown, append(s.shown, checked)
	return nil
}

// endStreamed finishes the parts that the client has begun to get, once their reply is whole.
func (x *exchange) endStreamed(ctx context.Context, reply *wire.Reply) error {
	s := &x.screen
	for _, part := range reply.Parts {
		switch s.treatments[part] {
		case live:
			s.treatments[part], s.shown = shown, append(s.shown, part)
		case bySentence:
			if err := x.endPart(ctx, part); err != nil {
				return err
			}
		default:
		}
	}
	return nil
}

// resume readies the screen for another reply. What was held of the last is never shown.
func (x *exchange) resume() {
	x.screen.isHolding = false
	if x.out.stream != nil {
		x.out.stream.Resume()
	}
}

// release returns what the client is still to get of the last reply: its text as the guards leave it, any notice, and the allowed calls.
func (x *exchange) release(ctx context.Context, a *attempt) (rest []*wire.Part, err error) {
	for _, part := range a.Parts {
		isAllowed := func(c *call) bool { return c.Part == part && c.decision.Allowed() }
		if x.screen.treatments[part] != shown && (part.Kind != wire.Call || slices.ContainsFunc(a.calls, isAllowed)) {
			rest = append(rest, part)
		}
	}
	if x.screen.changesText() {
		rest, err = x.guard(ctx, a, rest)
	}
	if err != nil {
		return nil, err
	}
	x.recordAnswer(ctx, a, slices.Concat(x.screen.shown, rest))
	if notice := a.notice(); notice != "" {
		x.screen.notice = x.request.Say(notice)
		at := slices.IndexFunc(rest, func(p *wire.Part) bool { return p.Kind == wire.Call })
		if at < 0 {
			at = len(rest)
		}
		rest = slices.Insert(rest, at, x.screen.notice)
	}
	return rest, nil
}

func (x *exchange) check(ctx context.Context, text string, h interlock.History) (string, error) {
	if strings.TrimSpace(text) == "" {
		return text, nil
	}
	reply, err := x.session.CheckOutput(ctx, text, h)
	return reply.GetText(), err
}

// checkEach checks each text of a part by itself.
func (x *exchange) checkEach(ctx context.Context, part *wire.Part, h interlock.History) (_ *wire.Part, err error) {
	if part.Kind != wire.Text && part.Kind != wire.Reasoning {
		return part, nil
	}
	checked := part.WithProse(func(text string) string {
		if err == nil {
			text, err = x.check(ctx, text, h)
		}
		return text
	})
	return checked, err
}

// guard checks the answer whole, however many parts it has. If it changes, the first part has it all.
func (x *exchange) guard(ctx context.Context, a *attempt, parts []*wire.Part) (checked []*wire.Part, err error) {
	h, answer := x.historyOf(a), answerIn(parts)
	shown, err := x.check(ctx, answer, h)
	isFirst := true
	for _, part := range parts {
		switch {
		case err != nil:
			return nil, err
		case part.Kind != wire.Text:
			part, err = x.checkEach(ctx, part, h)
		case shown == answer:
		case !isFirst || answerIn([]*wire.Part{part}) == "":
			continue
		default:
			part, isFirst = withText(part, shown), false
		}
		checked = append(checked, part)
	}
	return checked, err
}

// historyOf has the sources that a reply's answer may cite.
func (x *exchange) historyOf(a *attempt) interlock.History {
	if readsOutside(a.messages) {
		return x.historyWith(a.messages)
	}
	return x.historyWith(nil)
}

// recordAnswer runs the guards that only flag, and lets a parent know its child's answer. Neither changes what is shown, so a failure is only logged.
func (x *exchange) recordAnswer(ctx context.Context, a *attempt, parts []*wire.Part) {
	isChild := strings.Contains(x.session.ID(), "/") && len(x.tools) > 0
	var err error
	switch guarding := x.screen.guarding; {
	case guarding == v1.Guarding_GUARDING_AFTER:
		_, err = x.check(ctx, answerIn(parts), x.historyOf(a))
	case guarding != v1.Guarding_GUARDING_WHOLE && isChild && a.calls == nil && answerIn(parts) != "":
		err = x.session.HandBack(ctx, answerIn(parts), x.historyOf(a))
	}
	if err != nil {
		x.Log.Warn("an answer could not be recorded", "session", x.session.ID(), "cause", err)
	}
}

func answerIn(parts []*wire.Part) string {
	var answer strings.Builder
	for _, part := range parts {
		if part.Kind == wire.Text {
			part.WithProse(func(text string) string {
				answer.WriteString(text)
				return text
			})
		}
	}
	return answer.String()
}

// withText puts a text in place of all that a part has.
func withText(part *wire.Part, text string) *wire.Part {
	return part.WithProse(func(string) string {
		first := text
		text = ""
		return first
	})
}
