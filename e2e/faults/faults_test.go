//go:build linux

package faults

import (
	"flag"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

var (
	seed       = flag.Uint64("seed", 1, "the seed of the faults and the calls")
	faultCount = flag.Int("faults", 0, "how many faults to cause, at least one of each kind")
)

// A storm is a deployment and the means to break it.
type storm struct {
	*deployment
	db     *pair
	random *rand.Rand
	// caused counts each fault, and longest is the most time that the replicas then took to commit again.
	caused  map[string]int
	longest map[string]time.Duration
}

// Each fault makes sure that it has struck, and undoes what an operator would.
type fault struct {
	name  string
	cause func(*storm)
}

var (
	databaseFaults = []fault{
		{"kill Postgres", (*storm).killPostgres},
		{"promote the standby", func(s *storm) { s.db.failOver() }},
		{"promote a standby that was cut off", (*storm).promoteCutOffStandby},
		{"cut connections in mid-commit", (*storm).cutCommit},
		{"lose the answers to commits", (*storm).loseAnswers},
	}
	otherFaults = []fault{
		{"kill a replica", (*storm).killReplica},
		{"kill the model proxy", (*storm).killProxy},
		{"stall the judge", (*storm).stallJudge},
		{"break the source of look-ups", (*storm).breakSource},
	}
	fullDisk = fault{"fill the disk", (*storm).fillDisk}
)

func (s *storm) strike(f fault) {
	s.pause(100 * time.Millisecond)
	f.cause(s)
	mended := time.Now()
	s.resume()
	s.caused[f.name]++
	s.longest[f.name] = max(s.longest[f.name], time.Since(mended))
	s.load.advance(30)
}

func (s *storm) pause(longest time.Duration) {
	time.Sleep(time.Duration(s.random.Int64N(int64(longest))))
}

func (s *storm) killReplica() {
	victim := &s.replicas[s.random.IntN(2)]
	victim.Load().stop(syscall.SIGKILL)
	s.load.advance(10)
	victim.Store(s.launch().ready())
}

func (s *storm) killProxy() {
	s.proxy.process.stop(syscall.SIGKILL)
	s.proxy.launch()
	s.proxy.advance()
}

// fillDisk lasts until a replica has given up on a commit.
func (s *storm) fillDisk() {
	s.db.primary.fillDisk()
	eventually(s.t, func() error {
		return unless(!s.replicas[0].Load().isReady() || !s.replicas[1].Load().isReady(), "both replicas stayed ready")
	})
	s.db.primary.makeRoom()
}

// killPostgres sometimes stays down for longer than a replica retries a commit.
func (s *storm) killPostgres() {
	s.db.primary.crash()
	s.pause(3 * time.Second)
	s.db.primary.start()
}

// promoteCutOffStandby leaves commits on the old primary that others can read there, and that the
// new one never gets: a driver cancels the statement of a lost connection, which ends its wait.
func (s *storm) promoteCutOffStandby() {
	s.db.link.SetDown(true)
	s.db.awaitStuckCommit()
	s.db.front.Cut()
	s.pause(2 * patience)
	s.db.failOver()
}

// cutCommit holds a batch between its first write and its last.
func (s *storm) cutCommit() {
	ctx := s.t.Context()
	conn, err := pgx.Connect(ctx, s.db.primary.admin())
	check(s.t, err)
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, "BEGIN; LOCK records IN SHARE MODE")
	check(s.t, err)
	await(s.t, s.db.primary.admin(), "SELECT count(*) > 0 FROM pg_locks WHERE relation = 'records'::regclass AND mode = 'RowExclusiveLock' AND NOT granted")
	s.db.front.Cut()
	s.pause(20 * time.Millisecond)
}

func (s *storm) loseAnswers() {
	s.db.front.LoseAcks.Store(1 + s.random.Int64N(12))
	eventually(s.t, func() error { return unless(s.db.front.LoseAcks.Load() == 0, "the proxy met no answer to lose") })
}

func (s *storm) stallJudge() {
	s.model.stalled.Store(true)
	s.load.reach(judgeUnavailable, s.load.count(judgeUnavailable)+1+s.random.IntN(3))
	s.model.stalled.Store(false)
	s.load.reach("send allowed", s.load.count("send allowed")+1)
}

// breakSource does so in each way that it can break.
func (s *storm) breakSource() {
	for _, i := range s.random.Perm(len(breakdowns)) {
		s.source.broken.Store(&breakdowns[i])
		s.load.reach(lookupFailed, s.load.count(lookupFailed)+2)
	}
	s.source.broken.Store(nil)
	s.load.reach("ship allowed", s.load.count("ship allowed")+1)
}

func TestFaultsBreakNoPromise(t *testing.T) {
	t.Parallel()
	db := newPair(t)
	s := &storm{db: db, random: rand.New(rand.NewPCG(*seed, 0)), caused: map[string]int{}, longest: map[string]time.Duration{}}
	began := time.Now()
	if *release == "" {
		s.deployment = deploy(t, db.front.URL)
	} else {
		s.deployment = newDeployment(t, db.front.URL)
		s.upgrade()
	}
	s.proxy = s.startProxy()
	s.proxy.advance()
	s.load.repeat(s.load.stopAndLift)

	faults := slices.Concat(databaseFaults, otherFaults)
	if db.primary.hasDisk {
		faults = append(faults, fullDisk)
	}
	var round []int
	for range max(*faultCount, len(faults)) {
		if len(round) == 0 {
			round = s.random.Perm(len(faults))
		}
		s.strike(faults[round[0]])
		round = round[1:]
	}
	eventually(t, func() error { return unless(s.load.hasTriedAStop(), "no call was made in a stop") })
	s.stop()
	for _, f := range faults {
		t.Logf("%3d × %s; both replicas were back within %v", s.caused[f.name], f.name, s.longest[f.name].Round(time.Millisecond))
	}

	e := s.gather(db.primary.owner())
	t.Logf("seed %d, %v: %d decisions, %d allowed, %d approvals, %d stops, %d calls through the proxy, %d heads, %d lost answers to commits; callers met %v",
		*seed, time.Since(began).Round(time.Second), len(e.log), len(e.allowed()), len(e.approvals), len(e.stops), len(e.delivered), len(e.heads), db.front.Lost.Load(), s.load.seen)
	e.mustHold(t)
	e.mustExposeForgeries(t)

	check(t, query(db.primary.owner(), "UPDATE records SET verdict = 1 WHERE verdict = 2"))
	s.readChains(db.primary.owner(), e)
	e.mustBreach(t, "chains", "do not verify")
}

// This shows the checks failing for real, and why the manual asks for a synchronous standby.
func TestPromotingAnAsynchronousStandbyLosesAnswersAndTheChecksSeeIt(t *testing.T) {
	t.Parallel()
	db := newPair(t)
	d := deploy(t, db.front.URL)
	db.waitFor("")
	db.link.SetDown(true)
	d.resume()
	d.load.stop()
	db.failOver()
	d.resume()
	d.stop()
	e := d.gather(db.primary.owner())
	e.mustBreach(t, "answers", "is not in the log")
	e.mustBreach(t, "chains", "the chain") // It has a hole, or ends before a logged head.
}
