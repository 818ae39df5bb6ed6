package main

import (
	"net/http"
	"testing"

	"github.com/interlock-pdp/interlock/internal/pemfile"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

func TestMutualTLSGuardsEveryRPCButNotTheProbes(t *testing.T) {
	useDatabase(t)
	files := map[string]string{}
	for _, name := range []string{"server", "client", "stranger"} {
		files[name+".pem"], files[name+".key"] = servertest.SelfSigned(t)
	}
	inFolder(t, files)
	welcome, _ := serving(t, "--tls-cert", "server.pem", "--tls-key", "server.key", "--tls-client-ca", "client.pem")
	get := "get --server " + grpcAddr(welcome)
	expect(t, 0, get+" --server-ca server.pem --client-cert client.pem --client-key client.key", "No policy")
	expect(t, 1, get+" --server-ca server.pem --client-cert stranger.pem --client-key stranger.key")
	expect(t, 1, get+" --server-ca server.pem")
	expect(t, 1, get)

	base := httpURL(welcome)
	for _, c := range []struct {
		method, path, cert, key string
		want                    int
	}{
		{"GET", "/readyz", "", "", 200},
		{"POST", "/interlock.v1.AdminService/ListKeys", "", "", 401},
		{"POST", "/interlock.v1.AdminService/ListKeys", "client.pem", "client.key", 200},
	} {
		config, _ := pemfile.Client("server.pem", c.cert, c.key)
		request, _ := http.NewRequest(c.method, base+c.path, nil)
		request.Header.Set("Authorization", "Bearer admin-key-for-tests")
		reply, err := (&http.Transport{TLSClientConfig: config}).RoundTrip(request)
		if err != nil || reply.StatusCode != c.want {
			t.Fatalf("%+v: got %v, %v", c, reply, err)
		}
		_ = reply.Body.Close()
	}
}
