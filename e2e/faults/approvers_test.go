//go:build linux

package faults

import (
	"context"
	"slices"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// people has the keys of two in finance, and of one who is not.
type people struct{ first, second, outsider string }

func (r *replica) people() *people {
	key := func(person, group string) (secret string) {
		eventually(r.t, func() error {
			reply, err := r.CreateKey(asAdmin, &v1.CreateKeyRequest{Name: person, Scopes: []string{"approve"}, Person: person, Groups: []string{group}})
			secret = reply.GetSecret()
			return err
		})
		return secret
	}
	return &people{key("first", "finance"), key("second", "finance"), key("outsider", "sales")}
}

func withKey(ctx context.Context, secret string) context.Context {
	return metadata.NewOutgoingContext(ctx, metadata.Pairs("authorization", "Bearer "+secret))
}

// answerAsPeople has one person approve on both replicas at once, and an outsider try. Only some approvals get a second person.
func (l *load) answerAsPeople(ctx context.Context, p *people, turn int, id string) {
	var wg sync.WaitGroup
	for i := range 2 {
		wg.Go(func() { l.resolve(withKey(ctx, p.first), turn+i, id, true) })
	}
	l.resolve(withKey(ctx, p.outsider), turn, id, true, codes.PermissionDenied)
	wg.Wait()
	if isApproved(id) {
		l.giveLastAnswer(withKey(ctx, p.second), turn, id, true)
	}
}

func (l *load) giveLastAnswer(ctx context.Context, turn int, id string, approve bool) {
	note := func(acknowledged bool) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if approve {
			l.approvals[id] = l.approvals[id] || acknowledged
		}
	}
	note(false)
	note(l.resolve(ctx, turn, id, approve))
}

// resolve is not acknowledged if another caller or an earlier attempt has answered, or it meets one of the refusals.
func (l *load) resolve(ctx context.Context, turn int, id string, approve bool, refusals ...codes.Code) (acknowledged bool) {
	l.insist(ctx, turn, func(ctx context.Context, r *replica) error {
		_, err := r.ResolveApproval(ctx, &v1.ResolveApprovalRequest{ApprovalId: id, Approve: approve})
		if acknowledged = err == nil; status.Code(err) == codes.FailedPrecondition || slices.Contains(refusals, status.Code(err)) {
			return nil
		}
		return err
	})
	return acknowledged
}
