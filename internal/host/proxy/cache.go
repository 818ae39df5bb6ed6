package proxy

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/interlock-pdp/interlock/internal/digest"
)

// A sizedCache forgets what was used longest ago, to stay within some bytes. A value must not change its size while it is kept.
type sizedCache[V any] struct {
	mu      sync.Mutex
	entries *simplelru.LRU[digest.Sum, V]
	sizeOf  func(V) int
	room    int
}

const bytesPerEntry = 160

func newSizedCache[V any](bytes int, sizeOf func(V) int) *sizedCache[V] {
	c := &sizedCache[V]{sizeOf: sizeOf, room: bytes}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ digest.Sum, v V) { c.room += bytesPerEntry + sizeOf(v) }) // Its size is positive.
	return c
}

func (c *sizedCache[V]) get(key digest.Sum) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries.Get(key)
}

func (c *sizedCache[V]) put(key digest.Sum, v V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, v)
	for c.room -= bytesPerEntry + c.sizeOf(v); c.room < 0; {
		c.entries.RemoveOldest()
	}
}

func (c *sizedCache[V]) remove(key digest.Sum) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
}
