//go:build linux

package faults

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// These bound the load at 120 new calls a second.
const (
	callers = 6
	pace    = 50 * time.Millisecond
	// patience is short, so that callers give up on commits that are still in progress.
	patience = time.Second
)

// An answer is a reply that reached its caller.
type answer struct {
	request    *v1.EvaluateRequest
	reply      *v1.EvaluateResponse
	sent, came time.Time
	byRelease  bool
}

// A destination is a version to which a request was sent.
type destination struct {
	requestID string
	isRelease bool
}

// A load is callers who send each request, to either replica, until it is answered.
type load struct {
	t        *testing.T
	seed     uint64
	replicas *[2]atomic.Pointer[replica]
	calls    atomic.Uint64
	ctx      context.Context
	actors   sync.WaitGroup
	stop     func()
	// people has each one's key. It is nil while a replica of the release may be serving.
	people atomic.Pointer[people]
	// sentTo has each destination.
	sentTo sync.Map

	mu      sync.Mutex
	answers []answer
	// approvals has those that the approver has tried to grant, and whether that was acknowledged.
	approvals map[string]bool
	// stops has the times in which the tool `halt` was known to be stopped.
	stops []period
	// seen counts outcomes.
	seen map[string]int
}

func (l *load) start() {
	var cancel context.CancelFunc
	l.ctx, cancel = context.WithCancel(asAdmin)
	l.stop = func() { cancel(); l.actors.Wait() }
	l.t.Cleanup(l.stop)
	for range callers {
		l.repeat(func(ctx context.Context, _ int) { l.act(ctx, l.calls.Add(1)) })
	}
}

// repeat has one more actor take turns until the load stops.
func (l *load) repeat(act func(ctx context.Context, turn int)) {
	l.actors.Go(func() {
		for turn := 0; l.ctx.Err() == nil; turn++ {
			act(l.ctx, turn)
			time.Sleep(pace)
		}
	})
}

func (l *load) act(ctx context.Context, n uint64) {
	random := rand.New(rand.NewPCG(l.seed, n))
	people := l.people.Load()
	request, first := nthCall(n, random, people == nil), random.IntN(2)
	if random.IntN(5) == 0 { // An impatient caller retries before it has an answer.
		l.race(ctx, request, request)
		return
	}
	reply := l.evaluate(ctx, first, request)
	if reply.GetVerdict() != ask {
		return
	}
	if request.Proposal.Tool == "grant" {
		l.answerAsPeople(ctx, people, first+1, reply.ApprovalId)
	} else {
		l.giveLastAnswer(ctx, first+1, reply.ApprovalId, isApproved(reply.ApprovalId))
	}
	rival := proto.CloneOf(request)
	rival.RequestId += "_rival"
	l.race(ctx, request, rival)
}

// race sends two requests at once, one to each replica.
func (l *load) race(ctx context.Context, a, b *v1.EvaluateRequest) {
	var wg sync.WaitGroup
	wg.Go(func() { l.evaluate(ctx, 0, a) })
	l.evaluate(ctx, 1, b)
	wg.Wait()
}

// evaluate returns nil if the load stops first.
func (l *load) evaluate(ctx context.Context, first int, request *v1.EvaluateRequest) (reply *v1.EvaluateResponse) {
	l.insist(ctx, first, func(ctx context.Context, r *replica) (err error) {
		l.sentTo.Store(destination{request.RequestId, r.isRelease}, true)
		sent := time.Now()
		if reply, err = r.Evaluate(ctx, request); err == nil {
			l.noteAnswer(answer{request, reply, sent, time.Now(), r.isRelease})
		}
		return err
	})
	return reply
}

// insist doubles its patience after each timeout, so that a slow machine gets its answers too.
func (l *load) insist(ctx context.Context, turn int, send func(context.Context, *replica) error) {
	for wait := patience; ctx.Err() == nil; turn++ {
		attempt, cancel := context.WithTimeout(ctx, wait)
		err := send(attempt, l.replicas[turn%2].Load())
		cancel()
		switch status.Code(err) {
		case codes.OK:
			return
		case codes.DeadlineExceeded:
			wait *= 2
		case codes.Unavailable, codes.Canceled:
		default:
			l.t.Errorf("an error that a client would not retry: %v", err)
			return
		}
		l.mu.Lock()
		l.seen["failed"]++
		l.mu.Unlock()
		time.Sleep(pace)
	}
}

func (l *load) noteAnswer(a answer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.answers = append(l.answers, a)
	if l.seen["answered"]++; a.reply.Replayed {
		l.seen["replayed"]++
	} else if a.reply.Verdict == allow {
		l.seen[a.request.Proposal.Tool+" allowed"]++
	}
	for _, f := range a.reply.Findings {
		l.seen[f.ConstraintId+" "+f.Code.String()]++
	}
}

func (l *load) count(outcome string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.seen[outcome]
}

// reach waits until an outcome has been met n times in all.
func (l *load) reach(outcome string, n int) {
	l.t.Helper()
	eventually(l.t, func() error { return unless(l.count(outcome) >= n, "the load met %q fewer than %d times", outcome, n) })
}

// advance waits for n more answers.
func (l *load) advance(n int) {
	l.t.Helper()
	l.reach("answered", l.count("answered")+n)
}
