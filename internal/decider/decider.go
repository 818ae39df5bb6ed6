// Package decider decides live requests, and records each before it is answered. run.go has the
// path that all of them take; each other file says what one kind of request decides.
package decider

import (
	"log/slog"
	"sync/atomic"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/admission"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/telemetry"
	"github.com/interlock-pdp/interlock/store"
)

// Limits bound what one request may hold.
type Limits struct {
	Messages, HostTools int
	// ContextBytes bounds all of a history but its messages, which each record stores again.
	ContextBytes int
	// HistoryBytes bounds the text of a history that is continued.
	HistoryBytes int
}

// Config holds the settings of a Decider.
type Config struct {
	Store     *store.Store
	Catalog   *catalog.Catalog
	Telemetry *telemetry.Telemetry
	Log       *slog.Logger
	Limits    Limits
	// Judge may be nil. It rules on all that is in test mode; a caller's share has the judge for the rest.
	Judge fetch.Judge
	// JudgeTimeout is the time that the judge has for one decision.
	JudgeTimeout time.Duration
	// Lookups may be nil.
	Lookups fetch.Lookups
	Watch   Watch
}

// A Decider is safe for concurrent use.
type Decider struct {
	Config
	late  *lateJudge
	lines lines
	hits  chan budgetHit
	// calls counts those decided.
	calls atomic.Int64
}

// New returns a decider, which must be stopped.
func New(c Config) *Decider {
	return &Decider{Config: c, late: newLateJudge(), hits: make(chan budgetHit, 1024)}
}

// Calls returns how many have been decided, so that work which can wait knows when to make way.
func (d *Decider) Calls() int64 { return d.calls.Load() }

// sources has the facts that any request may need.
func (d *Decider) sources(c Caller, testMode bool) fetch.Sources {
	sources := fetch.Sources{Judge: c.Share.Judge, Lookups: d.Lookups, Data: d.Catalog.AwaitData, Calls: d.Store.Proposals}
	if testMode {
		sources.Judge = c.Share.Gated(d.Judge)
	}
	return sources
}

// A Caller is who makes a request. The server has checked that its key covers the agent.
type Caller struct {
	// Person is empty unless the key names one.
	KeyID, Person string
	Key           session.Key
	// Began is when the request came.
	Began time.Time
	// Policies is the snapshot that the whole request goes by.
	Policies *catalog.Snapshot
	Share    *admission.Share
	// Ticket may be nil.
	Ticket *admission.Ticket
}

// admit counts text that is read from the database as part of the request, which may be small itself.
func (c Caller) admit(bytes int) error { return c.Ticket.Admit(c.Share, bytes) }

// arrives is the entry of a request with a history. decides is that of a session.Arrival.
func (c Caller) arrives(who *v1.SessionHistory, decides bool) entry {
	return func(logs session.Logs) (*session.Entrance, error) {
		return session.Enter(logs, session.Arrival{Who: who, Key: c.Key, Decides: decides, IsKnown: c.isKnown})
	}
}

func (c Caller) isKnown(agent string) bool { return agent != engine.Everyone && c.Policies.Has(agent) }

// located is the entry of a request with no history.
func located(name session.Name) entry {
	return func(logs session.Logs) (*session.Entrance, error) { return session.Locate(logs, name) }
}
