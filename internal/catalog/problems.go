package catalog

import (
	"fmt"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/refusal"
)

// errPolicy keeps within the 8 KiB of trailers that most gRPC clients accept, which hold the
// message twice and the problems once.
func errPolicy(problems []*v1.Problem) error {
	var lines []string
	detail, room, left := &v1.PolicyProblems{}, 1500, 0
	for _, p := range problems {
		if p.Warning {
			continue
		}
		line := policy.Describe(p)
		room -= len(line) + 20
		if room < 0 && len(lines) > 0 {
			left++
			continue
		}
		lines, detail.Problems = append(lines, line), append(detail.Problems, p)
	}
	if left > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, which `interlock check` lists", left))
	}
	return &PolicyError{brief: refusal.New(codes.InvalidArgument, "INVALID_POLICY", strings.Join(lines, "\n"), detail), problems: problems}
}

// A PolicyError is brief over gRPC, and whole over HTTP.
type PolicyError struct {
	brief    error
	problems []*v1.Problem
}

func (e *PolicyError) Error() string { return e.Whole().Message() }

// GRPCStatus has as many problems as fit.
func (e *PolicyError) GRPCStatus() *status.Status { return status.Convert(e.brief) }

// Whole has every problem.
func (e *PolicyError) Whole() *status.Status {
	lines := make([]string, len(e.problems))
	for i, p := range e.problems {
		lines[i] = policy.Describe(p)
	}
	return status.Convert(refusal.New(codes.InvalidArgument, "INVALID_POLICY", strings.Join(lines, "\n"), &v1.PolicyProblems{Problems: e.problems}))
}

// Problems has the warnings too.
func (e *PolicyError) Problems() []*v1.Problem { return e.problems }
