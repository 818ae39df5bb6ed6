package catalog

import (
	"context"
	"maps"
	"slices"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
)

// Stops is nil if there are none.
func (s *Snapshot) Stops() *engine.Stops { return s.stops }

// updateStops reads only the changes that are new. So a replica gives up a stop only for a sealed change that
// deletes it, and not because a row has gone.
func (c *Catalog) updateStops(ctx context.Context, s *Snapshot) error {
	changes, err := c.store.StopChanges(ctx, s.lastStop)
	if err != nil || len(changes) == 0 {
		return err
	}
	stops := map[string]*v1.Stop{}
	for _, stop := range s.stops.InForce(time.Now()) {
		stops[stop.Id] = stop
	}
	for _, change := range changes {
		if made := change.GetStopCreated(); made != nil {
			stops[made.Id] = made
		}
		delete(stops, change.GetStopDeleted().GetId())
	}
	s.stops, s.lastStop = engine.NewStops(slices.Collect(maps.Values(stops))), changes[len(changes)-1].Id
	return nil
}

// LostStops returns those that this replica obeys, though the log no longer has them. A replica that starts would not know of them.
func (c *Catalog) LostStops(ctx context.Context) []*v1.Stop {
	stops, logged := c.Latest().stops.InForce(time.Now()), map[string]bool{}
	changes, err := c.store.StopChanges(ctx, "")
	if err != nil { // Verification meets the same fault, and names it.
		return nil
	}
	for _, change := range changes {
		logged[change.GetStopCreated().GetId()] = true
	}
	return slices.DeleteFunc(stops, func(stop *v1.Stop) bool { return logged[stop.Id] })
}
