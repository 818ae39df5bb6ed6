package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/internal/testenv/nettest"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

func TestNoCommandListensBeyondLoopbackInPlainTextUnasked(t *testing.T) {
	useDatabase(t)
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0", "''", "192.0.2.1:0"} {
		for line, safeWay := range map[string]string{
			"serve --http-addr 127.0.0.1:0 --grpc-addr":                "--tls-cert",
			"serve --grpc-addr 127.0.0.1:0 --http-addr":                "--tls-cert",
			"mcp --agent a --upstream http://127.0.0.1:1/mcp --listen": "--tls-cert",
			"demo --console-addr":                                      "keep it on loopback",
		} {
			flag := line[strings.LastIndex(line, "--"):]
			expect(t, 2, line+" "+address, flag, "beyond loopback", safeWay, "--allow-plaintext")
		}
	}
}

// welcomeCommand returns the last command that a welcome suggests.
func welcomeCommand(welcome string) string {
	lines := strings.Split(welcome, "  "+program()+" ")
	return lines[len(lines)-1]
}

func TestServeListensEverywhereWithACertificateOrInChosenPlainText(t *testing.T) {
	useDatabase(t)
	cert, key := servertest.SelfSigned(t)
	inFolder(t, map[string]string{"tls.crt": cert, "tls.key": key})

	welcome, _ := serving(t, "--grpc-addr", ":0", "--http-addr", ":0", "--allow-plaintext")
	expect(t, 0, welcomeCommand(welcome), "No decision")

	// Allowing plain text does not turn a certificate off.
	t.Setenv("INTERLOCK_SERVER_CA", "tls.crt")
	for _, allow := range []string{"--allow-plaintext=false", "--allow-plaintext"} {
		welcome, _ = serving(t, "--grpc-addr", ":0", "--http-addr", ":0", "--tls-cert", "tls.crt", "--tls-key", "tls.key", allow)
		expect(t, 0, welcomeCommand(welcome), "No decision")
	}
}

func TestCommandsBeyondLoopbackUseTLSUnlessToldOtherwise(t *testing.T) {
	useDatabase(t)
	inFolder(t, map[string]string{"shop.yaml": "agent: shop\ntools: [{name: look}]"})
	welcome, _ := serving(t, "--grpc-addr", nettest.OwnIP(t)+":0", "--allow-plaintext", "--policy", "shop.yaml")
	expect(t, 0, welcomeCommand(welcome), "No decision")

	const advice = "choose plain text with http://"
	expect(t, 1, "get --server "+grpcAddr(welcome), advice)
	hook := func(server string) string {
		_, stdout, _ := interlock(t, `{"session_id": "s", "tool_name": "look", "tool_input": {}}`, "hook", "--agent", "shop", "--state-dir", ".", "--server", server)
		return stdout
	}
	wantParts(t, hook(grpcAddr(welcome)), `"deny"`, advice)
	if answer := hook("http://" + grpcAddr(welcome)); answer != "" {
		t.Errorf("the hook answered %s", answer)
	}
}

func TestCommandsReachLoopbackThroughNoProxy(t *testing.T) {
	useDatabase(t)
	welcome, _ := serving(t)
	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	// Go reads its proxy settings once in a process, and by itself excepts localhost only in lower case.
	get := exec.CommandContext(t.Context(), os.Args[0], "get", "--server", strings.Replace(grpcAddr(welcome), "127.0.0.1", "LOCALHOST", 1))
	get.Env = append(os.Environ(), asProgram+"=1", "HTTPS_PROXY="+proxy.URL, "NO_PROXY=example.com")
	if out, err := get.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}
