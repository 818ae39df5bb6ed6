package server

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/policy"
)

func (s adminService) EnforcePolicy(ctx context.Context, r *v1.EnforcePolicyRequest) (*v1.EnforcePolicyResponse, error) {
	summary := "enforce the policy"
	if r.ConstraintId != "" {
		summary = "enforce constraint " + r.ConstraintId
	}
	done, err := s.amend(ctx, r.Agent, summary, r.ExpectedRevision, func(p *v1.Policy) (catalog.Draft, error) {
		path, mode := "mode", &p.Mode
		if r.ConstraintId != "" {
			i, err := findConstraint(p, r.ConstraintId)
			if err != nil {
				return catalog.Draft{}, err
			}
			path, mode = fmt.Sprintf("constraints[%d].mode", i), &p.Constraints[i].Mode
		}
		*mode = v1.Mode_MODE_ENFORCE
		d, err := s.catalog.Recompile(p, "")
		if err != nil {
			return d, err
		}
		stored, err := s.stored(ctx, r.Agent, 0)
		// The edited text is kept only if it says just this. An anchor, for one, could make it say more.
		text := policy.Parse("", []byte(stored.Source))[0].Replace(path, "test", "enforce")
		if proto.Equal(policy.Parse("", []byte(text))[0].Policy, d.Source) {
			d.Text = text
		}
		return d, err
	})
	return &v1.EnforcePolicyResponse{Revision: done.GetRevision(), Changed: done.GetChanged(), Warnings: done.GetWarnings()}, err
}
