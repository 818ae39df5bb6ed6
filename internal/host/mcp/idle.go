package mcp

import (
	"fmt"
	"maps"
	"sync"
	"time"
)

// An idleMap that is full forgets the entries that have not been asked for in a while. If there are
// none it refuses a new one, or else a stranger could make it forget what a live session has read.
type idleMap[T any] struct {
	idle time.Duration
	most int

	mu      sync.Mutex
	entries map[string]idleEntry[T]
	swept   time.Time
}

type idleEntry[T any] struct {
	value T
	used  time.Time
}

func newIdleMap[T any](idle time.Duration, most int) *idleMap[T] {
	return &idleMap[T]{idle: idle, most: most, entries: map[string]idleEntry[T]{}}
}

func (m *idleMap[T]) get(key string, create func() T) (none T, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	e, known := m.entries[key]
	if !known {
		if len(m.entries) >= m.most && now.Sub(m.swept) > m.idle/32 {
			m.swept = now
			maps.DeleteFunc(m.entries, func(_ string, e idleEntry[T]) bool { return now.Sub(e.used) > m.idle })
		}
		if len(m.entries) >= m.most {
			return none, fmt.Errorf("the gateway has reached its limit of %d open sessions", m.most)
		}
		e.value = create()
	}
	m.entries[key] = idleEntry[T]{e.value, now}
	return e.value, nil
}

// find returns the zero value if there is no entry. It does not count as a use.
func (m *idleMap[T]) find(key string) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.entries[key].value
}

func (m *idleMap[T]) remove(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.entries, key)
}
