// Package pgproxy stands between Postgres and its clients in a test, to count round trips and to break them.
package pgproxy

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// A Proxy listens on loopback until its test ends.
type Proxy struct {
	// URL is a list of keywords and values.
	URL   string
	Trips atomic.Int64
	// LoseAcks is the number of commits to come that succeed, and whose answer is then cut off.
	LoseAcks, Lost atomic.Int64

	target atomic.Pointer[pgconn.Config]
	mu     sync.Mutex
	down   bool
	conns  []net.Conn
}

// New starts a proxy for the database at url.
func New(t testing.TB, url string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := new(Proxy)
	t.Cleanup(func() { _ = listener.Close(); p.SetDown(true) })
	p.Route(t, url)
	c := p.target.Load()
	p.URL = fmt.Sprintf("host=127.0.0.1 port=%d user='%s' password='%s' dbname='%s' sslmode=disable",
		listener.Addr().(*net.TCPAddr).Port, c.User, c.Password, c.Database)
	if path := c.RuntimeParams["search_path"]; path != "" {
		p.URL += " search_path=" + path
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.serve(client)
		}
	}()
	return p
}

// Route sends new connections to the server at url, as a database's address does after a failover.
func (p *Proxy) Route(t testing.TB, url string) {
	t.Helper()
	c, err := pgconn.ParseConfig(url)
	if err != nil {
		t.Fatal(err)
	}
	p.target.Store(c)
}

func (p *Proxy) serve(client net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down {
		_ = client.Close()
		return
	}
	c := p.target.Load()
	network, address := pgconn.NetworkAddress(c.Host, c.Port)
	postgres, err := net.Dial(network, address)
	if err != nil {
		_ = client.Close()
		return
	}
	p.conns = append(p.conns, client, postgres)
	go func() { _, _ = io.Copy(postgres, client); _ = postgres.Close() }()
	go func() { p.relayAnswers(client, postgres); _ = client.Close() }()
}

// SetDown cuts all connections and refuses new ones, or takes them again.
func (p *Proxy) SetDown(down bool) {
	p.mu.Lock()
	p.down = down
	p.mu.Unlock()
	if down {
		p.Cut()
	}
}

// Cut closes the connections that are open.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		_ = conn.Close()
	}
	p.conns = nil
}

// relayAnswers knows the answer of commit_batch by its row: a hash, and no stale items.
func (p *Proxy) relayAnswers(client, postgres net.Conn) {
	in, committed := bufio.NewReader(postgres), false
	var answer []byte
	for {
		header, err := in.Peek(5)
		if err != nil {
			return
		}
		message := make([]byte, 1+binary.BigEndian.Uint32(header[1:]))
		if _, err := io.ReadFull(in, message); err != nil {
			return
		}
		answer = append(answer, message...)
		switch message[0] {
		case 'D':
			committed = len(message) == 47 && string(message[5:11]) == "\x00\x02\x00\x00\x00\x20" && string(message[43:]) == "\xff\xff\xff\xff"
		case 'Z':
			p.Trips.Add(1)
			if n := p.LoseAcks.Load(); committed && n > 0 && p.LoseAcks.CompareAndSwap(n, n-1) {
				p.Lost.Add(1)
				return
			}
			committed = false
		}
		if !committed && in.Buffered() == 0 {
			if _, err := client.Write(answer); err != nil {
				return
			}
			answer = answer[:0]
		}
	}
}
