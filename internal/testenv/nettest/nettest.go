// Package nettest tells a test what lies beyond loopback on its own machine.
package nettest

import (
	"fmt"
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

// OnlyLoopback returns an error if a program started from here could reach a network.
func OnlyLoopback() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("this network namespace has %s, and others' agents are run only in one with nothing but loopback", i.Name)
		}
	}
	return err
}
