package main

import (
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/internal/cli"
)

func plaintextFlag(cmd *cobra.Command, into *bool) {
	cmd.Flags().BoolVar(into, "allow-plaintext", false, "listen beyond loopback without TLS, where a proxy or a private network protects the traffic")
}

// listen opens the address that a flag names. Beyond loopback it must be protected, by TLS or on the operator's word.
func listen(cmd *cobra.Command, flag string, protected bool) (net.Listener, error) {
	text := cmd.Flag(flag).Value.String()
	address, err := net.ResolveTCPAddr("tcp", text)
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	if !protected && !address.IP.IsLoopback() {
		safeWay := "set --tls-cert and --tls-key"
		if cmd.Flag("tls-cert") == nil {
			safeWay = "keep it on loopback"
		}
		return nil, cli.Usagef("--%s %q is beyond loopback, where keys and conversations would cross the network in plain text: %s, "+
			"or set --allow-plaintext (INTERLOCK_ALLOW_PLAINTEXT=true) if a proxy or a private network protects them", flag, text, safeWay)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	return listener, nil
}
