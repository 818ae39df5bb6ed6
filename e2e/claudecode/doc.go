// Package claudecode tests the hook inside Claude Code, with the example's settings, a real server
// and a scripted model. `make test-claude-code` runs that, in a network namespace that has only loopback.
//
// Without Claude Code, the tests replay what it sent in those runs, which is in testdata/recordings.
package claudecode
