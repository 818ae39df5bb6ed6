package store

import (
	"context"
	"errors"
	"time"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// proposalBytes bounds the records that one call of Proposals reads.
const proposalBytes = 16 << 20

// Proposals returns the calls of some decisions, by audit ID. It leaves out those that were pruned
// or erased, and the oldest if they are too large together.
func (s *Store) Proposals(ctx context.Context, auditIDs []string) (map[string]*v1.ToolCallProposal, error) {
	proposals := map[string]*v1.ToolCallProposal{}
	var r audit.Record
	return proposals, s.db.Quick.Each(ctx, `SELECT `+tables.RecordColumns+`, body FROM (
			SELECT *, sum(octet_length(body)) OVER (ORDER BY id DESC) AS bytes FROM records
			WHERE id = ANY ($1::text[]::uuid[]) AND kind = $2 AND erasure IS NULL) AS r WHERE bytes <= $3`,
		[]any{auditIDs, audit.Decision, proposalBytes}, tables.RecordFields(&r), func() error {
			var record storagev1.DecisionRecord
			err := s.db.OpenRecord(&r, &record)
			proposals[r.ID.String()] = record.Decision.GetProposal()
			return err
		})
}

// A TokenPeriod is one stretch of time in which an agent's use of the judge is counted.
type TokenPeriod struct {
	Agent  string
	Start  time.Time
	Length time.Duration
}

func (p TokenPeriod) columns(more ...any) []any {
	return append([]any{postgres.Column(p.Agent), int64(p.Length / time.Second), p.Start}, more...)
}

// ReserveJudgeTokens adds to a period's count, unless that has reached ceiling. A replica whose clock
// is behind adds to the later period.
func (s *Store) ReserveJudgeTokens(ctx context.Context, p TokenPeriod, tokens, ceiling int64) (fits bool, err error) {
	if ceiling <= 0 {
		return false, nil
	}
	err = s.db.Quick.One(ctx, `INSERT INTO judge_tokens AS t VALUES ($1, $2, $3, $4) ON CONFLICT (agent, seconds) DO UPDATE
		SET tokens = $4 + CASE WHEN t.start < $3 THEN 0 ELSE t.tokens END, start = greatest(t.start, $3)
		WHERE t.start < $3 OR t.tokens < $5 RETURNING true`, p.columns(tokens, ceiling), &fits)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return fits, err
}

// SettleJudgeTokens corrects a period's count, unless that period is over.
func (s *Store) SettleJudgeTokens(ctx context.Context, p TokenPeriod, difference int64) error {
	return s.db.Quick.Exec(ctx, `UPDATE judge_tokens SET tokens = tokens + $4 WHERE agent = $1 AND seconds = $2 AND start = $3`, p.columns(difference)...)
}
