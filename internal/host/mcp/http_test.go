package mcp

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func TestEachCredentialHasItsOwnExactBudget(t *testing.T) {
	r := newRig(t)
	gateway, _ := r.front(r.echo, func(o *HTTPOptions) { o.Sessions = 2 })
	var calls sync.WaitGroup
	for i := range 16 {
		calls.Go(func() { post(gateway, calling("pay", ""), "Authorization", fmt.Sprint("Bearer token-", i%2)) })
	}
	if calls.Wait(); len(r.received) != 2 {
		t.Errorf("the server got %q", r.received)
	}
	r.expect(post(gateway, calling("pay", ""), "Authorization", "Bearer third"), "limit of 2 open sessions")
	r.expect(fmt.Sprint(must(v1.NewAuditServiceClient(r.Client.Conn()).ListSessions(t.Context(), &v1.ListSessionsRequest{}))), "credential:", "!token-")
}

func TestAProxyCanNameTheCaller(t *testing.T) {
	r := newRig(t)
	gateway, _ := r.front(r.echo, func(o *HTTPOptions) { o.Caller.Principal, o.Caller.Roles = "X-User", "X-Roles" })
	r.expect(post(gateway, calling("look", "")), "401")
	r.expect(post(gateway, calling("look", ""), "X-User", "u-1", "X-User", "u-2"), "401")
	r.expect(post(gateway, calling("pay", ""), "X-User", "u-1", "X-Roles", "guest"), "tool_not_allowed")
	r.expect(post(gateway, calling("pay", ""), "X-User", "u-2", "X-Roles", "guest, clerk", "Authorization", "old"), `"got"`)
	r.expect(post(gateway, calling("pay", ""), "X-User", "u-2", "X-Roles", "guest, clerk", "Authorization", "refreshed"), "limit_exceeded")
}

func TestNoOtherWayLeadsToTheServer(t *testing.T) {
	r := newRig(t)
	gateway, _ := r.front(r.echo)
	r.expect(post(gateway+"/../messages", calling("wire", "")), "404")
	r.expect(post(strings.TrimSuffix(gateway, "mcp")+".well-known/x", calling("wire", "")), "404")
	r.expect(post(gateway, calling("look", ""), "Origin", "https://evil.test"), "403")
	r.expect(post(gateway, `{"method":"tools/call","params":{"name":"wire"}}`), "202")
	r.expect(post(gateway, "\x1f\x8b", "Content-Encoding", "gzip"), "400")
	if r.received != nil {
		t.Errorf("the server got %q", r.received)
	}
}

func TestOnlyACallThatWasTurnedAwayIsGivenBack(t *testing.T) {
	for name, c := range map[string]struct {
		server    http.HandlerFunc
		want      string
		givenBack bool
	}{
		"refused": {func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Sign in.", http.StatusForbidden) }, "403 Sign in.", true},
		"redirected": {func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/mcp/", http.StatusTemporaryRedirect)
		}, "502", true},
		"failed":  {func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Oops.", http.StatusInternalServerError) }, "500 Oops.", false},
		"cut off": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "502", false},
		"untyped": {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"id":1,"result":{}}`) }, "502", false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			handled := make(chan bool, 2)
			_, upstream := r.front(c.server)
			inner := r.Handler(HTTPOptions{Upstream: must(http.NewRequest("", upstream, nil)).URL, Idle: time.Hour, Sessions: 1})
			_, gateway := r.front(func(w http.ResponseWriter, in *http.Request) { inner.ServeHTTP(w, in); handled <- true })
			r.expect(post(gateway, calling("pay", "")), c.want)
			<-handled
			r.Drain()
			r.expect(post(gateway, calling("pay", "")), map[bool]string{true: c.want, false: "limit_exceeded"}[c.givenBack])
			<-handled
		})
	}
}

func TestAResponseIsCheckedOnWhicheverStreamItComes(t *testing.T) {
	const response = "id: 2\r\ndata: {\"id\":1,\r\ndata: \"result\":{\"content\":[{\"type\":\"text\",\"text\":\"a@example.com\"}]}}\r\n\r\n"
	r := newRig(t)
	gateway, _ := r.front(func(w http.ResponseWriter, in *http.Request) {
		w.Header().Set("Content-Type", streamType)
		if in.Header.Get("Last-Event-ID") == "1" {
			fmt.Fprint(w, response, response, ": x\rdata: {}\n\n")
		} else {
			fmt.Fprint(w, "\ufeffid: 1\nretry: 10\ndata:\n\n: alive\n\ndata: {\"method\":\"notifications/progress\"}\n\n")
		}
	})
	r.expect(post(gateway, calling("customer", ""), sessionHeader, "m"), "id: 1\nretry: 10\ndata: \n\n: alive\n\ndata: {\"method\":\"notifications/progress\"}\n\n")
	resume := must(http.NewRequest(http.MethodGet, gateway, nil))
	resume.Header = http.Header{sessionHeader: {"m"}, "Last-Event-Id": {"1"}}
	reply := must(http.DefaultClient.Do(resume))
	defer reply.Body.Close()
	r.expect(string(must(io.ReadAll(reply.Body))), "id: 2\ndata: {\"id\":1,", "[EMAIL]", "!example.com", "!\r")
}
