//go:build linux

package faults

import (
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"sync"
	"syscall"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
	"github.com/interlock-pdp/interlock/store"
)

// Evidence is what callers, the approver and the judge saw, beside what the database holds.
type evidence struct {
	answers []answer
	granted map[string]bool
	// passed has the tickets that the judge passed, and vouched those that the source did.
	passed, vouched map[string]bool
	heads           []logLine
	stops           []period
	// sentTo has each destination.
	sentTo *sync.Map
	// delivered has the session of each ticket that the model proxy gave its agent.
	delivered map[string]string

	// log has the callers' decisions, and proxied those that the model proxy asked for.
	log, proxied []record
	approvals    map[string]*v1.Approval
	// spent has the calls that each session's state counts.
	spent map[string]int64
	// batches has the hash of every link of every chain, and damage is what verifying the chains found.
	batches map[string]bool
	damage  error
}

type record struct {
	*v1.Decision
	arguments
}

// allowed leaves out a retry that was checked again, and spent nothing.
func (e *evidence) allowed() (found []record) {
	for _, r := range e.log {
		if r.Response.Verdict == allow && !r.TestMode && !r.Response.Replayed {
			found = append(found, r)
		}
	}
	return found
}

// gather follows stop. It reads the database at url through a new replica, which has nothing in memory.
func (d *deployment) gather(url string) *evidence {
	e := &evidence{
		answers: d.load.answers, stops: d.load.stops, sentTo: &d.load.sentTo, delivered: map[string]string{}, granted: maps.Clone(d.load.approvals), passed: map[string]bool{}, vouched: map[string]bool{},
		approvals: map[string]*v1.Approval{}, spent: map[string]int64{}, batches: map[string]bool{},
	}
	for ticket := range d.model.passed.Range {
		e.passed[ticket.(string)] = true
	}
	for ticket := range d.source.vouched.Range {
		e.vouched[ticket.(string)] = true
	}
	if d.proxy != nil {
		for ticket, session := range d.proxy.delivered.Range {
			e.delivered[ticket.(string)] = session.(string)
		}
	}
	for _, r := range d.launched {
		e.heads = append(e.heads, r.logged("audit head")...)
	}

	r := serve(d.t, url)
	defer r.stop(syscall.SIGTERM)
	d.pages(func(token string) (string, error) {
		page, err := r.ListDecisions(asAdmin, &v1.ListDecisionsRequest{Kind: v1.DecisionKind_DECISION_KIND_CALL, PageSize: 1000, PageToken: token})
		for _, decision := range page.GetDecisions() {
			found := record{Decision: decision}
			check(d.t, json.Unmarshal([]byte(decision.Proposal.Arguments), &found.arguments))
			if decision.History.Agent == "shop" {
				e.log = append(e.log, found)
			} else {
				e.proxied = append(e.proxied, found)
			}
		}
		return page.GetNextPageToken(), err
	})
	d.pages(func(token string) (string, error) {
		page, err := r.ListApprovals(asAdmin, &v1.ListApprovalsRequest{PageSize: 1000, PageToken: token})
		for _, a := range page.GetApprovals() {
			e.approvals[a.Id] = a
		}
		return page.GetNextPageToken(), err
	})
	d.pages(func(token string) (string, error) {
		page, err := r.ListSessions(asAdmin, &v1.ListSessionsRequest{Agent: "shop", PageSize: 1000, PageToken: token})
		for _, s := range page.GetSessions() {
			e.spent[s.SessionId] = s.Totals.GetToolCalls()
		}
		return page.GetNextPageToken(), err
	})
	d.readChains(url, e)
	return e
}

func (d *deployment) pages(read func(token string) (next string, err error)) {
	for token, more := "", true; more; more = token != "" {
		var err error
		token, err = read(token)
		check(d.t, err)
	}
}

func (d *deployment) readChains(url string, e *evidence) {
	ctx := d.t.Context()
	keys, err := audit.Derive(servertest.Secret)
	check(d.t, err)
	db, err := store.Open(ctx, url, keys, slog.New(slog.DiscardHandler))
	check(d.t, err)
	defer db.Close()
	_, e.damage = db.Upkeep().Verify(ctx, nil, func(event *v1.VerifyLogResponse) error {
		if fault := event.GetFault(); fault != nil {
			return errors.New(fault.Message)
		}
		return nil
	})

	var hashes []string
	check(d.t, query(url, "SELECT array_agg(encode(hash, 'hex')) FROM (SELECT hash FROM batches UNION ALL SELECT hash FROM changes) AS links", &hashes))
	for _, hash := range hashes {
		e.batches[hash] = true
	}
}
