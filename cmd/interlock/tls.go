package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// serverTLS returns nil without a certificate.
func serverTLS(cert, key, clientCA string) (c *tls.Config, err error) {
	if cert == "" {
		if clientCA != "" {
			return nil, usagef("--tls-client-ca needs --tls-cert and --tls-key")
		}
		return nil, nil
	}
	c = &tls.Config{MinVersion: tls.VersionTLS12}
	if c.Certificates, err = readKeyPair(cert, key); err == nil && clientCA != "" {
		c.ClientAuth = tls.RequireAndVerifyClientCert
		c.ClientCAs, err = readAuthorities(clientCA)
	}
	return c, err
}

func clientTLS(serverCA, cert, key string) (c *tls.Config, err error) {
	c = &tls.Config{MinVersion: tls.VersionTLS12}
	if serverCA != "" {
		c.RootCAs, err = readAuthorities(serverCA)
	}
	if err == nil && cert != "" {
		c.Certificates, err = readKeyPair(cert, key)
	}
	return c, err
}

func readKeyPair(certFile, keyFile string) ([]tls.Certificate, error) {
	cert, err := readText(os.Open(certFile)) //nolint:gosec // The user names the file.
	if err != nil {
		return nil, err
	}
	key, err := readText(os.Open(keyFile)) //nolint:gosec // The user names the file.
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair([]byte(cert), []byte(key))
	if err != nil {
		return nil, fmt.Errorf("%s and %s: %w", certFile, keyFile, err)
	}
	return []tls.Certificate{pair}, nil
}

func readAuthorities(path string) (*x509.CertPool, error) {
	text, err := readText(os.Open(path)) //nolint:gosec // The user names the file.
	pool := x509.NewCertPool()
	if err == nil && !pool.AppendCertsFromPEM([]byte(text)) {
		err = fmt.Errorf("%s holds no PEM certificate", path)
	}
	return pool, err
}
