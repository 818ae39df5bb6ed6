package notify

import (
	"context"
	"errors"
	"strings"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A Desk is where approvals are read and answered.
type Desk interface {
	Describe(ctx context.Context, a *storagev1.Approval, withOrigins bool) (Held, error)
	// Answer returns an error that the person may be shown.
	Answer(ctx context.Context, person, approvalID string, approve bool) error
}

// ErrUnknownPerson refuses an answer from someone who has no key and is not signed in.
var ErrUnknownPerson = errors.New("no approver with your mail address is signed in to Interlock, or has a key; sign in to its console, and press again")

// A Held is a call that waits, without its conversation and without personal data.
type Held struct {
	Decision *v1.Decision
	Origins  []*v1.Origin
	// IsRedacted means that its arguments are not all there.
	IsRedacted bool
}

// linkTo returns "" if the console's address is not known.
func linkTo(console, approvalID string) string {
	if console == "" {
		return ""
	}
	return strings.TrimSuffix(console, "/") + "/#/approvals/" + approvalID
}
