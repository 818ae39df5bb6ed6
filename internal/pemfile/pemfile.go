// Package pemfile makes TLS settings from PEM files.
package pemfile

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"

	"github.com/interlock-pdp/interlock/internal/text"
)

// Server demands a client certificate if clientCA is not empty.
func Server(cert, key, clientCA string) (c *tls.Config, err error) {
	c = &tls.Config{MinVersion: tls.VersionTLS12}
	c.Certificates, err = keyPair(cert, key)
	if err == nil && clientCA != "" {
		c.ClientAuth = tls.RequireAndVerifyClientCert
		c.ClientCAs, err = authorities(clientCA)
	}
	return c, err
}

// Client trusts the system's authorities if serverCA is empty, and has no certificate if cert is.
func Client(serverCA, cert, key string) (c *tls.Config, err error) {
	c = &tls.Config{MinVersion: tls.VersionTLS12}
	if serverCA != "" {
		c.RootCAs, err = authorities(serverCA)
	}
	if err == nil && cert != "" {
		c.Certificates, err = keyPair(cert, key)
	}
	return c, err
}

func keyPair(certFile, keyFile string) ([]tls.Certificate, error) {
	cert, err := text.ReadFile(certFile)
	if err != nil {
		return nil, err
	}
	key, err := text.ReadFile(keyFile)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("%s and %s: %w", certFile, keyFile, err)
	}
	return []tls.Certificate{pair}, nil
}

func authorities(path string) (*x509.CertPool, error) {
	pem, err := text.ReadFile(path)
	pool := x509.NewCertPool()
	if err == nil && !pool.AppendCertsFromPEM(pem) {
		err = fmt.Errorf("%s holds no PEM certificate", path)
	}
	return pool, err
}
