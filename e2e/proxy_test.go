package e2e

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

// A proxy stands between replicas and Postgres, to count round trips and to break them.
type proxy struct {
	url   string
	trips atomic.Int64
	// loseAcks is the number of commits to come that succeed, and whose answer is then cut off.
	loseAcks, lost atomic.Int64

	mu    sync.Mutex
	down  bool
	conns []net.Conn
}

func newProxy(t testing.TB, url string) *proxy {
	c, listener := must(pgconn.ParseConfig(url)), must(net.Listen("tcp", "127.0.0.1:0"))
	p := &proxy{url: fmt.Sprintf("host=127.0.0.1 port=%d user='%s' password='%s' dbname='%s' search_path=%s sslmode=disable",
		listener.Addr().(*net.TCPAddr).Port, c.User, c.Password, c.Database, c.RuntimeParams["search_path"])}
	t.Cleanup(func() { _ = listener.Close(); p.setDown(true) })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			network, address := pgconn.NetworkAddress(c.Host, c.Port)
			postgres, err := net.Dial(network, address)
			if err != nil {
				_ = client.Close()
				continue
			}
			p.mu.Lock()
			p.conns = append(p.conns, client, postgres)
			down := p.down
			p.mu.Unlock()
			p.setDown(down)
			go func() { _, _ = io.Copy(postgres, client); _ = postgres.Close() }()
			go func() { p.relayAnswers(client, postgres); _ = client.Close() }()
		}
	}()
	return p
}

func (p *proxy) setDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down = down; down {
		for _, conn := range p.conns {
			_ = conn.Close()
		}
		p.conns = nil
	}
}

// relayAnswers knows the answer of commit_batch by its row: a hash, and no stale items.
func (p *proxy) relayAnswers(client, postgres net.Conn) {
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
			p.trips.Add(1)
			if n := p.loseAcks.Load(); committed && n > 0 && p.loseAcks.CompareAndSwap(n, n-1) {
				p.lost.Add(1)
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
