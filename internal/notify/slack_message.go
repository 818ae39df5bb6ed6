package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/slack-go/slack"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/session"
)

const (
	approveAction, rejectAction = "approve", "reject"
	// longestCall can be read in a channel. Slack takes 3,000 characters in a block.
	longestCall, longestText = 1500, 2500
	mostOrigins              = 12
)

// literal returns a block in which Slack finds no markup, link, mention or emoji.
func literal(text string) slack.Block {
	if utf8.RuneCountInString(text) > longestText {
		text = string([]rune(text)[:longestText]) + "…"
	}
	return slack.NewRichTextBlock("", slack.NewRichTextSection(slack.NewRichTextSectionTextElement(text, nil)))
}

// asPlainText has a fixed text for notifications, since Slack reads mentions in that.
func asPlainText(text string, more ...slack.Block) []slack.MsgOption {
	return []slack.MsgOption{
		slack.MsgOptionText("An approval in Interlock", false), slack.MsgOptionBlocks(append([]slack.Block{literal(text)}, more...)...),
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(),
	}
}

func button(action, value, label string) *slack.ButtonBlockElement {
	return slack.NewButtonBlockElement(action, value, slack.NewTextBlockObject(slack.PlainTextType, label, false, false))
}

// FitsSlack reports whether a message shows all of the call, so that it can be approved there.
func (h Held) FitsSlack() bool {
	return !h.IsRedacted && utf8.RuneCountInString(phrase.Visible(h.Decision.Proposal.GetArguments())) <= longestCall
}

func messageOf(a *v1.Approval, h Held, link string) []slack.MsgOption {
	d, shown := h.Decision, phrase.Visible
	heading := fmt.Sprintf("%s asks to call %s", shown(d.History.GetAgent()), shown(d.Tool))
	if principal := d.History.GetPrincipal().GetId(); principal != "" {
		heading += " for " + shown(principal)
	}
	call := shown(d.Proposal.GetArguments())
	isWhole := h.FitsSlack()
	blocks := []slack.Block{literal(shown(d.Response.GetReason())), literal("Arguments: " + call)}
	if origins := describeOrigins(h.Origins); origins != "" {
		blocks = append(blocks, literal(origins))
	}
	if len(d.Lookups) > 0 {
		blocks = append(blocks, literal(describeLookups(d.Lookups)))
	}
	blocks = append(blocks, literal(describeStatus(a, isWhole)))

	var buttons []slack.BlockElement
	if a.Status == session.Pending && isWhole {
		buttons = append(buttons, button(approveAction, a.Id, "Approve once").WithStyle(slack.StylePrimary))
	}
	if a.Status == session.Pending {
		buttons = append(buttons, button(rejectAction, a.Id, "Reject").WithStyle(slack.StyleDanger))
	}
	buttons = append(buttons, button("open", a.Id, "Open in the console").WithURL(link))
	return asPlainText(heading, append(blocks, slack.NewActionBlock("", buttons...))...)
}

// describeLookups keeps within one block. The console has them whole.
func describeLookups(lookups []*v1.LookupAnswer) string {
	const most, longest = 4, 500
	var lines []string
	for _, l := range lookups[:min(len(lookups), most)] {
		answer := strings.Join(strings.Fields(cmp.Or(l.Json, l.Error, "nothing was found")), " ")
		line := phrase.Visible(fmt.Sprintf("Looked up %s in %s: %s", strings.Join(l.Key, "/"), l.Source, answer))
		if start := fmt.Sprintf("%.*s", longest, line); start != line {
			line = start + "…"
		}
		lines = append(lines, line)
	}
	if more := len(lookups) - most; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

var sourceWords = map[v1.Source]string{
	v1.Source_SOURCE_USER: "from the user", v1.Source_SOURCE_TRUSTED_FIELD: "from a trusted field", v1.Source_SOURCE_UNTRUSTED: "FROM UNTRUSTED TEXT",
	v1.Source_SOURCE_AGENT: "from an agent's words", v1.Source_SOURCE_NONE: "composed by the agent",
}

// describeOrigins puts untrusted values first, since it may not have room for all.
func describeOrigins(origins []*v1.Origin) string {
	var untrusted, others []string
	for _, o := range origins {
		line := fmt.Sprintf("%.100s: %s", phrase.Visible(strings.TrimPrefix(o.Path, "/")), sourceWords[o.Source])
		if o.Tool != "" {
			line += fmt.Sprintf(" (%.64s)", phrase.Visible(o.Tool))
		}
		if o.Source == v1.Source_SOURCE_UNTRUSTED {
			untrusted = append(untrusted, line)
		} else {
			others = append(others, line)
		}
	}
	lines := slices.Concat(untrusted, others)
	if more := len(lines) - mostOrigins; more > 0 {
		lines = append(lines[:mostOrigins], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

func describeStatus(a *v1.Approval, isWhole bool) string {
	approvers := phrase.Visible(cmp.Or(strings.Join(session.ApprovedBy(a), ", "), a.Approver))
	switch a.Status {
	case session.Rejected:
		return "Rejected by " + phrase.Visible(a.Approver) + "."
	case session.Expired:
		return "Expired. The call did not run."
	case session.Approved, session.Used:
		return "Approved by " + approvers + "."
	default:
	}
	status := "Awaits " + cmp.Or(strings.Join(session.Awaited(a), ", and "), "an approver") + " until " + a.ExpireTime.AsTime().Format("15:04 MST on 2 Jan") + "."
	if len(a.Answers) > 0 {
		status = "Approved so far by " + approvers + ". " + status
	}
	if !isWhole {
		status += " The call is too long or too redacted to judge here, so approve it in the console."
	}
	return status
}
