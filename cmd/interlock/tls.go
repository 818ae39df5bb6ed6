package main

import (
	"crypto/tls"

	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/pemfile"
)

// serverTLS returns nil without a certificate.
func serverTLS(cert, key, clientCA string) (*tls.Config, error) {
	switch {
	case cert != "":
		return pemfile.Server(cert, key, clientCA)
	case clientCA != "":
		return nil, cli.Usagef("--tls-client-ca needs --tls-cert and --tls-key")
	}
	return nil, nil
}
