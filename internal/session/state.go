// Package session holds what a session has spent and seen, as plain values.
//
// A [State] is its entries applied in order. A decision reads the state and describes its effect
// as a [Change], whose entry is applied only once it has been committed.
package session

import (
	"maps"
	"slices"
	"time"

	"github.com/cockroachdb/apd/v3"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
)

// A State is a session as of some entry. The zero value is a session that has not started.
// Its exported fields are for reading only.
type State struct {
	Identity *storagev1.Identity
	Totals   *v1.Totals
	Updated  time.Time
	// Active is Updated, but for the server's closing of a silent session.
	Active time.Time
	// Labels and Offered are sorted.
	Labels, Offered []string
	// Sensitive has the values that results have shown, oldest first.
	Sensitive []*storagev1.SensitiveValue
	// Showings counts the entries that have one, and ShownBytes adds up their sizes.
	Showings   int
	ShownBytes int64

	// steps counts the entries that changed it.
	steps int32
	// uncounted is the number of calls that ran only because of test mode.
	uncounted int64
	acting    *storagev1.Acting
	answers   map[AnswerDigest]time.Time
	// roster is set in the state of a task's log.
	roster roster

	calls      map[string]Call // by audit ID
	requests   map[string]request
	retries    map[string][]string // the audit IDs of a call's later allows, by that of its first
	sensitive  map[sensitiveKey]bool
	modelCalls map[string]bool
	spent      map[string]*apd.Decimal // by counter, windowed ones too: a revision may drop the window
	recent     []recentCall
	writes     map[digest.Sum]bool // each that was unlike any before it
	approvals  approvals
	allowed    []Allowed
	denials    map[string]*storagev1.Denial // by subject
}

// A Call is what a later report or retry needs to know of a live decision.
type Call struct {
	AuditID  string
	Tool     string
	Counted  bool
	Charges  []*storagev1.Charge
	Time     time.Time
	Reported bool
	refunded bool
	// uncounted is that of storagev1.Call.
	uncounted int32
	// result is the digest of the latest that was reported.
	result []byte
	// first is the audit ID of the decision that first allowed the call, if this one allowed it again.
	first string
	// labelsIfRun are for a call that was put to the host's user.
	labelsIfRun []string
	// allow is nil unless a retry can use this decision.
	allow *allow
}

// MayRun reports whether the decision let a tool run.
func (c Call) MayRun() bool { return c.Counted || c.uncounted > 0 || c.first != "" }

// Apply moves the state past one entry, which must not be changed afterwards.
func (s *State) Apply(e *storagev1.SessionEntry) {
	if e.Time == nil {
		return
	}
	if e.Erases {
		*s = State{}
	}
	s.steps++
	s.Totals = e.Totals
	s.Updated = e.Time.AsTime()
	if e.Totals.GetEndState() != abandoned {
		s.Active = s.Updated
	}
	if e.Identity != nil {
		s.Identity = e.Identity
	}
	s.Labels = union(s.Labels, e.NewLabels)
	s.Offered = union(s.Offered, e.NewOfferedTools)
	if e.Call != nil {
		s.addCall(e)
	}
	for _, v := range e.NewSensitiveValues {
		s.addSensitive(v)
	}
	if e.ReportedCall != "" {
		s.reportCall(e.ReportedCall, e.Refund)
	}
	if call, isKnown := s.calls[e.Result.GetAuditId()]; isKnown && e.Result != nil {
		call.result = e.Result.Digest
		s.calls[call.AuditID] = call
	}
	if e.ModelCall != nil {
		put(&s.modelCalls, string(e.ModelCall), true)
	}
	for _, a := range e.Approvals {
		s.approvals.put(a)
	}
	for _, denial := range e.Denials {
		put(&s.denials, string(denial.Subject), denial)
	}
	s.applyToTask(e)
}

// applyToTask takes the part of an entry that other members of a task read.
func (s *State) applyToTask(e *storagev1.SessionEntry) {
	if e.Acting != nil {
		s.acting = e.Acting
	}
	if e.Showing != nil {
		s.Showings++
		s.ShownBytes += e.Showing.Bytes
	}
	for _, answer := range e.Answers {
		put(&s.answers, AnswerDigest(answer), s.Updated)
	}
	for _, p := range e.Progress {
		s.roster.apply(p)
	}
}

func (s *State) addCall(e *storagev1.SessionEntry) {
	c := e.Call
	call := Call{AuditID: c.AuditId, Tool: c.Tool, Counted: c.Counted, Charges: c.Charges, Time: s.Updated, labelsIfRun: c.LabelsIfRun, uncounted: c.Uncounted}
	s.uncounted += int64(c.Uncounted)
	if c.Replayable {
		call.first = c.RetryOf
		call.allow = allowOf(e)
	}
	put(&s.calls, c.AuditId, call)
	if c.Request != nil {
		s.addRequest(c)
	}
	if c.RetryOf == "" && (call.MayRun() || c.Allowed != nil) {
		s.allowed = append(s.allowed, Allowed{Allowed: c.Allowed, AuditID: c.AuditId, Tool: c.Tool, Time: s.Updated})
	}
	s.charge(c.Charges, add)
	if c.Likeness != nil {
		s.addRecent(c)
	}
}

// reportCall gives the outcome to every decision that allowed the one call.
func (s *State) reportCall(auditID string, refund bool) {
	for _, c := range s.decisionsOf(auditID) {
		c.Reported = true
		c.refunded = refund
		put(&s.calls, c.AuditID, c)
		if refund {
			s.charge(c.Charges, subtract)
			s.forgetRecent(c.AuditID)
			s.uncounted -= int64(c.uncounted)
		}
	}
}

func (s *State) charge(charges []*storagev1.Charge, apply func(a, b *apd.Decimal) *apd.Decimal) {
	for _, c := range charges {
		put(&s.spent, string(c.Counter), apply(s.Spent(c.Counter), amountOf(c)))
	}
}

// Spent returns what a limit within the session has counted.
func (s *State) Spent(counter []byte) *apd.Decimal {
	if spent := s.spent[string(counter)]; spent != nil {
		return spent
	}
	return new(apd.Decimal)
}

// Call returns a live decision of this session.
func (s *State) Call(auditID string) (Call, bool) {
	c, ok := s.calls[auditID]
	return c, ok
}

const (
	open      = v1.EndState_END_STATE_UNSPECIFIED
	abandoned = v1.EndState_END_STATE_ABANDONED
)

// Ended reports whether the session's end has been reported. One that was only abandoned can go on.
func (s *State) Ended() bool {
	end := s.Totals.GetEndState()
	return end != open && end != abandoned
}

// Tainted reports whether a request's session has read outsiders' text, or has a past that nobody knows.
func (s *State) Tainted(who *v1.SessionHistory) bool {
	return s.Totals.GetTainted() || s.isUnheardOf() && who.GetResumed()
}

// isUnheardOf is also true of a parent that its child has only named.
func (s *State) isUnheardOf() bool {
	return s.Identity == nil || InTask(s.Link()) && s.acting == nil && !s.Identity.RouteFixed
}

// Route returns the route of a call that asks for the given one.
func (s *State) Route(requested string) string {
	if s.Identity.GetRouteFixed() {
		return s.Identity.Route
	}
	return requested
}

// Clone returns a state to which entries can be applied without changing s.
func (s *State) Clone() *State {
	c := *s
	c.calls = maps.Clone(s.calls)
	c.requests = maps.Clone(s.requests)
	c.modelCalls = maps.Clone(s.modelCalls)
	c.spent = maps.Clone(s.spent)
	c.retries = maps.Clone(s.retries)
	c.sensitive = maps.Clone(s.sensitive)
	c.writes = maps.Clone(s.writes)
	c.Sensitive = slices.Clip(s.Sensitive)
	c.recent = slices.Clone(s.recent)
	c.approvals = s.approvals.clone()
	c.allowed = s.Allowed()
	c.denials = maps.Clone(s.denials)
	c.answers = maps.Clone(s.answers)
	c.roster = s.roster.clone()
	return &c
}

// union leaves both lists as they are.
func union(sorted, more []string) []string {
	if len(more) == 0 {
		return sorted
	}
	all := slices.Concat(sorted, more)
	slices.Sort(all)
	return slices.Compact(all)
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
