package server

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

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
	sought := strings.ToLower(r.Text)
	holds := func(d *v1.Decision) bool {
		fields := []string{d.Tool, d.Proposal.GetArguments(), d.Response.Reason, d.History.SessionId, d.History.Principal.GetId()}
		return slices.ContainsFunc(fields, func(text string) bool { return strings.Contains(strings.ToLower(text), sought) })
	}
	var unredacted error
	found, next, reached, err := s.store.Search(ctx, agents, r, p.Page, func(d *v1.Decision) bool {
		if !holds(d) { // Redaction is dear, and most records end here.
			return false
		}
		shown := proto.CloneOf(d)
		unredacted = cmp.Or(unredacted, s.redactDecisions(ctx, shown))
		return holds(shown)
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
