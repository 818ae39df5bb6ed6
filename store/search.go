package store

import (
	"context"
	"time"

	"github.com/google/uuid"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

var kinds = map[v1.DecisionKind]audit.Kind{
	v1.DecisionKind_DECISION_KIND_CALL: audit.Decision, v1.DecisionKind_DECISION_KIND_OUTPUT: audit.Output, v1.DecisionKind_DECISION_KIND_TOOLS: audit.Offer,
}

// Decisions lists the decisions of these agents, or of all, without their messages. It ignores the
// filter's own agent, text and paging, and goes only partly by its finding_mode.
func (s *Store) Decisions(ctx context.Context, agents []string, f *v1.ListDecisionsRequest, newestFirst bool, p Page) ([]*v1.Decision, string, error) {
	decisions, next, err := s.briefs(ctx, agents, f, newestFirst, p)
	if err != nil {
		return nil, "", err
	}
	return decisions, next, s.addLaterRecords(ctx, decisions, false)
}

// A search reads at most searchPages pages of searchPage records for one page of results.
const searchPages, searchPage = 4, 1000

// Search is Decisions, newest first, for those that match. Its page may be short and yet not the
// last. Unless it is, reached is the time of the oldest record that has been read.
func (s *Store) Search(ctx context.Context, agents []string, f *v1.ListDecisionsRequest, p Page, match func(*v1.Decision) bool) (found []*v1.Decision, next string, reached time.Time, err error) {
	next = p.After
	for range searchPages {
		var read []*v1.Decision
		read, next, err = s.briefs(ctx, agents, f, true, Page{Size: searchPage, After: next})
		if err != nil {
			return nil, "", reached, err
		}
		for i, d := range read {
			if match(d) {
				found = append(found, d)
			}
			if len(found) == p.Size && i < len(read)-1 {
				next = d.AuditId
				break
			}
		}
		if next == "" || len(found) == p.Size || len(found) > 0 && len(read) < searchPage { // The records are large.
			break
		}
	}
	if id, err := uuid.Parse(next); err == nil {
		reached = audit.TimeOf(id)
	}
	return found, next, reached, s.addLaterRecords(ctx, found, false)
}

func (s *Store) briefs(ctx context.Context, agents []string, f *v1.ListDecisionsRequest, newestFirst bool, p Page) ([]*v1.Decision, string, error) {
	var w postgres.Where
	w.Agents(agents)
	w.AndIf(f.Kind == 0, "kind IN (?, ?)", audit.Decision, audit.Output)
	w.AndIf(f.Kind != 0, "kind = ?", kinds[f.Kind])
	w.AndIf(f.SessionId != "", "session = ?", s.db.SessionHash(f.SessionId))
	w.AndIf(f.Tool != "", "tool = ?", postgres.Column(f.Tool))
	w.AndIf(f.Verdict != 0, "verdict = ?::integer", int32(f.Verdict))
	w.AndIf(f.Live, "NOT test")
	// An enforced finding lets no call through, so this spares a search most of what it would pass over.
	w.AndIf(f.FindingMode == v1.Mode_MODE_ENFORCE, "verdict > 1 OR kind = ?", audit.Output)
	w.Period(f.StartTime, f.EndTime)
	either := whereTagged(&w, tagsOf(f))
	found, next, err := s.db.Records(ctx, tables.RecordQuery{Where: &w, Either: either, NewestFirst: newestFirst, Size: p.Size, After: p.After})
	if err != nil {
		return nil, "", err
	}
	decisions := make([]*v1.Decision, len(found))
	for i := range found {
		var record storagev1.DecisionRecord
		if err := s.db.OpenRecord(&found[i], &record); err != nil {
			return nil, "", err
		}
		decisions[i] = record.Decision
		record.Decision.History.Messages = nil
		if record.Decision.Output != nil && !f.WithOutput {
			record.Decision.Output = &v1.CheckedOutput{}
		}
	}
	return decisions, next, nil
}
