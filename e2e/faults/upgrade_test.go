//go:build linux

package faults

import (
	"flag"
	"syscall"
)

var release = flag.String("release", "", "the release's program, from which TestFaults then begins with a rolling upgrade")

// upgrade starts on two replicas of the release, and replaces them one at a time under load. While one of each serves,
// it strikes at the database.
func (s *storm) upgrade() {
	launchRelease := func() *replica {
		r := launchProgram(s.t, *release, secrets, "--database-url", s.url)
		r.isRelease = true
		s.launched = append(s.launched, r)
		return r
	}
	replace := func(i int) {
		s.load.advance(100)
		s.replicas[i].Load().stop(syscall.SIGTERM)
		s.replicas[i].Store(s.launch().ready())
		s.load.advance(100)
	}
	s.start(releasedPolicy, launchRelease(), launchRelease())
	replace(0)
	for _, f := range databaseFaults {
		s.strike(f)
	}
	replace(1)
	s.apply(policy)
	s.useEverything()
}
