package upkeep

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/digest"
)

// A chain is how far a verifier has come in one writer's links.
type chain struct {
	// checkpoint is the last link that was pruned, and head the last that was read.
	checkpoint, head audit.Link
	// given has the caller's heads that have not been reached, in order.
	given []audit.Link
	// anchor is the latest head that the deployment itself noted, and anchoredBy says where.
	anchor     audit.Link
	anchoredBy string
}

func (v *verifier) chain(writer uuid.UUID) *chain {
	c := v.chains[writer]
	if c == nil {
		c = &chain{checkpoint: audit.Link{Writer: writer}, head: audit.Link{Writer: writer}}
		v.chains[writer] = c
	}
	return c
}

func (v *verifier) expectGiven(heads []audit.Link) {
	for _, l := range slices.SortedFunc(slices.Values(heads), func(a, b audit.Link) int { return cmp.Compare(a.Sequence, b.Sequence) }) {
		c := v.chain(l.Writer)
		c.given = append(c.given, l)
	}
}

func (v *verifier) expectAnchor(l audit.Link, by string) {
	if c := v.chain(l.Writer); l.Sequence > c.anchor.Sequence {
		c.anchor = l
		c.anchoredBy = by
	}
}

func (v *verifier) skipTo(checkpoint audit.Link) {
	if c := v.chain(checkpoint.Writer); checkpoint.Sequence > c.checkpoint.Sequence {
		c.checkpoint = checkpoint
		c.head = checkpoint
		v.checkGiven(c)
	}
}

// advance checks the next link of a chain, and goes on from it whether or not it holds. If reported,
// a fault already explains why its records do not fit.
func (v *verifier) advance(l audit.Link, records []digest.Sum, reported bool) {
	c := v.chain(l.Writer)
	first := audit.Link{Writer: l.Writer, Sequence: c.head.Sequence + 1}
	if l.Sequence == first.Sequence+1 {
		v.fault(first, uuid.Nil, "%s is missing", first)
	} else if l.Sequence > first.Sequence {
		v.fault(first, uuid.Nil, "%s is missing, and the %d after it", first, l.Sequence-first.Sequence-1)
	}
	err := v.db.Keys.Check(c.head, l, records)
	explained := false
	switch {
	case errors.Is(err, audit.ErrGap):
		explained = l.Sequence > 0
	case errors.Is(err, audit.ErrRecords):
		// After a link that is not genuine, the next one's hash says nothing more.
		explained = reported || c.head.Sequence > 0 && !v.db.Keys.Signed(c.head)
	}
	if err != nil && !explained {
		v.fault(l, uuid.Nil, "%s %v", l, err)
	}
	if c.anchor.Sequence == l.Sequence && l.Sequence > 0 && !bytes.Equal(c.anchor.Hash, l.Hash) {
		v.fault(l, uuid.Nil, "%s is not the one that %s noted, so the chain was rewritten", l, c.anchoredBy)
	}
	if l.Sequence > 0 {
		c.head = l
		v.checkGiven(c)
	}
}

// checkGiven settles the caller's heads up to the chain's.
func (v *verifier) checkGiven(c *chain) {
	for len(c.given) > 0 && c.given[0].Sequence <= c.head.Sequence {
		l := c.given[0]
		c.given = c.given[1:]
		switch {
		case !v.db.Keys.Signed(l):
			v.foreignHead(l)
		case l.Sequence < c.checkpoint.Sequence:
			v.summary.PrunedHeads++
		case l.Sequence < c.head.Sequence: // It is in a gap, which has been reported.
		case bytes.Equal(l.Hash, c.head.Hash):
			v.summary.Heads++
		default:
			v.fault(l, uuid.Nil, "%s is not the one in the given head, so the chain was rewritten", l)
		}
	}
}

func (v *verifier) foreignHead(given audit.Link) {
	v.fault(given, uuid.Nil, "the given head for %s %v; is it from another deployment?", given, audit.ErrUnsigned)
}

// missingEnds reports the chains that stop short of a head.
func (v *verifier) missingEnds() {
	for _, writer := range slices.SortedFunc(maps.Keys(v.chains), func(a, b uuid.UUID) int { return bytes.Compare(a[:], b[:]) }) {
		c := v.chains[writer]
		if writer != audit.Changes && c.head.Sequence > c.checkpoint.Sequence {
			v.summary.Chains++
		}
		v.checkGiven(c)
		end, by := c.anchor, c.anchoredBy
		for _, l := range c.given {
			if !v.db.Keys.Signed(l) {
				v.foreignHead(l)
			} else if l.Sequence >= end.Sequence {
				end, by = l, "a given head"
			}
		}
		first := audit.Link{Writer: writer, Sequence: c.head.Sequence + 1}
		switch {
		case end.Sequence < first.Sequence:
		case c.head.Sequence == 0:
			v.fault(first, uuid.Nil, "a whole chain is missing: %s shows that it reached %s", by, end)
		default:
			v.fault(first, uuid.Nil, "a chain was cut after %s: %s shows that it reached %d", c.head, by, end.Sequence)
		}
	}
}
