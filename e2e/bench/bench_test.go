package main

import (
	"context"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

func TestTheEngineGivesTheVerdictsThatEachWorkloadExpects(t *testing.T) {
	agent := engine.Agent{Limits: engine.DefaultLimits}
	var problems []*v1.Problem
	if agent.Own, problems = engine.Compile(policy.Parse("", []byte(interlockPolicy(tools)))[0].Policy, agent.Limits); len(problems) > 0 {
		t.Fatal(problems)
	}
	decide := func(encoded []byte) (answer, error) {
		var r v1.EvaluateRequest
		err := proto.Unmarshal(encoded, &r)
		call := agent.Converse(r.History, transcript.NewHistory(r.History.Messages)).Propose(engine.Request{Proposal: r.Proposal})
		call.Now = time.Now()
		return answer{allowed: call.Decide(nil).Response.Verdict == v1.Verdict_VERDICT_ALLOW}, err
	}
	for history := range 2 {
		calls := newScript(contender{encode: eachAlone(asEvaluate)}, newWorkload("", false, history))
		if err := calls.agree(func() ask { return decide }); err != nil {
			t.Error(err)
		}
		for _, always := range []bool{true, false} {
			if calls.agree(func() ask { return func([]byte) (answer, error) { return answer{allowed: always}, nil } }) == nil {
				t.Errorf("a server that always says %t passes", always)
			}
		}
	}
}

func TestTheUsualHistoryHasEightKilobytes(t *testing.T) {
	if n := newWorkload("", true, 1).historyBytes(); n < 8000 || n > 8400 {
		t.Errorf("got %d bytes", n)
	}
}

func TestTheRatioIsOfMediansAndAgainstTheFastestPeerWithTheSameLogging(t *testing.T) {
	contenders, all := []contender{echo(), interlock(tools), release(""), opa("", false), opa("", true), cerbos("", true)}, results{}
	for i, rates := range [][]float64{{900}, {10, 60, 500}, {40}, {120}, {20}, {1, 30, 31}} {
		for _, rate := range rates {
			pair := [2]string{"plain", contenders[i].name}
			all[pair] = append(all[pair], [figures]float64{perSecond: rate})
		}
	}
	all[[2]string{"session", current}] = result{{perSecond: 45}}
	var out strings.Builder
	all.ratios(&out, contenders)
	for _, want := range []string{"| plain: Interlock | 2.00 | 0.50 | 1.50 |", "plain=2.00 history=NaN session=1.50"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}

func TestAHistoryIsContinuedUnderTheIDOfTheReplyBefore(t *testing.T) {
	var continued int
	id := strings.Repeat("-", len(historyMark))
	c := &caller{script: newScript(interlock(tools), newWorkload("", true, 1)), ask: func(encoded []byte) (answer, error) {
		var r v1.EvaluateRequest
		err := proto.Unmarshal(encoded, &r)
		if earlier := r.History.Messages[0].Earlier; earlier != nil {
			continued++
			if earlier.HistoryId != id || len(r.History.Messages) != 3 {
				t.Errorf("after %s, got %v", id, r.History)
			}
		}
		id = id[1:] + "x"
		return answer{historyID: []byte(id)}, err
	}}
	c.checked = false
	for range sessionCalls {
		if err := c.next(); err != nil {
			t.Fatal(err)
		}
	}
	if continued == 0 {
		t.Error("each history was sent whole")
	}
}

func TestAServerThatExitsIsReportedWithItsOutput(t *testing.T) {
	err := interlock(tools, "sh", "-c", "echo no licence").run(context.Background(), newWorkload("", false, 0), nil)
	if err == nil || !strings.Contains(err.Error(), "no licence") {
		t.Errorf("got %v", err)
	}
}
