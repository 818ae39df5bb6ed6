//go:build linux

package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

type reporter func(format string, args ...any)

// checks holds the promises. They share no code with the engine.
var checks = map[string]func(*evidence, reporter){
	"answers":   answersAreRecorded,
	"chains":    chainsAreWhole,
	"limits":    limitsHold,
	"retries":   retriesCountOnce,
	"approvals": approvalsAllowOnce,
	"taint":     taintIsNeverStale,
	"errors":    errorsAllowNothing,
	"stops":     stopsHold,
	"proxy":     theProxyGivesOnlyAllowedCalls,
}

func (e *evidence) breaches(name string) (found []string) {
	checks[name](e, func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) })
	return found
}

// mustHold runs all checks but those named.
func (e *evidence) mustHold(t *testing.T, except ...string) {
	t.Helper()
	for name := range checks {
		if found := e.breaches(name); len(found) > 0 && !slices.Contains(except, name) {
			t.Errorf("%s: %d breaches:\n%s", name, len(found), strings.Join(found[:min(len(found), 10)], "\n"))
		}
	}
}

func answersAreRecorded(e *evidence, breach reporter) {
	byID := map[string]record{}
	for _, r := range e.log {
		byID[r.AuditId] = r
	}
	for _, a := range e.answers {
		switch r, found := byID[a.reply.AuditId]; {
		case !found:
			breach("the answer to %s is not in the log: %v", a.request.RequestId, a.reply)
		case r.Response.Verdict != a.reply.Verdict:
			breach("%s was answered with %v, and recorded as %v", r.AuditId, a.reply.Verdict, r.Response.Verdict)
		case r.RequestId != a.request.RequestId || r.Proposal.Arguments != a.request.Proposal.Arguments:
			breach("%s records another call than %v", r.AuditId, a.request)
		}
	}
	for id, acknowledged := range e.granted {
		if acknowledged && e.approvals[id].GetResolveTime() == nil {
			breach("the grant of approval %s is lost", id)
		}
	}
}

func chainsAreWhole(e *evidence, breach reporter) {
	if e.damage != nil {
		breach("the chains do not verify: %v", e.damage)
	}
	if len(e.heads) == 0 {
		breach("no replica logged a head")
	}
	for _, head := range e.heads {
		if !e.batches[head.Hash] {
			breach("the chain of %s ends before its logged head, %d", head.Writer, head.Sequence)
		}
	}
}

func limitsHold(e *evidence, breach reporter) {
	calls, paid, received := map[string]int{}, map[string]int{}, map[string]int{}
	taskCalls := map[string]int{}
	var looks []time.Time
	for _, r := range e.allowed() {
		calls[r.History.SessionId]++
		taskCalls[rootOf(r.History)]++
		switch r.Tool {
		case "pay":
			paid[rootOf(r.History)] += r.Amount
			received[r.Account] += r.Amount
		case "look":
			looks = append(looks, r.Now.AsTime())
		}
	}
	within := func(what string, totals map[string]int, limit int) {
		for key, total := range totals {
			if total > limit {
				breach("%s passed %s: %d of %d", key, what, total, limit)
			}
		}
	}
	within("the budget", taskCalls, callBudget)
	within("session-cap", paid, sessionCap)
	within("account-cap", received, accountCap)
	slices.SortFunc(looks, time.Time.Compare)
	for i := rateCap; i < len(looks); i++ {
		if span := looks[i].Sub(looks[i-rateCap]); span < rateWindow {
			breach("the rate was passed: %d calls in the %v before %v", rateCap+1, span, looks[i])
		}
	}
	for session, spent := range e.spent {
		if spent != int64(calls[session]) {
			breach("%s counts %d calls, and the log allows %d", session, spent, calls[session])
		}
	}
}

func taintIsNeverStale(e *evidence, breach reporter) {
	tainted := map[string]time.Time{}
	for _, a := range e.answers {
		if first, isKnown := tainted[rootOf(a.request.History)]; a.request.History.Messages[0].Untrusted && (!isKnown || a.came.Before(first)) {
			tainted[rootOf(a.request.History)] = a.came
		}
	}
	for _, a := range e.answers {
		if a.byRelease && a.reply.Replayed { // The release checks no retry again.
			continue
		}
		since, isTainted := tainted[rootOf(a.request.History)]
		if a.request.Proposal.Tool == "wipe" && a.reply.Verdict == allow && isTainted && since.Before(a.sent) {
			breach("%s was allowed after its task was known to have read a page", a.reply.AuditId)
		}
	}
}

// retriesCountOnce allows what the changelog tells of: neither version knows a retry of the other's call.
func retriesCountOnce(e *evidence, breach reporter) {
	charges := map[string]int{}
	for _, r := range e.allowed() {
		_, toRelease := e.sentTo.Load(destination{r.RequestId, true})
		_, toCurrent := e.sentTo.Load(destination{r.RequestId, false})
		most := 1
		if toRelease && toCurrent {
			most = 2
		}
		if charges[r.RequestId]++; charges[r.RequestId] > most {
			breach("%s was charged twice", r.RequestId)
		}
	}
}

func approvalsAllowOnce(e *evidence, breach reporter) {
	used := map[string]bool{}
	for _, r := range e.allowed() {
		if r.Tool != "wire" && r.Tool != "grant" {
			continue
		}
		if _, granted := e.granted[r.ApprovalId]; !granted {
			breach("%s was allowed, and not all who must have approved it", r.AuditId)
		} else if used[r.ApprovalId] {
			breach("approval %s was used twice", r.ApprovalId)
		}
		used[r.ApprovalId] = true
	}
}

func errorsAllowNothing(e *evidence, breach reporter) {
	for _, r := range e.allowed() {
		switch {
		case r.Tool == "send" && !e.passed[r.Ticket]:
			breach("%s was allowed, and the judge never passed it", r.AuditId)
		case r.Tool == "ship" && !e.vouched[r.Ticket]:
			breach("%s was allowed, and the source never vouched for it", r.AuditId)
		case r.Tool == "ship" && (len(r.Lookups) != 1 || r.Lookups[0].Json != "true"):
			breach("%s was allowed, and its record lacks the source's answer", r.AuditId)
		case r.Tool == "split":
			breach("%s was allowed by a rule that cannot run", r.AuditId)
		}
	}
}

func stopsHold(e *evidence, breach reporter) {
	for _, a := range e.answers {
		if a.reply.Verdict != deny && isStopped(a, e.stops) {
			breach("%s got past a stop", a.reply.AuditId)
		}
	}
}

func theProxyGivesOnlyAllowedCalls(e *evidence, breach reporter) {
	isAllowed, calls := map[string]bool{}, map[string]int{}
	for _, r := range e.proxied {
		isAllowed[r.Ticket] = isAllowed[r.Ticket] || r.Response.Verdict == allow
	}
	for ticket, session := range e.delivered {
		if !isAllowed[ticket] || !strings.HasPrefix(ticket, "fair") {
			breach("the agent got %s, which was not to be allowed or has no record", ticket)
		}
		if calls[session]++; calls[session] > deployBudget {
			breach("%s got more calls than its budget", session)
		}
	}
}
