package catalog

import (
	"context"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/refusal"
)

// A Draft is a policy that loads.
type Draft struct {
	*engine.Policy
	// Text and Doc are the document that it came from, if any.
	Text     string
	Doc      *policy.Document
	Warnings []*v1.Problem
}

// A Source is a request that holds a policy, in one of two forms.
type Source interface {
	GetYaml() string
	GetPolicy() *v1.Policy
}

// Reading a policy takes up to a hundred times its size, so those above largePolicy take turns.
const largePolicy = 256 << 10

// Load reads the policy of a request.
func (c *Catalog) Load(ctx context.Context, r Source) (Draft, error) {
	return c.inTurn(ctx, len(r.GetYaml())+proto.Size(r.GetPolicy()), func() (d Draft, _ error) {
		if r.GetPolicy() != nil {
			return c.Compile(r.GetPolicy())
		}
		if r.GetYaml() == "" {
			return d, refusal.Invalid("one of yaml and policy is required")
		}
		if err := c.checkSize(r.GetYaml()); err != nil {
			return d, err
		}
		docs := policy.Parse("", []byte(r.GetYaml()))
		if len(docs) > 1 {
			return d, refusal.Invalid("yaml holds %d documents; send one policy at a time", len(docs))
		}
		return c.LoadDocument(docs[0])
	})
}

// LoadTools reads the policy of an agent that has the tools declared in a text, and nothing else.
func (c *Catalog) LoadTools(ctx context.Context, agent, declarations string) (Draft, error) {
	return c.inTurn(ctx, len(declarations), func() (d Draft, _ error) {
		if err := c.checkSize(declarations); err != nil {
			return d, err
		}
		return c.LoadDocument(policy.ParseTools(agent, "tools", []byte(declarations)))
	})
}

func (c *Catalog) inTurn(ctx context.Context, bytes int, load func() (Draft, error)) (Draft, error) {
	if bytes > largePolicy {
		if err := c.largePolicies.Enter(ctx, "another large policy is being read"); err != nil {
			return Draft{}, err
		}
		defer c.largePolicies.Leave()
	}
	return load()
}

func (c *Catalog) checkSize(text string) error {
	switch limit, items := c.limits.PolicyBytes, policy.Items(text); {
	case len(text) > limit:
		return refusal.OverLimit("bytes in the policy", len(text), limit)
	case items > max(limit, largePolicy)/16:
		return refusal.OverLimit("lines and items in the policy", items, max(limit, largePolicy)/16)
	}
	return nil
}

// LoadDocument gives problems their places in the document.
func (c *Catalog) LoadDocument(doc *policy.Document) (Draft, error) {
	d, err := draftOf(engine.Load(doc, c.limits))
	d.Text, d.Doc = doc.Source, doc
	return d, err
}

// Compile takes a policy that came as a message, which it may change.
func (c *Catalog) Compile(source *v1.Policy) (Draft, error) {
	policy.Normalize(source)
	return draftOf(engine.Compile(source, c.limits))
}

// Recompile is Compile for a stored policy, in which at most the constraint with the ID edited is new.
func (c *Catalog) Recompile(source *v1.Policy, edited string) (Draft, error) {
	policy.Normalize(source)
	return draftOf(engine.CompileStored(source, c.limits, edited))
}

func draftOf(p *engine.Policy, problems []*v1.Problem) (Draft, error) {
	if p == nil {
		return Draft{}, errPolicy(problems)
	}
	return Draft{Policy: p, Warnings: problems}, nil
}

// source is nil in a draft that deletes.
func (d Draft) source() *v1.Policy {
	if d.Policy == nil {
		return nil
	}
	return d.Source
}
