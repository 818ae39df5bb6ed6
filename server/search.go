package server

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/refusal"
)

// search matches what is left after redaction, or a caller could confirm a guess at what was taken out.
func (s auditService) search(ctx context.Context, agents []string, r *v1.ListDecisionsRequest, p pager) (*v1.ListDecisionsResponse, error) {
	if n := utf8.RuneCountInString(r.Text); n > maxNameChars {
		return nil, refusal.OverLimit("characters in text", n, maxNameChars)
	}
	sought := folded(r.Text)
	var unredacted error
	found, next, reached, err := s.store.Search(ctx, agents, r, p.Page, func(d *v1.Decision) bool {
		switch {
		case !firedAsAsked(d, r):
			return false
		case sought == "":
			return true
		case !mentions(d, sought): // Redaction is dear, and most records end here.
			return false
		}
		shown := proto.CloneOf(d)
		unredacted = cmp.Or(unredacted, s.redactDecisions(ctx, shown))
		return mentions(shown, sought)
	})
	if err := cmp.Or(err, unredacted, s.redactDecisions(ctx, found...)); err != nil {
		return nil, err
	}
	reply := &v1.ListDecisionsResponse{Decisions: found, NextPageToken: p.token(next)}
	if next != "" {
		reply.SearchedTime = timestamppb.New(reached)
	}
	return reply, nil
}

// folded gives one spelling to text in any letter case, whether its accents are composed or not.
func folded(text string) string { return norm.NFC.String(strings.ToLower(text)) }

func mentions(d *v1.Decision, sought string) bool {
	arguments := d.Proposal.GetArguments()
	fields := []string{d.Tool, arguments, unescaped(arguments), d.Response.Reason, d.History.SessionId, d.History.Principal.GetId()}
	for _, f := range d.Response.Findings {
		fields = append(fields, f.ConstraintId)
	}
	return slices.ContainsFunc(fields, func(text string) bool { return strings.Contains(folded(text), sought) })
}

// unescaped returns the strings of a JSON text that has escapes, one on each line, as far as it can be read.
func unescaped(text string) string {
	if !strings.Contains(text, `\`) {
		return ""
	}
	var lines strings.Builder
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if s, isString := token.(string); isString {
			lines.WriteString(s + "\n")
		}
	}
	return lines.String()
}

// firedAsAsked applies finding_mode to a decision that is known to have the finding, in its reply or in a late judgement.
func firedAsAsked(d *v1.Decision, r *v1.ListDecisionsRequest) bool {
	if r.FindingMode == v1.Mode_MODE_UNSPECIFIED {
		return true
	}
	wantsTest, isInReply := r.FindingMode == v1.Mode_MODE_TEST, false
	for _, f := range d.Response.Findings {
		if f.ConstraintId != r.ConstraintId || r.Code != 0 && f.Code != r.Code {
			continue
		}
		if f.Test == wantsTest {
			return true
		}
		isInReply = true
	}
	isLate := r.ConstraintId != "" && !isInReply
	return isLate && wantsTest // A live call waits for all that is enforced.
}
