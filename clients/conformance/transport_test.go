package conformance

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/interlock-pdp/interlock/internal/pemfile"
	"github.com/interlock-pdp/interlock/internal/testenv/nettest"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
	"github.com/interlock-pdp/interlock/server"
)

// Nothing connects to these, or looks them up.
var (
	loopbackAddresses = []string{
		"127.0.0.1:7470", "127.0.0.1", "127.255.10.200:1", "localhost:7470", "localhost", "LocalHost:7470", "[::1]:7470", "[::1]", "[0:0:0:0:0:0:0:1]:7470",
		"dns:///localhost:7470", "dns:///127.0.0.1:7470", "dns:///[::1]:7470", "unix:///run/interlock.sock", "unix:interlock.sock", "unix-abstract:interlock",
	}
	otherAddresses = []string{
		"interlock:7470", "192.0.2.1:7470", "128.0.0.1:7470", "[2001:db8::1]:7470", "[::10]:7470", "[1::1]:7470",
		"0.0.0.0:7470", "[::]:7470", ":7470",
		"localhost.example.com:7470", "notlocalhost:7470", "app.localhost:7470", "localhost.:7470", "localhoſt:7470", "127.0.0.1.example.com:7470",
		"127.0.0.256:7470", "127.0.0.01:7470", "127.1:7470", "127.0.0.١:7470", "2130706433:7470",
		"localhost:7470@example.com", "example.com/localhost:7470", "localhost:7470,example.com:7470", "localhost\nexample.com",
		"dns:///example.com:7470", "dns://127.0.0.1/example.com:7470", "dns://192.0.2.1/localhost:7470", "xds:///localhost:7470",
		"ipv4:127.0.0.1:7470,192.0.2.1:7470", "unix:7470", "unix.example.com:7470", "dns:///unix:interlock",
	}
)

const advice = "give it a certificate, or choose plain text with http://"

var transportTrials = map[string]func(*trial){
	"what counts as loopback": func(t *trial) {
		t.equal("loopback", t.do(request{Op: "loopback", Names: slices.Concat(loopbackAddresses, otherAddresses)}).Names, loopbackAddresses)
	},
	"loopback is plain text by any of its names": func(t *trial) {
		_, port, _ := net.SplitHostPort(t.addr)
		for _, host := range []string{"localhost", "dns:///127.0.0.1", "http://127.0.0.1"} {
			t.client.Server = host + ":" + port
			t.want("allow", pay(1))
		}
	},
	"beyond loopback, plain text needs http://": func(t *trial) {
		address := t.beyondLoopback(t.addr)
		for _, bare := range []string{address, "dns:///" + address} {
			t.client = clientConfig{Server: bare, Attempts: 1}
			t.fails(codes.Unavailable, advice, pay(1))
		}
		t.client.Server = "http://" + address
		t.want("allow", pay(1))
	},
	"beyond loopback, a certificate is checked, and its fault does not suggest plain text": func(t *trial) {
		cert, key := t.certificate()
		secure := servertest.Start(t, t.url, func(c *server.Config) { c.TLS = must(pemfile.Server(cert, key, "")) })
		t.client = clientConfig{Server: t.beyondLoopback(secure.GRPCAddr), Attempts: 1}
		message := t.fails(codes.Unavailable, "", pay(1)).Message
		if !strings.Contains(strings.ToLower(message), "certif") || strings.Contains(message, advice) {
			t.Fatal(message)
		}
	},
	"https never falls back to plain text": func(t *trial) {
		t.client = clientConfig{Server: "https://" + t.addr, Attempts: 1}
		t.fails(codes.Unavailable, advice, pay(1))
	},
}

// beyondLoopback returns an address of this machine that is not loopback, and leads to the given one.
func (t *trial) beyondLoopback(address string) string {
	listener := must(net.Listen("tcp", nettest.OwnIP(t)+":0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go pipe(client, address)
		}
	}()
	return listener.Addr().String()
}

// pipe carries bytes both ways until the client hangs up.
func pipe(client net.Conn, address string) {
	defer client.Close()
	upstream, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer upstream.Close()
	go func() {
		_, _ = io.Copy(client, upstream)
		_ = client.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(upstream, client)
}

// A proxy may be another machine, so loopback's plain text must not go through one.
func TestLoopbackGoesThroughNoProxy(t *testing.T) {
	if *driverCommand == "" {
		t.Skip("Go reads its proxy settings once in a process, so the command line's tests have this")
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("the proxy was asked for %s", r.Host)
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer proxy.Close()
	host, port, _ := net.SplitHostPort(proxy.Listener.Addr().String())
	t.Setenv("grpc_proxy", proxy.URL)
	t.Setenv("no_grpc_proxy", "example.com")
	t.Setenv("JAVA_TOOL_OPTIONS", "-Dhttps.proxyHost="+host+" -Dhttps.proxyPort="+port+" -Dhttp.nonProxyHosts=")
	one := &trial{T: t, suite: newSuite(t), session: sessionConfig{Agent: "shop"}}
	one.want("allow", pay(1))
}
