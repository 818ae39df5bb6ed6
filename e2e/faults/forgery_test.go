//go:build linux

package faults

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A forgery changes sound evidence into what a bug would have left, which one check must then name.
type forgery struct {
	check, want string
	forge       func(*evidence)
}

var forgeries = []forgery{
	{"answers", "is not in the log", func(e *evidence) { e.log = slices.DeleteFunc(e.log, func(r record) bool { return r.Tool == "look" }) }},
	{"answers", "and recorded as", allowing("", v1.Code_CODE_BUDGET_EXCEEDED)},
	{"answers", "records another call", editing(func(r record) { r.RequestId = "other" })},
	{"answers", "is lost", func(e *evidence) { e.granted = map[string]bool{"other": true} }},
	{"chains", "before its logged head", func(e *evidence) { e.batches = nil }},
	{"chains", "no replica logged", func(e *evidence) { e.heads = nil }},
	{"limits", "passed the budget", allowing("", v1.Code_CODE_BUDGET_EXCEEDED)},
	{"limits", "passed session-cap", allowing("session-cap", v1.Code_CODE_LIMIT_EXCEEDED)},
	{"limits", "passed account-cap", allowing("account-cap", v1.Code_CODE_LIMIT_EXCEEDED)},
	{"limits", "the rate was passed", allowing("rate", v1.Code_CODE_LIMIT_EXCEEDED)},
	{"limits", "and the log allows", func(e *evidence) { e.log = nil }},
	{"taint", "known to have read", allowingAll},
	{"stops", "got past a stop", allowingAll},
	{"proxy", "has no record", func(e *evidence) { e.proxied = nil }},
	{"proxy", "more calls than its budget", func(e *evidence) { e.delivered = map[string]string{"a": "s", "b": "s", "c": "s"} }},
	{"approvals", "used twice", repeating("grant")},
	{"retries", "charged twice", repeating("pay")},
	{"approvals", "used twice", repeating("wire")},
	{"approvals", "not all who must", func(e *evidence) { e.granted = nil }},
	{"errors", "the judge never passed", allowing("fair", v1.Code_CODE_JUDGE_UNAVAILABLE)},
	{"errors", "the judge never passed", allowing("fair", v1.Code_CODE_JUDGE_VIOLATED)},
	{"errors", "the source never vouched", allowing("paid", v1.Code_CODE_LOOKUP_FAILED)},
	{"errors", "lacks the source's answer", editing(func(r record) { r.Lookups = nil })},
	{"errors", "a rule that cannot run", allowing("share", v1.Code_CODE_RULE_ERROR)},
}

func allowingAll(e *evidence) {
	e.answers = slices.Clone(e.answers)
	for i := range e.answers {
		e.answers[i].reply = &v1.EvaluateResponse{Verdict: allow}
	}
}

func editing(edit func(record)) func(*evidence) {
	return func(e *evidence) {
		for i := range e.log {
			e.log[i].Decision = proto.CloneOf(e.log[i].Decision)
			edit(e.log[i])
		}
	}
}

// allowing is a server that ignores a finding.
func allowing(constraint string, code v1.Code) func(*evidence) {
	return editing(func(r record) {
		if slices.ContainsFunc(r.Response.Findings, func(f *v1.Finding) bool { return f.ConstraintId == constraint && f.Code == code }) {
			r.Response.Verdict = allow
		}
	})
}

// repeating is a server that allows a call again.
func repeating(tool string) func(*evidence) {
	return func(e *evidence) {
		allowed := e.allowed()
		e.log = append(e.log, allowed[slices.IndexFunc(allowed, func(r record) bool { return r.Tool == tool })])
	}
}

func (e *evidence) mustBreach(t *testing.T, check, want string) {
	t.Helper()
	if found := e.breaches(check); !strings.Contains(strings.Join(found, "\n"), want) {
		t.Errorf("the check of %s did not find %q, but %q", check, want, found)
	}
}

func (e *evidence) mustExposeForgeries(t *testing.T) {
	for _, f := range forgeries {
		forged := *e
		forged.log = slices.Clone(e.log)
		f.forge(&forged)
		forged.mustBreach(t, f.check, f.want)
	}
}
