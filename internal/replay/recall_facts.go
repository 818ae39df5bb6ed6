package replay

import (
	"context"
	"slices"
	"sort"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/store"
)

// recalledLookups are the answers of one decision. A backtest asks no source, which would answer
// for today, and to keys that a draft's author chose.
type recalledLookups []*v1.LookupAnswer

func (stored recalledLookups) Look(_ context.Context, _, source string, key []string) engine.LookupAnswer {
	for _, answer := range stored {
		if answer.Source == source && slices.Equal(answer.Key, key) {
			return dryrun.Recalled(answer)
		}
	}
	return engine.LookupAnswer{IsUnknown: true}
}

// pastData reads the versions of data that a backtest comes to.
type pastData struct {
	db      *store.Store
	catalog *catalog.Catalog
	byName  map[string]*dataHistory
}

type dataHistory struct {
	kept []*v1.DataVersion
	// read has the last few that were used, the latest first. Replicas change version at slightly different times.
	read []*engine.Datum
}

const versionsInMemory = 3

// of takes a function that tells the names which are unknown, and no error, if they have never been put.
func (p *pastData) of(stored *v1.Decision, isNew func(name string) bool) func(context.Context, string) (*engine.Datum, error) {
	return func(ctx context.Context, name string) (*engine.Datum, error) {
		h, err := p.history(ctx, name)
		if err != nil {
			return nil, err
		}
		v := h.versionFor(stored, name)
		if v == nil {
			return &engine.Datum{IsUnknown: isNew(name)}, nil
		}
		if i := slices.IndexFunc(h.read, func(d *engine.Datum) bool { return d.Version == v.Version }); i >= 0 {
			return h.read[i], nil
		}
		datum, err := p.catalog.ReadData(ctx, v)
		if err == nil {
			h.read = append([]*engine.Datum{datum}, h.read[:min(len(h.read), versionsInMemory-1)]...)
		}
		return datum, err
	}
}

func (p *pastData) history(ctx context.Context, name string) (*dataHistory, error) {
	if h := p.byName[name]; h != nil {
		return h, nil
	}
	kept, err := p.db.KeptData(ctx, name)
	if err != nil {
		return nil, err
	}
	if p.byName == nil {
		p.byName = map[string]*dataHistory{}
	}
	p.byName[name] = &dataHistory{kept: kept}
	return p.byName[name], nil
}

// versionFor returns the one that a decision read, or else the one of its time, or else the first that came later. It is nil if there is none.
func (h *dataHistory) versionFor(stored *v1.Decision, name string) *v1.DataVersion {
	isLater := func(i int) bool { return h.kept[i].CreateTime.AsTime().After(stored.CreateTime.AsTime()) }
	if i := slices.IndexFunc(stored.Data, func(read *v1.DataVersion) bool { return read.Name == name }); i >= 0 && stored.Data[i].Version > 0 {
		read := stored.Data[i].Version
		isLater = func(i int) bool { return h.kept[i].Version > read }
	}
	if len(h.kept) == 0 {
		return nil
	}
	return h.kept[max(sort.Search(len(h.kept), isLater)-1, 0)]
}
