package store

import (
	"container/list"
	"hash/maphash"
	"sync"
)

// These bound the estimated memory of the sessions that are not in use: their states, and their texts.
// A short text is cheap to read again, and most are of sessions that will never call again.
const (
	cacheBytes     = 64 << 20
	shortTextBytes = 32 << 20
	longTextBytes  = 256 << 20
	shortText      = 256 << 10
)

// A cache holds one Session for each log that is in use, and the latest others that fit.
type cache struct {
	mu    sync.Mutex
	byLog map[string]*Session

	states, shortTexts, longTexts idleList
	dropped                       droppedLogs
}

// droppedLogs remembers, in a few bytes each, between one and two times mostDropped logs that have left the cache.
type droppedLogs struct{ newer, older map[uint64]struct{} }

const mostDropped = 400_000

var droppedSeed = maphash.MakeSeed()

func (d *droppedLogs) add(log []byte) {
	if d.newer == nil || len(d.newer) == mostDropped {
		d.older, d.newer = d.newer, map[uint64]struct{}{}
	}
	d.newer[maphash.Bytes(droppedSeed, log)] = struct{}{}
}

func (d *droppedLogs) has(log []byte) bool {
	key := maphash.Bytes(droppedSeed, log)
	_, isNewer := d.newer[key]
	_, isOlder := d.older[key]
	return isNewer || isOlder
}

// An idleList has sessions that are not in use, the longest idle at the front.
type idleList struct {
	sessions     list.List
	bytes, limit int
}

// An idlePlace is a session's in a list. The zero value is none.
type idlePlace struct {
	in      *idleList
	element *list.Element
	bytes   int
}

func (l *idleList) add(sess *Session, bytes int) idlePlace {
	l.bytes += bytes
	return idlePlace{l, l.sessions.PushBack(sess), bytes}
}

// overflow returns the session to drop next, or nil if all fit.
func (l *idleList) overflow() *Session {
	if l.bytes <= l.limit {
		return nil
	}
	return l.sessions.Front().Value.(*Session)
}

func (p *idlePlace) leave() {
	if p.in != nil {
		p.in.sessions.Remove(p.element)
		p.in.bytes -= p.bytes
		*p = idlePlace{}
	}
}

func newCache(limit int) *cache {
	c := &cache{byLog: map[string]*Session{}}
	c.states.limit, c.shortTexts.limit, c.longTexts.limit = limit, shortTextBytes, longTextBytes
	return c
}

func (c *cache) acquire(s *Store, log []byte) *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	sess := c.byLog[string(log)]
	if sess == nil {
		sess = newSession(s, log)
		sess.wasDropped = c.dropped.has(log)
		c.byLog[string(log)] = sess
	}
	sess.idleState.leave()
	sess.idleTexts.leave()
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
	// One long session must not push out all others, and then itself.
	sess.idleState = c.states.add(sess, min(sess.weight(), c.states.limit/8))
	c.keepTexts(sess)
	for oldest := c.states.overflow(); oldest != nil; oldest = c.states.overflow() {
		oldest.idleState.leave()
		oldest.idleTexts.leave()
		delete(c.byLog, string(oldest.log))
		c.dropped.add(oldest.log)
	}
}

func (c *cache) keepTexts(sess *Session) {
	if sess.texts == nil {
		return
	}
	texts, bytes := &c.longTexts, sess.texts.weight()
	if bytes <= shortText {
		texts = &c.shortTexts
	}
	if bytes > texts.limit {
		sess.texts = nil
		return
	}
	sess.idleTexts = texts.add(sess, bytes)
	for oldest := texts.overflow(); oldest != nil; oldest = texts.overflow() {
		oldest.idleTexts.leave()
		oldest.texts = nil
	}
}
