// Package hosts tests the model proxy, and the hook under the coding policy, with real clients, a real server and a scripted vendor.
//
// The vendors' Python SDKs always run. `make test-hosts` also runs frameworks and coding agents, in a network
// namespace that has only loopback. Without them, the tests replay what they sent, which is in testdata/recordings.
package hosts
