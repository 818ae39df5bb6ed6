package store

import (
	"container/list"
	"sync"
)

// cacheBytes bounds the estimated memory of the sessions that are not in use.
const cacheBytes = 64 << 20

// A cache holds one Session for each log that is in use, and the latest others that fit.
type cache struct {
	mu    sync.Mutex
	byLog map[string]*Session
	// idle has the sessions that are not in use, the longest idle at the front.
	idle      list.List
	idleBytes int
	limit     int
}

func newCache(limit int) *cache { return &cache{byLog: map[string]*Session{}, limit: limit} }

func (c *cache) acquire(s *Store, log []byte) *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	sess := c.byLog[string(log)]
	if sess == nil {
		sess = newSession(s, log)
		c.byLog[string(log)] = sess
	} else if sess.users == 0 {
		c.removeIdle(sess)
	}
	sess.users++
	return sess
}

func (c *cache) release(sess *Session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	sess.users--
	if sess.users > 0 {
		return
	}
	sess.idle = c.idle.PushBack(sess)
	c.idleBytes += c.weigh(sess)
	for c.idleBytes > c.limit {
		oldest := c.idle.Front().Value.(*Session)
		c.removeIdle(oldest)
		delete(c.byLog, string(oldest.log))
	}
}

func (c *cache) removeIdle(sess *Session) {
	c.idle.Remove(sess.idle)
	sess.idle = nil
	c.idleBytes -= c.weigh(sess)
}

// weigh keeps one long session from pushing out all others, and then itself.
func (c *cache) weigh(sess *Session) int { return min(sess.weight(), c.limit/8) }
