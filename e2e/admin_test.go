package e2e

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

func TestEachChangeIsARevision(t *testing.T) {
	t.Parallel()
	r, commented := serve(t), "# Ours.\n"+shop
	first := yaml(commented)
	first.ExpectedRevision = new(int32(0))
	must(r.ApplyPolicy(r.ctx, first))
	wantError(t, errOf(r.ApplyPolicy(r.ctx, first)), codes.Aborted, "at revision 1")
	if again := must(r.ApplyPolicy(r.ctx, yaml(shop))); again.Changed || again.Revision != 1 {
		t.Errorf("the same policy again: %v", again)
	}
	must(r.DeletePolicy(r.ctx, &v1.DeletePolicyRequest{Agent: "shop"}))
	r.want(deny, call("", "look", ""))
	wantError(t, errOf(r.GetPolicy(r.ctx, &v1.GetPolicyRequest{Agent: "shop"})), codes.NotFound, "deleted")
	wantError(t, errOf(r.RollbackPolicy(r.ctx, &v1.RollbackPolicyRequest{Agent: "shop", Revision: 9})), codes.NotFound, "no revision 9")
	must(r.RollbackPolicy(r.ctx, &v1.RollbackPolicyRequest{Agent: "shop", Revision: 1}))
	if got := must(r.GetPolicy(r.ctx, &v1.GetPolicyRequest{Agent: "shop"})); got.Yaml != commented || r.want(allow, call("", "look", "")).PolicyRevision != 3 {
		t.Errorf("after the rollback: %v", got)
	}

	var got []string
	admin, request := must(r.ListKeys(r.ctx, &v1.ListKeysRequest{})).Keys[0], &v1.ListRevisionsRequest{Agent: "shop", PageSize: 2}
	for more := true; more; more = request.PageToken != "" {
		page := must(r.ListRevisions(r.ctx, request))
		for _, c := range page.Revisions {
			got = append(got, fmt.Sprint(c.Revision, " ", c.Summary, " ", c.KeyId == admin.Id))
		}
		request.PageToken = page.NextPageToken
	}
	if want := []string{"3 roll back to revision 1 true", "2 delete true", "1 apply true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEditsAtOnceOnTwoReplicasLoseNothing(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	replicas := []*replica{start(t, url), start(t, url)}
	apply(shop, replicas[0])
	var wg sync.WaitGroup
	for i := range 12 {
		r := replicas[i%2]
		wg.Go(func() {
			must(r.CreateConstraint(r.ctx, &v1.CreateConstraintRequest{Agent: "shop", Constraint: &v1.Constraint{Id: fmt.Sprint("c", i), Require: "false"}}))
		})
	}
	wg.Wait()
	for _, r := range replicas {
		eventually(t, "all are live", func() bool { return len(must(r.Evaluate(r.ctx, call("", "look", ""))).Findings) == 12 })
	}

	r := replicas[0]
	first := must(r.ListConstraints(r.ctx, &v1.ListConstraintsRequest{Agent: "shop", PageSize: 7}))
	must(r.DeleteConstraint(r.ctx, &v1.DeleteConstraintRequest{Agent: "shop", Id: first.Constraints[0].Id}))
	if rest := must(r.ListConstraints(r.ctx, &v1.ListConstraintsRequest{Agent: "shop", PageToken: first.NextPageToken})); len(rest.Constraints) != 5 || rest.Revision != 13 {
		t.Errorf("the second page is %v", rest)
	}
	wantError(t, errOf(r.CreateConstraint(r.ctx, &v1.CreateConstraintRequest{Agent: "shop", Constraint: first.Constraints[1]})), codes.AlreadyExists, first.Constraints[1].Id)
}

func TestUpdateConstraintFollowsItsMask(t *testing.T) {
	t.Parallel()
	r, hour, minute := serve(t), durationpb.New(time.Hour), durationpb.New(time.Minute)
	for _, c := range []struct {
		mask        []string
		given, want *v1.Constraint
	}{
		{nil, &v1.Constraint{Tools: []string{"look"}, Limit: &v1.Limit{Window: minute}}, &v1.Constraint{Tools: []string{"look"}, Message: "No.", Limit: &v1.Limit{Max: "5", Window: minute}}},
		{[]string{"message", "limit.max"}, &v1.Constraint{When: "false", Limit: &v1.Limit{Max: "6"}}, &v1.Constraint{Tools: []string{"pay"}, Limit: &v1.Limit{Max: "6", Window: hour}}},
		{[]string{"*"}, &v1.Constraint{Require: "true"}, &v1.Constraint{Require: "true"}},
		{[]string{"mesage"}, &v1.Constraint{}, nil},
		{[]string{"require"}, &v1.Constraint{Require: "true"}, nil},
	} {
		apply(shop+"constraints: [{id: a, tools: [pay], message: No., limit: {max: 5, window: 1h}}]", r)
		c.given.Id = "a"
		reply, err := r.UpdateConstraint(r.ctx, &v1.UpdateConstraintRequest{Agent: "shop", Constraint: c.given, UpdateMask: &fieldmaskpb.FieldMask{Paths: c.mask}})
		if c.want == nil {
			wantError(t, err, codes.InvalidArgument, c.mask[0])
			continue
		}
		c.want.Id = "a"
		if stored := must(r.GetConstraint(r.ctx, &v1.GetConstraintRequest{Agent: "shop", Id: "a"})).Constraint; !proto.Equal(stored, c.want) || !proto.Equal(reply.GetConstraint(), c.want) {
			t.Errorf("%v: got %v, %v; want %v", c.mask, stored, err, c.want)
		}
	}
}

func TestTestPolicyRunsBesideTheSharedPolicy(t *testing.T) {
	t.Parallel()
	tested := shop + "tests: [{name: looking, tool: look, want: allow}]"
	r := serve(t, tested)
	stored := &v1.TestPolicyRequest{Source: &v1.TestPolicyRequest_Agent{Agent: "shop"}}
	if reply := must(r.TestPolicy(r.ctx, stored)); !reply.Passed || len(reply.Results) != 1 {
		t.Errorf("got %v", reply)
	}
	apply(`{agent: "*", constraints: [{id: frozen, require: "false"}]}`, r)
	draft := &v1.TestPolicyRequest{Source: &v1.TestPolicyRequest_Yaml{Yaml: tested}}
	if reply := must(r.TestPolicy(r.ctx, draft)); reply.Passed {
		t.Errorf("got %v", reply)
	}
	draft.Tests = []*v1.PolicyTest{{Name: "frozen", Tool: "look", Want: deny}}
	if reply := must(r.TestPolicy(r.ctx, draft)); !reply.Passed || reply.Results[0].Name != "frozen" {
		t.Errorf("got %v", reply)
	}
}
