// Package transport holds the rules on plain text and TLS that the Go client and the command line share.
// The other clients have the same, and the conformance suite holds them to it.
package transport

import (
	"strings"

	"github.com/interlock-pdp/interlock/internal/lazy"
)

const octet = `(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`

var (
	loopback = lazy.Regexp(`^(localhost|127(\.` + octet + `){3}|\[[0:]+:0*1\])(:\d+)?$`)
	// unix:7470 could be a port of the host "unix".
	unixSocket = lazy.Regexp(`^unix(-abstract)?:\D`)
)

// IsLoopback reports whether a gRPC address, without http:// or https://, cannot leave this machine.
// It goes by spelling alone, since what a name resolves to can change.
func IsLoopback(address string) bool {
	hostPort := strings.TrimPrefix(address, "dns:///")
	return unixSocket().MatchString(address) || loopback().MatchString(strings.ToLower(hostPort))
}

// WithAdvice adds what to do to gRPC's message for a failed TLS handshake. A fault in a certificate
// gets none, since that server has TLS and plain text is no way out.
func WithAdvice(message string) string {
	if !strings.Contains(message, "authentication handshake failed") || strings.Contains(message, "certificate") {
		return message
	}
	return message + "; if the server has no TLS, give it a certificate, or choose plain text with http:// before its address"
}
