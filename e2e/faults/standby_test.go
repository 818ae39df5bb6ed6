//go:build linux

package faults

import (
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A commit becomes visible on the primary when its wait for the standby is cancelled. No answer
// may rest on it, or the session would get its one call again after a failover.
func TestNoAnswerRestsOnACommitThatTheStandbyLacks(t *testing.T) {
	t.Parallel()
	db := newPair(t)
	first, second := serve(t, db.front.URL), serve(t, db.front.URL)
	for _, r := range []*replica{first, second} {
		r.apply("{agent: shop, tools: [{name: pay}], budgets: [{tool_calls: 1}]}")
	}
	request := call("s", "r", "pay", "{}")

	db.link.SetDown(true)
	// The first replica makes the commit, and the second finds it.
	for _, r := range []*replica{first, second} {
		replies := make(chan *v1.EvaluateResponse, 1)
		go func() {
			reply, _ := r.Evaluate(asAdmin, request)
			replies <- reply
		}()
		eventually(t, func() error {
			check(t, query(db.primary.admin(), "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"))
			return unless(len(replies) > 0, "the request never ended")
		})
		if reply := <-replies; reply != nil {
			t.Errorf("with the standby cut off, got %v", reply)
		}
		await(t, db.primary.admin(), "SELECT count(*) = 1 FROM session_log")
	}

	db.failOver()
	first.want(allow, call("s", "other", "pay", "{}"))
	second.want(deny, request)
}

func TestAReplicaWithNoCallsIsNotReadyWhileTheStandbyIsDown(t *testing.T) {
	t.Parallel()
	db := newPair(t)
	r := serve(t, db.front.URL)
	r.awaitReady(true)
	db.link.SetDown(true)
	r.awaitReady(false)
	db.link.SetDown(false)
	r.awaitReady(true)
}
