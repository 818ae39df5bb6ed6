package server

import (
	"context"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/session"
)

type callerService struct {
	v1.UnimplementedCallerServiceServer
	*Server
}

func (s callerService) GetCaller(ctx context.Context, _ *v1.GetCallerRequest) (*v1.GetCallerResponse, error) {
	c := callerOf(ctx)
	return &v1.GetCallerResponse{Key: c.Key, Agents: c.governed(), HasJudge: s.config.Judge != nil}, nil
}

// partnersPolicy returns nil for an agent that the key may share no task with.
func (c caller) partnersPolicy(agent string) *engine.Policy {
	if !session.Admits(c.partners(), agent) {
		return nil
	}
	return c.snapshot.Policy(agent)
}

// governed returns the agents that have a policy and that the key covers, sorted.
func (c caller) governed() []string {
	return slices.DeleteFunc(c.snapshot.Agents(), func(agent string) bool {
		return agent == engine.Everyone || c.reach("", agent) != nil
	})
}
