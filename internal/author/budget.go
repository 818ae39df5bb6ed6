package author

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/session"
)

// With fewer runs than these, the next good one would often pass the most that they used.
const runsForBudget, runsForLimit = 20, 5

// draftBudget leaves out tokens and time, which recordings do not show.
func (d *drafter) draftBudget() {
	if len(d.runs) < runsForBudget {
		return
	}
	longest := 0
	repeats := 0
	for _, r := range d.runs {
		longest = max(longest, len(r.calls))
		repeats = max(repeats, mostAlike(r.calls))
	}
	d.budget = &v1.Budget{ToolCalls: new(d.withHeadroom(longest)), Repeats: new(d.withHeadroom(repeats))}
	d.budgetNote = fmt.Sprintf("The longest run made %s, and none made one call more than %s. Budgets and limits add %d%%.",
		phrase.Count(longest, "call"), phrase.Count(repeats, "time"), d.Headroom)
}

// mostAlike counts as the loop check does.
func mostAlike(calls []call) (most int) {
	var earlier []*storagev1.Likeness
	for _, c := range calls {
		likeness := session.LikenessOf(c.tool.Name, c.args)
		alike := 1
		for _, other := range earlier[max(0, len(earlier)-session.LoopMemory):] {
			if session.Alike(other, likeness) {
				alike++
			}
		}
		earlier = append(earlier, likeness)
		most = max(most, alike)
	}
	return most
}

func (d *drafter) withHeadroom(n int) int64 { return (int64(n)*(100+int64(d.Headroom)) + 99) / 100 }

// A total is what an amount adds up to within a run.
type total struct {
	argument
	source string
	value  *rules.Expr
	byRun  map[*run]*apd.Decimal
}

// upward never rounds a limit to below what a run used.
var upward = apd.Context{Precision: 30, MaxExponent: apd.MaxExponent, MinExponent: apd.MinExponent, Rounding: apd.RoundCeiling}

// draftLimits caps in a session the calls that the user must ask for, and the money that they move.
func (d *drafter) draftLimits(ctx context.Context) error {
	env, _ := rules.NewEnv(nil, rules.Names{})
	totals := map[*tool][]*total{}
	for _, t := range d.tools {
		for _, a := range t.with(amount) {
			source := "sum(" + a.texts() + ".map(n, double(n)))"
			value, err := compileRule(env, source)
			if err != nil {
				return err
			}
			totals[t] = append(totals[t], &total{a, source, value, map[*run]*apd.Decimal{}})
		}
	}
	err := d.eachCall(ctx, func(r *run, c call, facts *rules.Facts) {
		for _, s := range totals[c.tool] {
			if n, err := env.Bind(facts).Amount(s.value); err == nil { // The rehearsal reports any other.
				if s.byRun[r] == nil {
					s.byRun[r] = new(apd.Decimal)
				}
				_, _ = upward.Add(s.byRun[r], s.byRun[r], n) // The context traps nothing.
			}
		}
	})
	for _, t := range d.tools {
		if t.action < pays || t.runs < runsForLimit {
			continue
		}
		d.addLimit(t, "calls", &v1.Constraint{
			Limit: &v1.Limit{Max: strconv.FormatInt(d.withHeadroom(t.peak), 10)}, Message: "More of these calls in one session need the user's approval.",
		}, fmt.Sprintf("No run made more than %s.", phrase.Count(t.peak, "such call")))
		for _, s := range totals[t] {
			d.limitTotal(t, s)
		}
	}
	return err
}

func (d *drafter) limitTotal(t *tool, s *total) {
	peak := new(apd.Decimal)
	limit := new(apd.Decimal)
	for _, sum := range s.byRun {
		if sum.Cmp(peak) > 0 {
			peak.Reduce(sum)
		}
	}
	_, _ = upward.Mul(limit, peak, apd.New(100+int64(d.Headroom), -2))
	limit.Reduce(limit)
	d.addLimit(t, s.String()+"-total", &v1.Constraint{
		Limit: &v1.Limit{Sum: s.source, Max: limit.Text('f')}, Message: "A larger total in one session needs the user's approval.",
	}, fmt.Sprintf("In no run did the argument %.64q add up to more than %s.", s.argument, peak.Text('f')))
}

var notInID = regexp.MustCompile(`[^\w-]+`)

// addLimit asks and does not deny, since a draft knows only what the recordings happened to hold.
func (d *drafter) addLimit(t *tool, name string, k *v1.Constraint, note string) {
	base := strings.Trim(fmt.Sprintf("%.60s-%.40s", notInID.ReplaceAllString(t.Name, "-"), notInID.ReplaceAllString(name, "-")), "-")
	k.Id, k.Tools, k.Otherwise = base, []string{t.Name}, v1.Otherwise_OTHERWISE_ASK
	for n := 2; slices.ContainsFunc(d.constraints, func(other *constraint) bool { return other.Id == k.Id }); n++ {
		k.Id = fmt.Sprint(base, "-", n)
	}
	d.constraints = append(d.constraints, &constraint{Constraint: k, note: note})
}
