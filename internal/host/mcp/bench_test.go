package mcp

import (
	"bufio"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkGateway times sessions of 20 calls with 400-byte results, directly and through the gateway.
func BenchmarkGateway(b *testing.B) {
	line := calling("look", replying(`{"content":[{"type":"text","text":"`+strings.Repeat("word ", 80)+`"}]}`))
	compare := func(b *testing.B, r *rig, direct func(), session func() (call func() string, end func())) {
		var alone, through []time.Duration
		for b.Loop() {
			call, end := session()
			for range 20 {
				start := time.Now()
				direct()
				middle := time.Now()
				r.expect(call(), "word")
				alone, through = append(alone, middle.Sub(start)), append(through, time.Since(middle))
			}
			end()
		}
		slices.Sort(alone)
		slices.Sort(through)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64((through[len(alone)/2] - alone[len(alone)/2]).Microseconds()), "added-µs")
	}
	b.Run("stdio", func(b *testing.B) {
		r, server := newRig(b), exec.CommandContext(b.Context(), os.Args[0], "echo-server")
		direct := &host{in: must(server.StdinPipe()), lines: bufio.NewReader(must(server.StdoutPipe()))}
		must(0, server.Start())
		direct.next()
		compare(b, r, func() { direct.ask(line) }, func() (func() string, func()) {
			h := r.stdio()
			h.ask(asking("ping", ""))
			return func() string { return h.ask(line) }, h.hangUp
		})
	})
	b.Run("http", func(b *testing.B) {
		r := newRig(b)
		gateway, upstream := r.front(r.echo, func(o *HTTPOptions) { o.Sessions = 1 << 20 })
		compare(b, r, func() { post(upstream, line) }, func() (func() string, func()) {
			credential := time.Now().String()
			return func() string { return post(gateway, line, "Authorization", credential) }, r.Drain
		})
	})
}
