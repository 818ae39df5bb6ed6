package proxy

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
)

// A relayed is a reply that a client was given.
type relayed struct {
	note
	session string
	// size is that of its note as text.
	size int
	// credential is the zero value if another process relayed it.
	credential digest.Sum
	// isContinued is guarded by the lock of replies.
	isContinued bool
	// isReported is set once the results of its calls are on their way.
	isReported atomic.Bool
}

// mostAlike bounds the replies that are kept under one key, as for users who all begin with the same greeting.
const mostAlike = 4096

// replies is a cache of those that Interlock has, by each of their keys, oldest first.
type replies struct {
	mu    sync.Mutex
	byKey *sizedCache[[]*relayed]
}

func newReplies(bytes int) *replies {
	return &replies{byKey: newSizedCache(bytes, func(alike []*relayed) (n int) {
		for _, r := range alike {
			n += bytesPerEntry + r.size
		}
		return n
	})}
}

// add passes over a reply that it has.
func (rs *replies) add(r *relayed, keys []digest.Sum) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for _, key := range keys {
		alike, _ := rs.byKey.get(key)
		if slices.ContainsFunc(alike, func(other *relayed) bool { return other.ID == r.ID }) {
			continue
		}
		rs.byKey.put(key, slices.Concat(alike[max(0, len(alike)+1-mostAlike):], []*relayed{r}))
	}
}

// latest returns nil unless one of the keys has a reply in a session that is wanted.
func (rs *replies) latest(isWanted func(session string) bool, keys ...digest.Sum) *relayed {
	for _, key := range keys {
		alike, _ := rs.byKey.get(key)
		for _, r := range slices.Backward(alike) {
			if isWanted(r.session) {
				return r
			}
		}
	}
	return nil
}

// claim returns a reply that no request has continued, or nil. It prefers one that went to the same credential.
func (rs *replies) claim(key, credential digest.Sum) (found *relayed) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	alike, _ := rs.byKey.get(key)
	for _, r := range slices.Backward(alike) {
		if !r.isContinued && (found == nil || found.credential != credential && r.credential == credential) {
			found = r
		}
	}
	if found != nil {
		found.isContinued = true
	}
	return found
}

// giveBack undoes a claim, so that a request which failed can be made again. r may be nil.
func (rs *replies) giveBack(r *relayed) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if r != nil {
		r.isContinued = false
	}
}

// onlySession returns "" if no session has such a reply, or several do.
func (rs *replies) onlySession(key digest.Sum) string {
	alike, _ := rs.byKey.get(key)
	if len(alike) == 0 || slices.ContainsFunc(alike, func(r *relayed) bool { return r.session != alike[0].session }) {
		return ""
	}
	return alike[0].session
}

// load asks Interlock for the replies that were relayed before a restart, or by another proxy.
func (p *Proxy) load(ctx context.Context, keys ...digest.Sum) error {
	found, err := p.Client.FindReplies(ctx, p.Agent, asBytes(keys))
	for _, f := range found {
		r := &relayed{session: f.SessionId, size: len(f.Reply.GetNote()), isContinued: f.Followed}
		if json.Unmarshal([]byte(f.Reply.GetNote()), &r.note) == nil { // Another program's note names nothing here.
			p.replies.add(r, asSums(f.Reply))
		}
	}
	return err
}

func asBytes(keys []digest.Sum) [][]byte {
	all := make([][]byte, len(keys))
	for i := range keys {
		all[i] = keys[i][:]
	}
	return all
}

func asSums(reply *v1.Reply) []digest.Sum {
	sums := make([]digest.Sum, len(reply.Keys))
	for i, key := range reply.Keys {
		copy(sums[i][:], key)
	}
	return sums
}
