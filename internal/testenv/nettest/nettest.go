// Package nettest lets a test go beyond loopback without leaving its machine.
package nettest

import (
	"net"
	"testing"
)

// OwnIP returns an IPv4 address of this machine that is not loopback, or skips the test.
func OwnIP(t testing.TB) string {
	t.Helper()
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		t.Fatal(err)
	}
	for _, address := range addresses {
		network, ok := address.(*net.IPNet)
		if ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
			return network.IP.String()
		}
	}
	t.Skip("this machine has only loopback")
	return ""
}
