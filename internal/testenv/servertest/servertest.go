// Package servertest runs a real server inside a test.
package servertest

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"log/slog"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/decider"
	"github.com/interlock-pdp/interlock/server"
	"github.com/interlock-pdp/interlock/store"
)

// Every test server has this admin key and this secret.
const (
	AdminKey = "admin-key-for-tests"
	Secret   = "a secret of at least thirty-two characters"
)

// A Replica is a running server.
type Replica struct {
	*server.Server
	Store              *store.Store
	GRPCAddr, HTTPAddr string
	// Stop is also called when the test ends.
	Stop func()
}

// Start serves on free loopback ports, over the database at url.
func Start(t testing.TB, url string, options ...func(*server.Config)) *Replica {
	t.Helper()
	keys, err := audit.Derive(Secret)
	check(t, err)
	return StartWith(t, url, keys, options...)
}

// StartWith is Start with the keys of other secrets.
func StartWith(t testing.TB, url string, keys *audit.Keys, options ...func(*server.Config)) *Replica {
	t.Helper()
	return StartAs(t, url, keys, store.StartKey{Secret: AdminKey}, options...)
}

// StartAs is StartWith with another admin key.
func StartAs(t testing.TB, url string, keys *audit.Keys, admin store.StartKey, options ...func(*server.Config)) *Replica {
	t.Helper()
	log := slog.New(slog.DiscardHandler)
	if testing.Verbose() {
		log = slog.New(slog.NewTextHandler(t.Output(), nil))
	}
	db, err := store.Open(t.Context(), url, keys, log)
	check(t, err)
	r := &Replica{Store: db}
	config := server.Config{Store: r.Store, Log: log, Limits: server.DefaultLimits, JudgeTimeout: time.Minute, Watch: decider.DefaultWatch}
	for _, option := range options {
		option(&config)
	}
	r.Server, err = server.New(t.Context(), config)
	check(t, err)
	check(t, r.AdmitAdmin(t.Context(), admin))

	rpc, web := Listen(t), Listen(t)
	r.GRPCAddr, r.HTTPAddr = rpc.Addr().String(), web.Addr().String()
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- r.Serve(ctx, rpc, web) }()
	r.Stop = sync.OnceFunc(func() {
		cancel()
		if err := <-served; err != nil {
			t.Errorf("serve: %v", err)
		}
		r.Store.Close()
	})
	t.Cleanup(r.Stop)
	return r
}

// Listen opens a free loopback port.
func Listen(t testing.TB) net.Listener {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	return l
}

// SelfSigned returns a certificate for loopback and its key, as PEM.
func SelfSigned(t testing.TB) (cert, key string) {
	t.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{{127, 0, 0, 1}}, IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	check(t, err)
	pkcs8, err := x509.MarshalPKCS8PrivateKey(private)
	check(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: pkcs8}))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
