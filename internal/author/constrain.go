package author

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

var notInID = regexp.MustCompile(`[^\w-]+`)

// constrain adds a constraint on one tool. It asks and does not deny, since a draft knows only
// what the recordings happened to hold.
func (d *drafter) constrain(t *tool, name string, k *v1.Constraint, note string) {
	base := strings.Trim(fmt.Sprintf("%.60s-%.40s", notInID.ReplaceAllString(t.Name, "-"), notInID.ReplaceAllString(name, "-")), "-")
	if base == "" {
		base = "rule"
	}
	k.Id = base
	k.Tools = []string{t.Name}
	k.Otherwise = v1.Otherwise_OTHERWISE_ASK
	for n := 2; d.ids[k.Id]; n++ {
		k.Id = fmt.Sprint(base, "-", n)
	}
	d.ids[k.Id] = true
	t.constraints = append(t.constraints, &constraint{k, note})
}

// A breach counts the recorded calls that a constraint stopped.
type breach struct {
	calls    int
	firstRun string
}

// relax has the engine decide the runs, and puts each constraint that stops a call in test mode,
// until none does.
func (d *drafter) relax(ctx context.Context) error {
	for {
		breaches, err := d.rehearse(ctx)
		if err != nil || len(breaches) == 0 {
			return err
		}
		for _, k := range d.constraints() {
			if b := breaches[k.Id]; b != nil {
				k.Mode = v1.Mode_MODE_TEST
				k.note += fmt.Sprintf("\nIn test mode, since it would stop %s, the first in the run %.100q.", phrase.Count(b.calls, "good call"), b.firstRun)
			}
		}
	}
}

// rehearse returns the breaches of enforced constraints, by ID.
func (d *drafter) rehearse(ctx context.Context) (map[string]*breach, error) {
	p, err := d.compile(d.source())
	if err != nil {
		return nil, err
	}
	agent := engine.Agent{Own: p, Limits: d.Limits}
	breaches := map[string]*breach{}
	for _, r := range d.runs {
		replayed := dryrun.NewSession(agent, &v1.SessionHistory{Agent: d.Agent, SessionId: "suggest"}, nil)
		heard := 0
		for _, c := range r.calls {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			replayed.Hear(r.Messages[heard:c.turn]...)
			heard = c.turn
			for _, f := range replayed.Decide(ctx, c.proposal, time.Unix(0, 0), engine.JudgeNone).Response.Findings {
				switch {
				case f.Test:
				case f.ConstraintId == "":
					return nil, fmt.Errorf("the draft would stop a call to %s in the run %q: %s", c.tool.Name, r.ID, f.Message)
				case breaches[f.ConstraintId] == nil:
					breaches[f.ConstraintId] = &breach{1, r.ID}
				default:
					breaches[f.ConstraintId].calls++
				}
			}
		}
	}
	return breaches, nil
}
