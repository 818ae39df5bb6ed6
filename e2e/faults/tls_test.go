//go:build linux

package faults

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

// notLoopback is no loopback address by its spelling, but Linux connects it to 127.0.0.1.
const notLoopback = "0.0.0.0"

// listen restarts a node on a TCP port of loopback, with these further settings.
func (n *node) listen(more string) (port int) {
	n.stop(syscall.SIGINT)
	free := servertest.Listen(n.t)
	port = free.Addr().(*net.TCPAddr).Port
	check(n.t, free.Close())
	n.write("postgresql.conf", fmt.Sprintf("%s\nlisten_addresses = '127.0.0.1'\nport = %d\n%s", settings, port, more))
	n.process = spawn(n.t, n.programs.Command(context.Background(), n.programs.Path("postgres"), "-D", n.data(), "-k", n.dir))
	await(n.t, fmt.Sprintf("%s port=%d", n.admin(), port), "SELECT true")
	return port
}

// write gives Postgres a file in its data folder.
func (n *node) write(name, text string) (path string) {
	path = filepath.Join(n.data(), name)
	check(n.t, os.WriteFile(path, []byte(text), 0o600))
	folder, err := os.Stat(n.data())
	check(n.t, err)
	check(n.t, os.Chown(path, int(folder.Sys().(*syscall.Stat_t).Uid), -1))
	return path
}

// certificateFor returns a certificate for an address that is its own authority, and its key, as PEM.
func certificateFor(t *testing.T, ip string) (cert, key string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: ip}, IPAddresses: []net.IP{net.ParseIP(ip)}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	check(t, err)
	pkcs8, err := x509.MarshalPKCS8PrivateKey(private)
	check(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: pkcs8}))
}

func TestBeyondLoopbackOnlyAChoiceAllowsPlainTextOrAnUnverifiedServer(t *testing.T) {
	t.Parallel()
	db := newPrimary(t)
	var port int
	url := func(host, options string) string {
		return fmt.Sprintf("postgres://interlock@%s:%d/interlock?%s", host, port, options)
	}
	refused := func(url, cause string) {
		t.Helper()
		launch(t, secrets, "--database-url", url).wantRefusal(cause, "sslrootcert=", "sslmode=require", "sslmode=disable")
	}
	starts := func(url string) {
		t.Helper()
		serve(t, url).stop(syscall.SIGTERM)
	}
	listenAs := func(ip string) (authority string) {
		cert, key := certificateFor(t, ip)
		db.write("server.key", key)
		authority = db.write("server.crt", cert)
		port = db.listen("ssl = on")
		return authority
	}

	port = db.listen("")
	refused(url(notLoopback, ""), "server refused TLS")
	starts(url(notLoopback, "sslmode=disable"))
	starts(url("127.0.0.1", ""))

	authority := listenAs("127.0.0.1")
	refused(url(notLoopback, "sslrootcert="+authority), "not "+notLoopback)
	starts(url(notLoopback, "sslmode=require"))

	authority = listenAs(notLoopback)
	refused(url(notLoopback, ""), "unknown authority")
	starts(url(notLoopback, "sslrootcert="+authority))
}
