package server

import (
	"cmp"
	"context"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/refusal"
)

func (s adminService) SuggestPolicy(ctx context.Context, r *v1.SuggestPolicyRequest) (*v1.SuggestPolicyResponse, error) {
	if err := callerOf(ctx).reach("agent", r.Agent); err != nil {
		return nil, err
	}
	if r.Agent == engine.Everyone {
		return nil, refusal.Invalid(`agent must name one agent, since the policy for "*" has no tools`)
	}
	options := author.Options{Agent: r.Agent, Limits: s.config.Limits.Limits}
	if err := options.AddDomains(r.Domains); err != nil {
		return nil, refusal.Invalid("domains: %v", err)
	}
	declared, err := s.catalog.LoadTools(ctx, r.Agent, r.Tools)
	if err != nil {
		return nil, err
	}
	options.Tools, options.Schemas = declared.Source.Tools, declared.Schemas()
	draft, err := author.Suggest(ctx, options, nil)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), refusal.Invalid("%v", err))
	}
	reply := &v1.SuggestPolicyResponse{Yaml: string(draft.YAML)}
	for _, warning := range declared.Warnings {
		reply.Warnings = append(reply.Warnings, policy.Describe(warning))
	}
	if doubt := draft.Doubt(); doubt != "" {
		reply.Warnings = append(reply.Warnings, doubt)
	}
	return reply, nil
}

// document is the source of a request that holds a policy only as text.
type document string

func (d document) GetYaml() string     { return string(d) }
func (document) GetPolicy() *v1.Policy { return nil }

func (s adminService) ListArguments(ctx context.Context, r *v1.ListArgumentsRequest) (*v1.ListArgumentsResponse, error) {
	d, err := s.load(ctx, document(r.Yaml))
	if err != nil {
		return nil, err
	}
	return &v1.ListArgumentsResponse{Tools: author.Arguments(callerOf(ctx).toolsUnder(d), d.Schemas())}, nil
}

func (s adminService) SuggestRule(ctx context.Context, r *v1.SuggestRuleRequest) (*v1.SuggestRuleResponse, error) {
	if r.Rule.GetKind() == v1.RuleKind_RULE_KIND_JUDGE && s.config.Judge == nil {
		return nil, errNoJudge("RULE_KIND_JUDGE")
	}
	d, err := s.load(ctx, document(r.Yaml))
	if err != nil {
		return nil, err
	}
	target := author.Target{Policy: d.Policy, Text: r.Yaml, Tools: callerOf(ctx).toolsUnder(d), Limits: s.config.Limits.Limits}
	reply, err := author.SuggestRule(ctx, target, r.Rule)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), refusal.Invalid("%v", err))
	}
	return reply, nil
}

// toolsUnder returns a draft's tools, or for the shared policy those of the agents that the key covers.
func (c caller) toolsUnder(d catalog.Draft) (tools []author.Declaration) {
	policies := []*engine.Policy{d.Policy}
	if d.Source.Agent == engine.Everyone {
		for _, agent := range c.governed() {
			if p := c.snapshot.Policy(agent); p != nil {
				policies = append(policies, p)
			}
		}
	}
	isListed := map[string]bool{}
	for _, p := range policies {
		for _, tool := range p.Source.Tools {
			if !isListed[tool.Name] {
				isListed[tool.Name], tools = true, append(tools, author.Declaration{Agent: p.Source.Agent, Tool: tool})
			}
		}
	}
	return tools
}
