package proxy

import (
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/host/proxy/wire"
	"github.com/interlock-pdp/interlock/internal/rawjson"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// starts is a cache of conversations up to their latest turn, by a digest of those items. So a request costs little
// more than what is new in it. Later items are left out because clients move their marks for the vendor's cache.
type starts struct{ *sizedCache[conversation] }

// mostNewItems is how far from a conversation's end a start is looked for.
const mostNewItems = 64

func newStarts(bytes int) starts {
	const bytesPerMessage = 400
	return starts{newSizedCache(bytes, func(c conversation) int { return textBytes(c.messages) + bytesPerMessage*len(c.messages) })}
}

func (s starts) read(api wire.API, items []wire.Value, seed string) (*conversation, error) {
	keys, c, from := keysOf(api, items, seed), newConversation(api, seed), 0
	for i := len(items) - 1; i >= max(1, len(items)-mostNewItems) && from == 0; i-- {
		if start, isKnown := s.get(keys[i]); isKnown && api.IsModels(rawjson.Parse(items[i])) {
			c, from = &start, i
			c.items = items[:i:i]
		}
	}
	to := latestTurn(api, items, from)
	err := c.add(items[from:to])
	if err == nil && to > from {
		s.remove(keys[from])
		c.messages, c.turns, c.carry.Shown = slices.Clip(c.messages), slices.Clip(c.turns), slices.Clip(c.carry.Shown)
		start := *c
		start.items = nil
		s.put(keys[to], start)
	}
	if err == nil {
		err = c.add(items[to:])
	}
	if errors.Is(err, transcript.ErrChangesEarlier) { // A second voice was heard.
		c = newConversation(api, seed)
		c.carry.Several = true
		err = c.add(items)
	}
	return c, err
}

// keysOf returns a digest of what comes before each item, and of all.
func keysOf(api wire.API, items []wire.Value, seed string) []digest.Sum {
	keys, hash := make([]digest.Sum, len(items)+1), sha256.New()
	hash.Write(digest.Append(nil, api.Format().String(), seed))
	for i, item := range items {
		hash.Write(item)
		hash.Write([]byte{0}) // No JSON has one.
		hash.Sum(keys[i+1][:0])
	}
	return keys
}

// latestTurn returns the place of its first item, or from if it begins no later.
func latestTurn(api wire.API, items []wire.Value, from int) int {
	var isInTurn bool
	for i := len(items) - 1; i >= from; i-- {
		isModels := api.IsModels(rawjson.Parse(items[i]))
		if isInTurn && !isModels {
			return i + 1
		}
		isInTurn = isModels
	}
	return from
}
