package server

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/status"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/notify"
)

// desk is the server as the webhook and Slack see it.
type desk struct{ *Server }

// Describe redacts all personal data, since the call leaves for another company's servers.
func (d desk) Describe(ctx context.Context, a *storagev1.Approval, withOrigins bool) (h notify.Held, err error) {
	ctx = context.WithValue(ctx, callerKey{}, caller{Key: &v1.Key{}, snapshot: d.catalog.Latest()})
	read := d.store.Brief
	if withOrigins {
		read = d.store.Decision
	}
	if h.Decision, err = read(ctx, a.AuditId); err != nil {
		return h, err
	}
	if withOrigins {
		explanation, err := d.explain(ctx, h.Decision)
		if err != nil {
			return h, err
		}
		h.Origins = explanation.GetOrigins()
	}
	arguments := h.Decision.Proposal.GetArguments()
	h.Decision.History.Messages = nil
	err = d.redact(ctx, a.Agent, h.Decision.CreateTime, h.Decision)
	h.IsRedacted = h.Decision.Erased || h.Decision.Proposal.GetArguments() != arguments
	for _, origin := range h.Origins {
		err = errors.Join(err, d.redact(ctx, a.Agent, h.Decision.CreateTime, origin))
	}
	return h, err
}

// Answer acts as any of the person's keys that may, so Slack gives nobody more than they have.
func (d desk) Answer(ctx context.Context, person, approvalID string, approve bool) error {
	current, err := d.catalog.Fresh(ctx)
	if err != nil {
		return errors.New("the database is unavailable; try again")
	}
	if approve && !d.fitsSlack(ctx, approvalID) {
		return errors.New("this call can be approved only in the console")
	}
	refused := notify.ErrUnknownPerson
	for _, key := range withLatestSignIn(current.KeysOf(person)) {
		c := caller{Key: d.granted(key, []string{scopeApprove}), snapshot: current, began: time.Now()}
		if hasExpired(key) || !c.has(scopeApprove) {
			continue
		}
		_, err := approvalService{Server: d.Server}.ResolveApproval(context.WithValue(ctx, callerKey{}, c), &v1.ResolveApprovalRequest{ApprovalId: approvalID, Approve: approve})
		if err == nil {
			return nil
		}
		refused = errors.New(status.Convert(d.translate(ctx, "slack", err)).Message())
	}
	return refused
}

// withLatestSignIn returns a person's keys oldest first, less their earlier sign-ins, whose groups may be out of date.
func withLatestSignIn(keys []*v1.Key) []*v1.Key {
	slices.SortFunc(keys, func(a, b *v1.Key) int { return strings.Compare(a.Id, b.Id) })
	var latest *v1.Key
	for _, key := range keys {
		if key.SignedIn {
			latest = key
		}
	}
	return slices.DeleteFunc(keys, func(key *v1.Key) bool { return key.SignedIn && key != latest })
}

// fitsSlack does not go by the button, which may be from before a policy began to redact more.
func (d desk) fitsSlack(ctx context.Context, approvalID string) bool {
	a, err := d.store.Approval(ctx, approvalID, time.Now())
	if err != nil {
		return false
	}
	held, err := d.Describe(ctx, a, false)
	return err == nil && held.FitsSlack()
}
