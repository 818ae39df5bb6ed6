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
	decide := func(encoded []byte) (bool, error) {
		var r v1.EvaluateRequest
		err := proto.Unmarshal(encoded, &r)
		call := agent.Converse(r.History, transcript.NewHistory(r.History.Messages)).Propose(engine.Request{Proposal: r.Proposal})
		call.Now = time.Now()
		return call.Decide(nil).Response.Verdict == v1.Verdict_VERDICT_ALLOW, err
	}
	for history := range 2 {
		calls := newScript(contender{encode: asEvaluate}, newWorkload("", false, history))
		if err := calls.agree(func() ask { return decide }); err != nil {
			t.Error(err)
		}
		for _, always := range []bool{true, false} {
			if calls.agree(func() ask { return func([]byte) (bool, error) { return always, nil } }) == nil {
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
	contenders, all := []contender{echo(), interlock(tools), opa("", false), opa("", true), cerbos("", true)}, results{}
	for i, rates := range [][]float64{{900}, {10, 60, 500}, {120}, {20}, {1, 30, 31}} {
		for _, rate := range rates {
			pair := [2]string{"w", contenders[i].name}
			all[pair] = append(all[pair], [figures]float64{perSecond: rate})
		}
	}
	if on, off := all.ratio("w", "w", contenders, true), all.ratio("w", "w", contenders, false); on != 2 || off != 0.5 {
		t.Errorf("got %v and %v", on, off)
	}
}

func TestAServerThatExitsIsReportedWithItsOutput(t *testing.T) {
	err := interlock(tools, "sh", "-c", "echo no licence").run(context.Background(), newWorkload("", false, 0), nil)
	if err == nil || !strings.Contains(err.Error(), "no licence") {
		t.Errorf("got %v", err)
	}
}
