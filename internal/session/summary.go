package session

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/cockroachdb/apd/v3"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Outline describes a session from its identity and its latest entries alone.
func Outline(id *storagev1.Identity, totals *v1.Totals, updated, active time.Time) *v1.Session {
	return &v1.Session{
		Agent: id.Agent, SessionId: id.SessionId, Principal: id.Principal, Route: id.Route,
		StartTime: id.StartTime, UpdateTime: timestamppb.New(updated), ActiveTime: timestamppb.New(active), Totals: totals,
		InTask: InTask(id.Link), TaskId: id.Link.GetTaskId(), Parent: id.Link.GetParent(),
	}
}

// Summary describes a session in full, or returns nil if it has not started.
func (s *State) Summary() *v1.Session {
	if s.Identity == nil {
		return nil
	}
	summary := Outline(s.Identity, s.Totals, s.Updated, s.Active)
	summary.OfferedTools = s.Offered
	summary.Labels = s.Labels

	limits := map[string]*storagev1.Charge{}
	sums := map[string]*apd.Decimal{}
	for _, call := range s.Standing() {
		for _, c := range call.Charges {
			key := CounterName(c) + "\x00" + strconv.FormatBool(c.Shared)
			limits[key] = c // The latest has the limit's latest ID.
			sums[key] = add(cmp.Or(sums[key], new(apd.Decimal)), amountOf(c))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(limits)) {
		summary.Spending = append(summary.Spending, &v1.Spending{ConstraintId: limits[key].ConstraintId, Shared: limits[key].Shared, Amount: Plain(sums[key])})
	}
	return summary
}
