package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/text"
	"github.com/interlock-pdp/interlock/store"
)

// A replica reads new data aside, and meanwhile decides by the old. That is right only until the put has
// been answered, so the put waits for as long as reading may take. A replica that needs longer has its calls wait.

const (
	maxDataNames = 1000
	// bytesPerToken is what one counts as at least, since in memory even [] is large.
	bytesPerToken = 12
)

// readingTime is several times what a busy replica takes.
func readingTime(v *v1.DataVersion) time.Duration {
	const perByte = 200 * time.Nanosecond
	return time.Duration(max(v.Bytes, v.Tokens*bytesPerToken)) * perByte
}

// liveData is the latest version of one name.
type liveData struct {
	version *v1.DataVersion
	read    func() (*engine.Datum, error)
	reading singleflight.Group
	datum   atomic.Pointer[engine.Datum]
	// replaced is the version before, which serves until this one has been read, and at most until replacedUntil.
	replaced      atomic.Pointer[engine.Datum]
	replacedUntil time.Time
}

// startReading joins a read that is under way, and tries again after one that failed.
func (d *liveData) startReading() <-chan singleflight.Result {
	return d.reading.DoChan("", func() (any, error) {
		if d.datum.Load() != nil {
			return nil, nil
		}
		datum, err := d.read()
		d.datum.Store(datum)
		d.replaced.Store(nil)
		return nil, err
	})
}

var neverPut = &engine.Datum{}

// Datum implements engine.Data with the latest snapshot, since data may change while a call waits.
func (c *Catalog) Datum(name string) *engine.Datum {
	d := c.Latest().data[name]
	if d == nil {
		return neverPut
	}
	if datum := d.datum.Load(); datum != nil {
		return datum
	}
	if time.Now().Before(d.replacedUntil) {
		return d.replaced.Load()
	}
	return nil
}

// AwaitData returns what Datum did not have.
func (c *Catalog) AwaitData(ctx context.Context, name string) (*engine.Datum, error) {
	d := c.Latest().data[name]
	if d == nil {
		return neverPut, nil
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case result := <-d.startReading():
		return d.datum.Load(), result.Err
	}
}

// DataInForce returns the version of each name, by name.
func (s *Snapshot) DataInForce() (versions []*v1.DataVersion) {
	for _, name := range slices.Sorted(maps.Keys(s.data)) {
		if v := s.data[name].version; !v.Deleted {
			versions = append(versions, v)
		}
	}
	return versions
}

// DataVersion returns the latest of a name, which may have deleted it, or nil.
func (s *Snapshot) DataVersion(name string) *v1.DataVersion {
	if d := s.data[name]; d != nil {
		return d.version
	}
	return nil
}

func (c *Catalog) updateData(ctx context.Context, s *Snapshot) error {
	versions, err := c.store.LatestData(ctx)
	if err != nil {
		return err
	}
	before, all := c.Latest(), make(map[string]*liveData, len(versions))
	for _, v := range versions {
		d := before.data[v.Name]
		if d == nil || d.version.Version != v.Version || !d.version.CreateTime.AsTime().Equal(v.CreateTime.AsTime()) {
			d = c.follow(before, v)
		}
		all[v.Name] = d
	}
	s.data = all
	return nil
}

// follow starts to read a version that was stored after before was checked.
func (c *Catalog) follow(before *Snapshot, v *v1.DataVersion) *liveData {
	d := &liveData{version: v, read: func() (*engine.Datum, error) { return c.ReadData(context.Background(), v) }}
	if old := before.data[v.Name]; old != nil && old.version.Version == v.Version-1 {
		d.replaced.Store(old.datum.Load())
		d.replacedUntil = before.checked.Add(PollInterval + readingTime(v))
	}
	d.startReading()
	return d
}

// ReadData reads one version. One that is damaged has a Fault, and is no error.
func (c *Catalog) ReadData(ctx context.Context, v *v1.DataVersion) (*engine.Datum, error) {
	datum := &engine.Datum{Version: v.Version}
	if v.Deleted {
		return datum, nil
	}
	text, err := c.store.DataText(ctx, v.Name, v.Version)
	if err != nil && !errors.Is(err, store.ErrDamaged) && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	if err == nil {
		datum.Value, err = rules.ParseValue(text)
	}
	if err != nil {
		c.log.Error("stored data cannot be read, so the calls that read it are denied", "name", v.Name, "version", v.Version, "error", err)
		datum.Fault = errors.New("cannot be read, and must be put again")
	}
	return datum, nil
}

// PutData replaces named data unless it is the same. Either way it is live here on return.
func (c *Catalog) PutData(ctx context.Context, name string, json []byte, keyID string) (reply *v1.PutDataResponse, err error) {
	json = text.TrimBOM(json)
	size, err := rules.CheckValue(json)
	if err != nil {
		return nil, refusal.Invalid("the data %q: %v", name, err)
	}
	v := &v1.DataVersion{Name: name, KeyId: keyID, Bytes: int64(len(json)), Entries: size.Entries, Tokens: size.Tokens}
	for err = store.ErrStale; errors.Is(err, store.ErrStale); {
		reply, err = c.putOnce(ctx, v, json)
	}
	if err != nil {
		return nil, err
	}
	stored := time.Now()
	if !reply.Changed && reply.Data.CreateTime.AsTime().Before(stored) { // That put may not have been answered yet.
		stored = reply.Data.CreateTime.AsTime()
	}
	if _, err = c.Fresh(ctx); err == nil {
		_, err = c.AwaitData(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	select {
	case <-time.After(time.Until(stored.Add(readingTime(v)))):
		return reply, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// putOnce returns store.ErrStale if another put came first.
func (c *Catalog) putOnce(ctx context.Context, v *v1.DataVersion, json []byte) (*v1.PutDataResponse, error) {
	current, err := c.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	latest := current.DataVersion(v.Name)
	if latest.GetBytes() == v.Bytes {
		if stored, err := c.store.DataText(ctx, v.Name, latest.Version); err == nil && bytes.Equal(stored, json) {
			return &v1.PutDataResponse{Data: latest}, nil
		}
	}
	if err := c.checkRoom(current, v); err != nil {
		return nil, err
	}
	v.Version = latest.GetVersion() + 1
	return &v1.PutDataResponse{Data: v, Changed: true}, c.addData(ctx, v, json)
}

func (c *Catalog) checkRoom(current *Snapshot, v *v1.DataVersion) error {
	names, total, tokens := 1, v.Bytes, v.Tokens
	for _, other := range current.DataInForce() {
		if other.Name != v.Name {
			names, total, tokens = names+1, total+other.Bytes, tokens+other.Tokens
		}
	}
	switch {
	case names > maxDataNames:
		return refusal.OverLimit("names of data", names, maxDataNames)
	case total > int64(c.dataBytes):
		return refusal.OverLimit("bytes in all data together", int(total), c.dataBytes)
	case tokens > int64(c.dataBytes/bytesPerToken):
		return refusal.OverLimit("keys, values and brackets in all data together", int(tokens), c.dataBytes/bytesPerToken)
	}
	return nil
}

func (c *Catalog) addData(ctx context.Context, v *v1.DataVersion, json []byte) error {
	if err := c.store.AddData(ctx, v, json); err != nil {
		return err
	}
	c.log.Info("data changed", "name", v.Name, "version", v.Version, "bytes", v.Bytes, "key_id", v.KeyId)
	c.Refresh(ctx)
	return nil
}

// DeleteData refuses while a policy lists the name.
func (c *Catalog) DeleteData(ctx context.Context, name, keyID string) error {
	for {
		current, err := c.Fresh(ctx)
		if err != nil {
			return err
		}
		latest := current.DataVersion(name)
		if latest == nil || latest.Deleted {
			return refusal.NotFound("there is no data %q", name)
		}
		for _, p := range current.compiled() {
			if slices.Contains(p.Source.Data, name) {
				return refusal.New(codes.FailedPrecondition, "DATA_IN_USE", fmt.Sprintf("a policy lists the data %q, and its calls would be denied", name))
			}
		}
		err = c.addData(ctx, &v1.DataVersion{Name: name, Version: latest.Version + 1, KeyId: keyID, Deleted: true}, nil)
		if !errors.Is(err, store.ErrStale) {
			return err
		}
	}
}
