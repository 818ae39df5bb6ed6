package store

import (
	"strconv"
	"testing"
)

func TestTheCacheDropsTheLongestIdleAndNoneInUse(t *testing.T) {
	c := newCache(10 * (&Session{}).weight())
	held := c.acquire(nil, []byte("held"))
	for i := range 100 {
		c.release(c.acquire(nil, []byte(strconv.Itoa(i))))
		c.release(c.acquire(nil, []byte("busy")))
	}
	if len(c.byLog) != 11 || c.byLog["busy"] == nil || c.byLog["91"] == nil || c.acquire(nil, []byte("held")) != held {
		t.Errorf("the cache holds %v", c.byLog)
	}
}

func TestALongSessionStaysCachedBesideOthers(t *testing.T) {
	c := newCache(1 << 20)
	c.release(c.acquire(nil, []byte("short")))
	long := c.acquire(nil, []byte("long"))
	long.bytes = 1 << 30
	c.release(long)
	if len(c.byLog) != 2 {
		t.Errorf("the cache holds %v", c.byLog)
	}
}

func TestASessionThatWasDroppedIsLoadedBeforeItIsWrittenTo(t *testing.T) {
	c := newCache(10 * (&Session{}).weight())
	for i := range 100 {
		c.release(c.acquire(nil, []byte(strconv.Itoa(i))))
	}
	for log, want := range map[string]bool{"0": true, "99": false, "new": false} {
		if got := c.acquire(nil, []byte(log)).IsKnownBehind(); got != want {
			t.Errorf("%s: got %t", log, got)
		}
	}
}
