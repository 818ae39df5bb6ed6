// Package faults breaks a real deployment under load, and then checks its whole log. It has two
// interlock processes, and a Postgres primary with a synchronous standby, all on this host.
//
// It needs Linux and an installed Postgres, and root to fill a disk. By default each kind of fault
// strikes once. `make test-faults` causes 1,000, after a rolling upgrade from the release.
//
// A seed fixes the faults, their pauses and the calls. It cannot fix how processes interleave.
package faults
