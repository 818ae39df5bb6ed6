package upkeep

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// changes checks the chain of changes, and learns its checkpoints, anchors, erasures and rotations.
func (v *verifier) changes(ctx context.Context) error {
	var sealed []byte
	if err := v.tx.QueryRow(ctx, `SELECT keyring FROM deployment`).Scan(&sealed); err != nil {
		return err
	}
	ring, err := v.db.FollowKeyring(sealed)
	if err != nil {
		return err
	}
	if l, err := audit.LinkOf(ring.Rotation); err == nil {
		v.expectAnchor(l, "the keyring")
	}
	var r audit.Record
	l := audit.Link{Writer: audit.Changes}
	return v.each(ctx, `SELECT `+tables.ChangeColumns+`, sequence, hash, signature FROM changes ORDER BY sequence`, nil, append(tables.ChangeFields(&r), &l.Sequence, &l.Hash, &l.Signature), func() {
		v.summary.Changes++
		var record storagev1.ChangeRecord
		err := v.db.Unseal(r.Body, r.Place(), &record)
		if err != nil {
			v.fault(l, r.ID, "%s has been altered", l)
		}
		before := v.summary.Faults
		v.advance(l, []digest.Sum{r.Digest()}, err != nil)
		inPlace := v.summary.Faults == before
		generation := v.db.Keys.Generation(r.Body)
		if err == nil && (inPlace || generation == v.db.Keys.Generation(sealed)) {
			v.learn(l, generation, &record)
		}
	})
}

// learn takes a change that is in its place, or else was sealed with the current secret.
func (v *verifier) learn(l audit.Link, generation int, record *storagev1.ChangeRecord) {
	c := record.Change
	switch p := c.GetPolicy(); {
	case p != nil:
		v.rows[revisionName(p.Agent, p.Revision)] = string(record.RowDigest)
	case tables.KeyOf(c) != nil:
		v.rows[keyName(tables.KeyOf(c).Id)] = string(record.RowDigest)
	case c.GetData() != nil:
		v.rows[dataName(c.GetData().Name, c.GetData().Version)] = string(record.RowDigest)
	case c.GetErasure() != nil:
		v.erasures[c.Sequence] = generation
	case c.GetRotation() != nil:
		v.retired[generation-1] = c.CreateTime.AsTime()
	case c.GetPruning().GetBeforeTime().AsTime().After(v.prunedBefore):
		v.prunedBefore = c.GetPruning().GetBeforeTime().AsTime()
	}
	for _, h := range c.Heads {
		head, err := audit.LinkOf(h)
		if err != nil || head.Writer == audit.Changes {
			continue
		}
		if c.GetPruning() != nil {
			v.skipTo(head)
		} else {
			v.expectAnchor(head, l.String())
		}
	}
}

func revisionName(agent string, number any) string {
	return fmt.Sprintf("revision %v of the policy of %q", number, agent)
}

func dataName(name string, version any) string {
	return fmt.Sprintf("version %v of the data %q", version, name)
}

func keyName(id string) string { return "the key " + id }

// configuration checks that the policies, keys and data are what the changes led to.
func (v *verifier) configuration(ctx context.Context) error {
	var texts []string
	compare := func(name string) {
		sum := digest.Of(texts...)
		switch want, logged := v.rows[name]; {
		case !logged:
			v.fault(audit.Link{}, uuid.Nil, "%s is in no logged change", name)
		case want != string(sum[:]):
			v.fault(audit.Link{}, uuid.Nil, "%s is not as its logged change left it", name)
		}
		delete(v.rows, name)
	}
	if err := v.each(ctx, tables.RevisionTexts, nil, []any{&texts}, func() { compare(revisionName(texts[0], texts[1])) }); err != nil {
		return err
	}
	if err := v.each(ctx, tables.KeyTexts, nil, []any{&texts}, func() { compare(keyName(texts[0])) }); err != nil {
		return err
	}
	if err := v.each(ctx, tables.DataTexts, nil, []any{&texts}, func() { compare(dataName(texts[0], texts[1])) }); err != nil {
		return err
	}
	if err := v.data(ctx); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(v.rows)) {
		v.fault(audit.Link{}, uuid.Nil, "%s is missing", name)
	}
	var agent string
	return v.each(ctx, `SELECT agent FROM revisions GROUP BY agent HAVING max(revision) IS DISTINCT FROM (SELECT revision FROM policies WHERE agent = revisions.agent)`,
		nil, []any{&agent}, func() {
			v.fault(audit.Link{}, uuid.Nil, "the policy in force for %q is not its latest revision", agent)
		})
}

// replacedBefore is true of a row of data_versions whose successor is older than $1.
const replacedBefore = `EXISTS (SELECT FROM data_versions next WHERE next.name = data_versions.name AND next.version = data_versions.version + 1 AND next.created_at < $1)`

// data checks that each version has its text, unless a pruning took that, and that the latest is in force.
func (v *verifier) data(ctx context.Context) error {
	var name string
	var version int64
	err := v.each(ctx, `SELECT name, version FROM data_versions WHERE sha256(body) IS DISTINCT FROM body_hash AND NOT (body IS NULL AND `+replacedBefore+`)`,
		[]any{v.prunedBefore}, []any{&name, &version}, func() {
			v.fault(audit.Link{}, uuid.Nil, "the text of %s has been altered or removed", dataName(name, version))
		})
	if err != nil {
		return err
	}
	return v.each(ctx, `SELECT name FROM data_versions GROUP BY name HAVING max(version) IS DISTINCT FROM (SELECT version FROM data WHERE name = data_versions.name)`,
		nil, []any{&name}, func() {
			v.fault(audit.Link{}, uuid.Nil, "the data in force for %q is not its latest version", name)
		})
}
