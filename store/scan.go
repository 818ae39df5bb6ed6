package store

import (
	"context"
	"time"

	"github.com/google/uuid"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

const scanPage = 256

// live selects the steps of these agents, or of all, in a period.
func live(agents []string, from, to uuid.UUID) *postgres.Where {
	w := &postgres.Where{}
	w.Agents(agents)
	w.And("id >= ? AND id < ? AND NOT test AND kind <> ?", from, to, audit.Late)
	w.And("(kind <> ? OR session IS NOT NULL)", audit.Output) // A session remembers what it showed.
	return w
}

// CountDecisions counts the live decisions that Scan would find in the period.
func (s *Store) CountDecisions(ctx context.Context, agents []string, from, to time.Time) (n int64, err error) {
	w := live(agents, audit.FirstID(from), audit.FirstID(to))
	w.And("kind = ?", audit.Decision)
	err = s.db.Slow.One(ctx, `SELECT count(*) FROM records`+w.String(), w.Args(), &n)
	return n, err
}

// Scan yields the steps of a period in order of time, each session's from its beginning. It holds
// no connection while yield runs, and keeps in memory only the sessions that it is in the middle of.
func (s *Store) Scan(ctx context.Context, agents []string, from, to time.Time, yield func(session.Step) error) error {
	sc := scan{Store: s, to: audit.FirstID(to), yield: yield, sessions: map[string]span{}}
	return sc.pages(ctx, func() *postgres.Where { return live(agents, audit.FirstID(from), sc.to) }, false)
}

type scan struct {
	*Store
	to       uuid.UUID
	yield    func(session.Step) error
	sessions map[string]span
	messages messageCache
}

// A span is the first and the last record of a session, up to the end of the scan.
type span struct{ first, last uuid.UUID }

func sessionOf(r *audit.Record) string {
	if r.Session == nil {
		return ""
	}
	return string(r.Session) + r.Agent
}

// pages yields the steps that a selection leaves. earlier means that they come before the period.
func (sc *scan) pages(ctx context.Context, selection func() *postgres.Where, earlier bool) error {
	after := ""
	for {
		records, next, err := sc.db.Records(ctx, tables.RecordQuery{Where: selection(), Size: scanPage, After: after})
		if err != nil {
			return err
		}
		if err := sc.page(ctx, records, earlier); err != nil {
			return err
		}
		if next == "" {
			return nil
		}
		after = next
	}
}

func (sc *scan) page(ctx context.Context, records []audit.Record, earlier bool) error {
	steps, err := sc.decode(ctx, records)
	if err != nil {
		return err
	}
	firstHere, err := sc.addSessions(ctx, records)
	if err != nil {
		return err
	}
	for i, step := range steps {
		r := &records[i]
		span := sc.sessions[step.Session]
		if firstHere[step.Session] == r.ID && span.first != r.ID {
			if err := sc.stepsBefore(ctx, r, span.first); err != nil {
				return err
			}
		}
		step.Earlier = earlier
		step.Last = span.last == r.ID
		if err := sc.emit(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// stepsBefore yields the steps of r's session from its first record up to r.
func (sc *scan) stepsBefore(ctx context.Context, r *audit.Record, first uuid.UUID) error {
	return sc.pages(ctx, func() *postgres.Where {
		w := live([]string{r.Agent}, first, r.ID)
		w.And("session = ?", r.Session)
		return w
	}, true)
}

func (sc *scan) decode(ctx context.Context, records []audit.Record) ([]session.Step, error) {
	steps := make([]session.Step, len(records))
	var decisions []*v1.Decision
	for i := range records {
		r := &records[i]
		step := &steps[i]
		*step = session.Step{Time: audit.TimeOf(r.ID), Agent: r.Agent, Session: sessionOf(r), Erased: r.Erasure != 0}
		if r.Kind == audit.Event {
			step.Event = &storagev1.EventRecord{}
			if err := sc.db.OpenRecord(r, step.Event); err != nil {
				return nil, err
			}
			continue
		}
		step.Decision = &storagev1.DecisionRecord{}
		if err := sc.db.OpenRecord(r, step.Decision); err != nil {
			return nil, err
		}
		decisions = append(decisions, step.Decision.Decision)
	}
	return steps, sc.addLaterRecords(ctx, decisions, false)
}

// addSessions finds the spans of the sessions that are new to the scan, and returns their first records here.
func (sc *scan) addSessions(ctx context.Context, records []audit.Record) (map[string]uuid.UUID, error) {
	firstHere := map[string]uuid.UUID{}
	var agents []string
	var hashes [][]byte
	for i := range records {
		r := &records[i]
		if _, known := sc.sessions[sessionOf(r)]; !known && r.Session != nil {
			sc.sessions[sessionOf(r)] = span{}
			firstHere[sessionOf(r)] = r.ID
			agents = append(agents, r.Agent)
			hashes = append(hashes, r.Session)
		}
	}
	if len(firstHere) == 0 {
		return firstHere, nil
	}
	var r audit.Record
	var found span
	return firstHere, sc.db.Slow.Each(ctx, `SELECT s.agent, s.session, r.ids[1], r.ids[cardinality(r.ids)] FROM unnest($1::text[], $2::bytea[]) AS s (agent, session),
			LATERAL (SELECT array_agg(id ORDER BY id) FILTER (WHERE agent = s.agent AND id < $3 AND NOT test AND kind <> $4) AS ids
				FROM records WHERE session = s.session) AS r`,
		[]any{agents, hashes, sc.to, audit.Late}, []any{&r.Agent, &r.Session, &found.first, &found.last}, func() error {
			sc.sessions[sessionOf(&r)] = found
			return nil
		})
}

func (sc *scan) emit(ctx context.Context, step session.Step) error {
	if err := sc.restoreCached(ctx, &sc.messages, step.Decision); err != nil {
		return err
	}
	step.Erased = step.Erased || step.Decision.GetDecision().GetErased()
	if step.Last {
		delete(sc.sessions, step.Session)
	}
	return sc.yield(step)
}
