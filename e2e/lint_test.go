package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/server"
)

const doubtful = `agent: desk
tools: [{name: pay, description: Pay one bill.}]
constraints:
  - {id: cap, require: args.amount <= 500}
  - {id: kind, judge: Try to be kind.}
`

func TestLintPolicyReadsADraftOrAStoredPolicyBesideTheSharedOne(t *testing.T) {
	t.Parallel()
	r := serve(t, doubtful, `{agent: "*", constraints: [{id: all, require: args.amount <= 100}]}`)
	want := func(request *v1.LintPolicyRequest, remarks ...string) {
		t.Helper()
		var got []string
		for _, p := range must(r.LintPolicy(r.ctx, request)).Remarks {
			got = append(got, fmt.Sprintf("%d %s %s", p.Line, p.Check, p.Subject))
		}
		if !slices.Equal(got, remarks) {
			t.Errorf("got %q, want %q", got, remarks)
		}
	}
	draft := func(text string) *v1.LintPolicyRequest {
		return &v1.LintPolicyRequest{Source: &v1.LintPolicyRequest_Yaml{Yaml: text}}
	}
	stored := &v1.LintPolicyRequest{Source: &v1.LintPolicyRequest_Agent{Agent: "desk"}}
	want(stored, "4 unchecked-arguments cap", "4 shadowed cap", "5 no-judge kind", "5 weak-phrasing kind")
	want(draft(doubtful+"lint_ignore: [{check: unchecked-arguments}, {check: shadowed, subjects: [cap]}]"), "5 no-judge kind", "5 weak-phrasing kind")

	wantError(t, errOf(r.LintPolicy(r.ctx, draft(doubtful+"mdoe: test"))), codes.InvalidArgument, "6:1")
	wantError(t, errOf(r.LintPolicy(r.ctx, &v1.LintPolicyRequest{})), codes.InvalidArgument, "one of yaml, policy and agent")
	stored.ByMeaning = true
	wantError(t, errOf(r.LintPolicy(r.ctx, stored)), codes.FailedPrecondition, "no judge")
}

type downWorker struct{ *scriptedJudge }

func (downWorker) Do(context.Context, judge.Task, any) (judge.Reply, error) {
	return judge.Reply{}, errors.New("down")
}

func TestLintByMeaningIsNeverCleanForWantOfAJudge(t *testing.T) {
	t.Parallel()
	r := start(t, pgtest.URL(t), func(c *server.Config) { c.Judge = downWorker{} })
	request := &v1.LintPolicyRequest{Source: &v1.LintPolicyRequest_Yaml{Yaml: doubtful}, ByMeaning: true}
	wantError(t, errOf(r.LintPolicy(r.ctx, request)), codes.Unavailable, `could not read the constraint "kind": down`)
}
