package session_test

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/apd/v3"
	"google.golang.org/protobuf/types/known/durationpb"
	"pgregory.net/rapid"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/session"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func minute(n int) time.Time { return start.Add(time.Duration(n) * time.Minute) }

func change(s *session.State, now time.Time, edit func(*session.Change)) {
	c := s.Change(&v1.SessionHistory{}, now)
	edit(c)
	s.Apply(c.Entry)
}

func arguments(t *testing.T, text string) map[string]any {
	args, fault := schema.ParseArguments(text, 1<<20, 64)
	if fault != nil {
		t.Fatal(fault)
	}
	return args
}

func TestAlike(t *testing.T) {
	essay := strings.Repeat("the parcel ", 3) + strings.Join(strings.Split("abcdefghijklmnopqrstuvwxyz", ""), "xx yy") + " arrived "
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{`"how to return shoes"`, `"How to  RETURN shoes?!"`, true},
		{`"how to return shoes"`, `"how to return a shoe"`, true},
		{`"how to return shoes"`, `"shoes: how to retrun"`, true},
		{`"well-known issues"`, `"well known issue"`, true},
		{`"Refunds"`, `" refunds? "`, true},
		{`"как вернуть заказ"`, `"Как вернуть заказы?"`, true},
		{`"如何退回订单"`, `"如何退回订单呢？"`, true},
		{strconv.Quote(essay + "late"), strconv.Quote(essay + "damaged"), true},
		{`7`, `7.0`, true},

		{`"how to return shoes"`, `"how to return hats"`, false},
		{`"weather in Rome"`, `"weather in Nome"`, false},
		{`"status of order 1001"`, `"status of order 1002"`, false},
		{`"adjust by 5"`, `"adjust by -5"`, false},
		{`"cat src/a.go"`, `"cat src/b.go"`, false},
		{`"alice"`, `"alica"`, false},
		{`"John Smith"`, `"Joan Smith"`, false},
		{`"订单1001"`, `"订单1002"`, false},
		{`"."`, `".."`, false},
		{`["New York", "Los Angeles"]`, `["Los Angeles", "New York"]`, false},
		{`{"page": 1}`, `{"page": 2}`, false},
		{`1`, `"1"`, false},
	} {
		a, b := session.LikenessOf("t", arguments(t, `{"q":`+c.a+`}`)), session.LikenessOf("t", arguments(t, `{"q":`+c.b+`}`))
		if session.Alike(a, b) != c.want || session.Alike(b, a) != c.want {
			t.Errorf("%s and %s: want %v", c.a, c.b, c.want)
		}
	}
}

func TestIdentifyIgnoresOnlyOrderAndSpacing(t *testing.T) {
	id := func(principal, text string) string {
		return string(session.Identify(principal, "pay", arguments(t, text)))
	}
	base := id("u", `{"to":"A","n":[500]}`)
	if id("u", ` { "n": [5e2], "to": "\u0041" } `) != base {
		t.Error("the same call has another digest")
	}
	for _, other := range []string{id("v", `{"to":"A","n":[500]}`), id("u", `{"to":"a","n":[500]}`), id("u", `{"to":"A","n":["500"]}`), id("u", `{"to":"A","n":500}`)} {
		if other == base {
			t.Error("another call has the same digest")
		}
	}
}

func TestOnlyTheLast64CallsRepeat(t *testing.T) {
	var s session.State
	likeness := func(n int) *storagev1.Likeness { return session.LikenessOf(strconv.Itoa(n), nil) }
	for n := range 65 {
		change(&s, start, func(c *session.Change) {
			c.Decide(nil, &storagev1.Call{AuditId: strconv.Itoa(n), Likeness: likeness(n)})
		})
	}
	if first, second := s.Repeats(likeness(0)), s.Repeats(likeness(1)); first != 0 || second != 1 {
		t.Errorf("got %d and %d", first, second)
	}
}

func TestWaitingForApprovalsStopsTheClock(t *testing.T) {
	var s session.State
	open := func(id string) func(*session.Change) {
		return func(c *session.Change) { c.OpenApproval(&storagev1.Approval{Call: []byte(id)}, id, 15*time.Minute) }
	}
	change(&s, start, func(*session.Change) {})
	change(&s, minute(1), open("a"))
	change(&s, minute(3), open("b"))
	change(&s, minute(5), func(c *session.Change) {
		_, _ = c.ResolveApproval(&storagev1.EventRecord{Event: &storagev1.EventRecord_Resolution{Resolution: &v1.ResolveApprovalRequest{ApprovalId: "a", Approve: true}}})
	})
	for now, want := range map[int]time.Duration{10: time.Minute, 18: time.Minute, 20: 3 * time.Minute} {
		if got := s.Elapsed(minute(now)); got != want {
			t.Errorf("at minute %d: got %v, want %v", now, got, want)
		}
	}
	a := s.ApprovalFor([]byte("a")).Approval
	if session.Status(a, minute(19)) != session.Approved || session.Status(a, minute(20)) != session.Expired {
		t.Error("a grant does not last 15 minutes")
	}
	if _, err := s.Change(nil, minute(18)).ResolveApproval(&storagev1.EventRecord{Event: &storagev1.EventRecord_Resolution{Resolution: &v1.ResolveApprovalRequest{ApprovalId: "b"}}}); !errors.Is(err, session.ErrNotPending) {
		t.Errorf("an expired approval: %v", err)
	}
}

func TestABudgetStaysExceeded(t *testing.T) {
	var s session.State
	change(&s, start, func(*session.Change) {})
	change(&s, minute(2), func(c *session.Change) {
		c.OverBudget(session.Alone(session.Name{}, &s), &v1.Budget{WallClock: durationpb.New(time.Minute)})
	})
	if got := s.Change(nil, minute(2)).OverBudget(session.Alone(session.Name{}, &s), nil); got != session.WallClock {
		t.Errorf("got %q", got)
	}
}

func TestReportedTokensDoNotWrapAround(t *testing.T) {
	var s session.State
	for _, id := range []string{"a", "b"} {
		change(&s, start, func(c *session.Change) {
			c.ReportModel(&v1.ModelReport{Id: id, InputTokens: math.MaxInt64, OutputTokens: 5})
		})
	}
	if got := s.Change(nil, start).OverBudget(session.Alone(session.Name{}, &s), &v1.Budget{Tokens: new(int64(100))}); got != session.Tokens {
		t.Errorf("got %q", got)
	}
}

func TestARequestIsForgottenAfterTenMinutes(t *testing.T) {
	var s session.State
	change(&s, start, func(c *session.Change) {
		c.Decide(nil, &storagev1.Call{AuditId: "a", Request: []byte("r"), Replayable: true})
	})
	if atTen, atEleven := s.Retry([]byte("r"), minute(10)), s.Retry([]byte("r"), minute(11)); atTen == nil || atEleven != nil {
		t.Error(atTen, atEleven)
	}
}

func TestWindowsAgreeWithASum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var windows session.Windows
		spent := map[int]int64{}
		within := func(now int) (sum int64) {
			for at, amount := range spent {
				if at > now-10 {
					sum += amount
				}
			}
			return sum
		}
		now := 0
		for range 40 {
			now += rapid.IntRange(0, 4).Draw(t, "pause")
			amount := rapid.Int64Range(0, 25).Draw(t, "amount")
			claim := session.Claim{Counter: []byte("c"), Amount: apd.New(amount, -1), Max: apd.New(2, 0), Window: 10 * time.Minute}
			usage := windows.Usage(claim, minute(now))
			if claim.Fits(usage) != (within(now)+amount <= 20) {
				t.Fatalf("spent %v, want %d tenths", usage.Spent, within(now))
			}
			if claim.Fits(usage) {
				windows.Spend(claim, minute(now))
				spent[now] += amount
				continue
			}
			var want time.Time
			for later := now + 10; later > now && within(later)+amount <= 20; later-- {
				want = minute(later)
			}
			if !usage.RoomAt.Equal(want) {
				t.Fatalf("room at %v, want %v", usage.RoomAt, want)
			}
		}
	})
}
