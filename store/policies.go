package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// A Revision is a change to a policy, and the policy that it left.
type Revision struct {
	Change *v1.Revision
	// Policy is nil if the change deleted it. Source is the document that it came from, if any.
	Policy *v1.Policy
	Source string
	// Counters is nil if each is named by its limit's ID.
	Counters *storagev1.Counters
	// Fences means that the policy has what an earlier release would pass over, and FromFile that it is as
	// a file has it. Neither is read back.
	Fences, FromFile bool
}

const revisionColumns = `agent, revision, created_at, key_id, summary, policy IS NULL`

// Revision returns one revision of an agent's policy, or the latest for 0.
func (s *Store) Revision(ctx context.Context, agent string, revision int32) (Revision, error) {
	r := Revision{Change: &v1.Revision{}}
	var created time.Time
	var policy, source, counters []byte
	c := r.Change
	err := s.db.Quick.One(ctx, `SELECT `+revisionColumns+`, policy, source, counters FROM revisions
			WHERE agent = $1 AND revision = coalesce(nullif($2, 0), (SELECT revision FROM policies WHERE agent = $1))`,
		[]any{postgres.Column(agent), revision}, &c.Agent, &c.Revision, &created, &c.KeyId, &c.Summary, &c.Deleted, &policy, &source, &counters)
	if err != nil {
		return r, err
	}
	c.CreateTime = timestamppb.New(created)
	r.Source = string(source)
	if counters != nil {
		r.Counters = &storagev1.Counters{}
		if err := tables.Decode(counters, r.Counters); err != nil {
			r.Counters = nil
			return r, err
		}
	}
	r.Policy, err = decodePolicy(policy)
	return r, err
}

// RevisionsAfter yields the revisions of an agent's policy that follow one, oldest first, with only
// their number, time and policy. One that did not delete the policy has none if it is damaged.
func (s *Store) RevisionsAfter(ctx context.Context, agent string, after int32, yield func(Revision)) error {
	var number int32
	var created time.Time
	var policy []byte
	return s.db.Slow.Each(ctx, `SELECT revision, created_at, policy FROM revisions WHERE agent = $1 AND revision > $2 ORDER BY revision`,
		[]any{postgres.Column(agent), after}, []any{&number, &created, &policy}, func() error {
			p, _ := decodePolicy(policy)
			yield(Revision{Change: &v1.Revision{Revision: number, CreateTime: timestamppb.New(created), Deleted: policy == nil}, Policy: p})
			return nil
		})
}

// Policies lists the latest change of each agent that has a policy, by name. After is an agent.
// With agents it keeps to those.
func (s *Store) Policies(ctx context.Context, agents []string, p Page) ([]*v1.Revision, error) {
	var w postgres.Where
	w.Agents(agents)
	w.And("policy IS NOT NULL AND agent > ?", postgres.Column(p.After))
	return s.revisions(ctx, `SELECT `+revisionColumns+` FROM policies NATURAL JOIN revisions`+w.String()+`ORDER BY agent LIMIT `+strconv.Itoa(p.Size), w.Args()...)
}

// LatestRevisions returns the latest change of every agent that has had a policy.
func (s *Store) LatestRevisions(ctx context.Context) ([]*v1.Revision, error) {
	return s.revisions(ctx, `SELECT `+revisionColumns+` FROM policies NATURAL JOIN revisions`)
}

// Revisions lists the changes to an agent's policy, newest first. After is a revision's number.
func (s *Store) Revisions(ctx context.Context, agent string, p Page) ([]*v1.Revision, error) {
	before, _ := strconv.ParseInt(p.After, 10, 32)
	return s.revisions(ctx, `SELECT `+revisionColumns+` FROM revisions WHERE agent = $1 AND ($2 = 0 OR revision < $2) ORDER BY revision DESC LIMIT $3`, postgres.Column(agent), before, p.Size)
}

func (s *Store) revisions(ctx context.Context, sql string, args ...any) (found []*v1.Revision, err error) {
	var c v1.Revision
	var created time.Time
	err = s.db.Quick.Each(ctx, sql, args, []any{&c.Agent, &c.Revision, &created, &c.KeyId, &c.Summary, &c.Deleted}, func() error {
		c.CreateTime = timestamppb.New(created)
		found = append(found, proto.CloneOf(&c))
		return nil
	})
	return found, err
}

// AddRevisions stores and logs all of some revisions, or returns ErrStale if the number of any is taken.
// It does so too if any of the revisions that are to stay in force has been replaced.
func (s *Store) AddRevisions(ctx context.Context, revisions []Revision, staying ...*v1.Revision) error {
	agents, numbers := columnsOf(staying)
	return s.db.Configure(ctx, func(ctx context.Context, tx *tables.ConfigTx) (refusal, err error) {
		var isStale bool
		err = tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM policies JOIN unnest($1::text[], $2::integer[]) AS s (agent, number) USING (agent) WHERE revision <> number)`,
			agents, numbers).Scan(&isStale)
		if err != nil {
			return nil, err
		}
		if isStale {
			return ErrStale, nil
		}
		for _, r := range revisions {
			if refusal, err := addRevision(ctx, tx, r); refusal != nil || err != nil {
				return refusal, err
			}
		}
		if slices.ContainsFunc(revisions, func(r Revision) bool { return r.Fences }) {
			return nil, tx.Fence(ctx)
		}
		return nil, nil
	})
}

func columnsOf(revisions []*v1.Revision) (agents []string, numbers []int32) {
	for _, r := range revisions {
		agents, numbers = append(agents, r.Agent), append(numbers, r.Revision)
	}
	return agents, numbers
}

func addRevision(ctx context.Context, tx *tables.ConfigTx, r Revision) (refusal, err error) {
	policy, err := encodePolicy(r.Policy)
	if err != nil {
		return nil, err
	}
	counters, err := proto.Marshal(r.Counters)
	if err != nil {
		return nil, err
	}
	c := r.Change
	added, err := tx.Exec(ctx, `INSERT INTO revisions (agent, revision, key_id, summary, policy, source, counters)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
		c.Agent, c.Revision, c.KeyId, c.Summary, policy, []byte(r.Source), counters)
	if err != nil {
		return nil, err
	}
	if added.RowsAffected() == 0 {
		return ErrStale, nil
	}
	_, err = tx.Exec(ctx, `INSERT INTO policies (agent, revision, file_revision) VALUES ($1, $2, CASE WHEN $3 THEN $2::integer END)
		ON CONFLICT (agent) DO UPDATE SET revision = $2, file_revision = coalesce(excluded.file_revision, policies.file_revision)`, c.Agent, c.Revision, r.FromFile)
	if err != nil {
		return nil, err
	}
	logged := &v1.Revision{Agent: c.Agent, Revision: c.Revision, KeyId: c.KeyId, Summary: c.Summary, Deleted: r.Policy == nil}
	return nil, tx.Record(ctx, &v1.Change{KeyId: c.KeyId, Event: &v1.Change_Policy{Policy: logged}})
}

// LastFile returns the policy of the latest revision that was as a file had it, or nil.
func (s *Store) LastFile(ctx context.Context, agent string) (*v1.Policy, error) {
	var policy []byte
	err := s.db.Quick.One(ctx, `SELECT policy FROM policies p JOIN revisions r ON r.agent = p.agent AND r.revision = p.file_revision WHERE p.agent = $1`,
		[]any{agent}, &policy)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	return decodePolicy(policy)
}

// SetLastFiles notes that stored revisions are as files have them.
func (s *Store) SetLastFiles(ctx context.Context, revisions []*v1.Revision) error {
	agents, numbers := columnsOf(revisions)
	return s.db.Quick.Exec(ctx, `UPDATE policies p SET file_revision = f.revision FROM unnest($1::text[], $2::integer[]) AS f (agent, revision)
		WHERE p.agent = f.agent AND coalesce(p.file_revision, 0) < f.revision`, agents, numbers)
}

// FromFile returns the policy that SetFromFile last gave for an agent, or nil.
func (s *Store) FromFile(ctx context.Context, agent string) (*v1.Policy, error) {
	var policy []byte
	if err := s.db.Quick.One(ctx, `SELECT from_file FROM policies WHERE agent = $1`, []any{agent}, &policy); err != nil && !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	return decodePolicy(policy)
}

// SetFromFile notes that a server has applied a file with this policy at its start.
func (s *Store) SetFromFile(ctx context.Context, p *v1.Policy) error {
	policy, err := encodePolicy(p)
	if err != nil {
		return err
	}
	return s.db.Quick.One(ctx, `UPDATE policies SET from_file = $2 WHERE agent = $1 RETURNING true`, []any{p.Agent, policy}, new(bool))
}

func encodePolicy(p *v1.Policy) ([]byte, error) {
	if p == nil {
		return nil, nil
	}
	return proto.Marshal(p)
}

func decodePolicy(data []byte) (*v1.Policy, error) {
	if data == nil {
		return nil, nil
	}
	p := &v1.Policy{}
	if err := proto.Unmarshal(data, p); err != nil {
		return nil, fmt.Errorf("%w: a policy: %w", ErrDamaged, err)
	}
	return p, nil
}
