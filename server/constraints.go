package server

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/refusal"
)

func findConstraint(p *v1.Policy, id string) (int, error) {
	if id == "" {
		return 0, refusal.Invalid("the constraint's id is required")
	}
	i := slices.IndexFunc(p.Constraints, func(k *v1.Constraint) bool { return k.Id == id })
	if i < 0 {
		return 0, refusal.NotFound("the policy of %q has no constraint %.128q", p.Agent, id)
	}
	return i, nil
}

// withConstraint compiles a stored policy in which one constraint is new.
func (s adminService) withConstraint(ctx context.Context, p *v1.Policy, id string) (catalog.Draft, error) {
	d, err := s.catalog.Recompile(p, id)
	if err == nil {
		d.Warnings = append(d.Warnings, callerOf(ctx).snapshot.UnknownTools(d)...)
	}
	return d, err
}

func (s adminService) CreateConstraint(ctx context.Context, r *v1.CreateConstraintRequest) (*v1.CreateConstraintResponse, error) {
	if r.Constraint == nil {
		return nil, refusal.Invalid("constraint is required")
	}
	done, err := s.amend(ctx, r.Agent, "create constraint "+r.Constraint.Id, r.ExpectedRevision, func(p *v1.Policy) (catalog.Draft, error) {
		if _, err := findConstraint(p, r.Constraint.Id); err == nil {
			return catalog.Draft{}, refusal.New(codes.AlreadyExists, "CONSTRAINT_EXISTS", fmt.Sprintf("the policy of %q already has a constraint %q", r.Agent, r.Constraint.Id))
		}
		p.Constraints = append(p.Constraints, r.Constraint)
		return s.withConstraint(ctx, p, r.Constraint.Id)
	})
	return &v1.CreateConstraintResponse{Constraint: r.Constraint, Revision: done.GetRevision(), Warnings: done.GetWarnings()}, err
}

func (s adminService) GetConstraint(ctx context.Context, r *v1.GetConstraintRequest) (*v1.GetConstraintResponse, error) {
	stored, err := s.stored(ctx, r.Agent, 0)
	if err != nil {
		return nil, err
	}
	i, err := findConstraint(stored.Policy, r.Id)
	if err != nil {
		return nil, err
	}
	return &v1.GetConstraintResponse{Constraint: stored.Policy.Constraints[i], Revision: stored.Change.Revision}, nil
}

func (s adminService) ListConstraints(ctx context.Context, r *v1.ListConstraintsRequest) (*v1.ListConstraintsResponse, error) {
	p, err := pagerOf(r)
	if err != nil {
		return nil, err
	}
	var number int32
	var skip uint
	_, _ = fmt.Sscan(p.After, &number, &skip) // The first page has neither.
	stored, err := s.stored(ctx, r.Agent, number)
	if err != nil {
		return nil, err
	}
	all, number := stored.Policy.Constraints, stored.Change.Revision
	rest := all[min(skip, uint(len(all))):]
	page, token := cut(p, rest, func(*v1.Constraint) string { return fmt.Sprint(number, len(all)-len(rest)+p.Size) })
	return &v1.ListConstraintsResponse{Constraints: page, Revision: number, NextPageToken: token}, nil
}

func (s adminService) UpdateConstraint(ctx context.Context, r *v1.UpdateConstraintRequest) (*v1.UpdateConstraintResponse, error) {
	paths := r.UpdateMask.GetPaths()
	whole := slices.Equal(paths, []string{"*"})
	if !whole && len(paths) > 0 && !r.UpdateMask.IsValid(&v1.Constraint{}) {
		return nil, refusal.Invalid("update_mask must be * or name fields of a constraint, not %.200q", paths)
	}
	var updated *v1.Constraint
	done, err := s.amend(ctx, r.Agent, "update constraint "+r.Constraint.GetId(), r.ExpectedRevision, func(p *v1.Policy) (catalog.Draft, error) {
		i, err := findConstraint(p, r.Constraint.GetId())
		if err != nil {
			return catalog.Draft{}, err
		}
		from := proto.CloneOf(r.Constraint)
		updated = p.Constraints[i]
		switch {
		case whole:
			updated, p.Constraints[i] = from, from
		case len(paths) == 0:
			copyPopulated(updated.ProtoReflect(), from.ProtoReflect())
		default:
			for _, path := range paths {
				copyField(updated.ProtoReflect(), from.ProtoReflect(), path)
			}
		}
		return s.withConstraint(ctx, p, updated.Id)
	})
	return &v1.UpdateConstraintResponse{Constraint: updated, Revision: done.GetRevision(), Warnings: done.GetWarnings()}, err
}

// copyPopulated replaces lists and durations whole, where proto.Merge would add to them.
func copyPopulated(to, from protoreflect.Message) {
	from.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if m := field.Message(); m != nil && m.ParentFile() == field.ParentFile() {
			copyPopulated(to.Mutable(field).Message(), value.Message())
		} else {
			to.Set(field, value)
		}
		return true
	})
}

// copyField takes a valid path.
func copyField(to, from protoreflect.Message, path string) {
	name, rest, nested := strings.Cut(path, ".")
	switch field := to.Descriptor().Fields().ByName(protoreflect.Name(name)); {
	case nested && (to.Has(field) || from.Has(field)):
		copyField(to.Mutable(field).Message(), from.Get(field).Message(), rest)
	case from.Has(field):
		to.Set(field, from.Get(field))
	default:
		to.Clear(field)
	}
}

func (s adminService) DeleteConstraint(ctx context.Context, r *v1.DeleteConstraintRequest) (*v1.DeleteConstraintResponse, error) {
	done, err := s.amend(ctx, r.Agent, "delete constraint "+r.Id, r.ExpectedRevision, func(p *v1.Policy) (catalog.Draft, error) {
		i, err := findConstraint(p, r.Id)
		if err != nil {
			return catalog.Draft{}, err
		}
		p.Constraints = slices.Delete(p.Constraints, i, i+1)
		return s.catalog.Recompile(p, "")
	})
	return &v1.DeleteConstraintResponse{Revision: done.GetRevision(), Warnings: done.GetWarnings()}, err
}
