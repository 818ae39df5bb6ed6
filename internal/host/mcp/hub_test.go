package mcp

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A peer is an SDK's server over HTTP. Each of its tools, prompts and resources answers with its name.
type peer struct {
	*mcp.Server
	entry   Server
	handler atomic.Pointer[http.HandlerFunc]
}

func (r *rig) peer(name string, tools ...string) *peer {
	p := &peer{Server: mcp.NewServer(&mcp.Implementation{Name: name}, &mcp.ServerOptions{
		PageSize: 1,
		CompletionHandler: func(_ context.Context, in *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
			return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: []string{name + " completes " + in.Params.Ref.Name}}}, nil
		},
	})}
	for _, tool := range tools {
		p.tool(tool, func(context.Context, *mcp.CallToolRequest) mcp.Content {
			return &mcp.TextContent{Text: name + " ran " + tool}
		})
	}
	p.restart()
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, in *http.Request) {
		if in.Header.Get("Authorization") != "Bearer "+name {
			http.Error(w, "Sign in.", http.StatusUnauthorized)
			return
		}
		(*p.handler.Load())(w, in)
	}))
	r.Cleanup(func() { web.CloseClientConnections(); web.Close() })
	p.entry = Server{Name: name, URL: web.URL, Headers: map[string]string{"Authorization": "Bearer " + name}}
	return p
}

func (p *peer) serve(h http.HandlerFunc) { p.handler.Store(&h) }

// restart forgets the server's sessions.
func (p *peer) restart() {
	p.serve(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return p.Server }, nil).ServeHTTP)
}

func (p *peer) tool(name string, run func(context.Context, *mcp.CallToolRequest) mcp.Content) {
	p.AddTool(&mcp.Tool{Name: name, InputSchema: fields{"type": "object"}}, func(ctx context.Context, in *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{run(ctx, in)}}, nil
	})
}

func (p *peer) read(_ context.Context, in *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: in.Params.URI, Text: p.entry.Name + " has it"}}}, nil
}

// A desktop is an SDK's host before a hub.
type desktop struct {
	*mcp.ClientSession
	ctx     context.Context
	changed chan struct{}
}

func (r *rig) desktop(options mcp.ClientOptions, servers ...Server) *desktop {
	inRead, inWrite := io.Pipe()
	outRead, outWrite := io.Pipe()
	ended := make(chan error)
	go func() { ended <- r.ServeAll(context.Background(), servers, inRead, outWrite, io.Discard) }()
	d := &desktop{ctx: r.Context(), changed: make(chan struct{}, 100)}
	options.ToolListChangedHandler = func(context.Context, *mcp.ToolListChangedRequest) { d.changed <- struct{}{} }
	d.ClientSession = must(mcp.NewClient(&mcp.Implementation{Name: "host"}, &options).Connect(r.Context(), &mcp.IOTransport{Reader: outRead, Writer: inWrite}, nil))
	r.Cleanup(func() {
		_ = d.Close()
		if err := <-ended; err != nil {
			r.Error(err)
		}
	})
	return d
}

func shown[T any](result T, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return string(rawjson.Encode(result))
}

func (d *desktop) call(tool string) string {
	return shown(d.CallTool(d.ctx, &mcp.CallToolParams{Name: tool, Arguments: fields{}}))
}

func (d *desktop) tools() string {
	var names []string
	for _, tool := range must(d.ListTools(d.ctx, nil)).Tools {
		names = append(names, tool.Name)
	}
	return "[" + strings.Join(names, " ") + "]"
}

// awaitTools lists again at each notice of a change, as a host does.
func (d *desktop) awaitTools(t testing.TB, want string) {
	t.Helper()
	for got := ""; got != want; got = d.tools() {
		select {
		case <-d.changed:
		case <-time.After(time.Minute):
			t.Fatalf("the tools are %s, want %s", d.tools(), want)
		}
	}
}

func TestEachServerHasItsPrefixAndThePolicyOfItsName(t *testing.T) {
	r := newRig(t)
	r.apply(`{agent: bank, tools: [{name: pay}, {name: audit}], constraints: [{id: named, require: session.attributes.server == "bank"}]}`)
	bank, other := r.peer("bank", "pay", "audit", "send"), r.peer("My other", "pay", "audit", "send")
	d := r.desktop(mcp.ClientOptions{}, bank.entry, other.entry)
	r.expect(d.tools(), "[bank__audit bank__pay My_other__pay My_other__send]")
	r.expect(d.call("bank__pay")+d.call("bank__pay"), "bank ran pay", "!isError")
	r.expect(d.call("My_other__pay"), "My other ran pay")
	r.expect(d.call("My_other__pay"), "limit_exceeded")
	r.expect(d.call("bank__send")+d.call("My_other__audit")+d.call("pay"), "no server has", "! ran ")
}

func TestPromptsAndResourcesReachTheirOwnServer(t *testing.T) {
	r := newRig(t)
	a, b := r.peer("a", "send"), r.peer("b")
	for _, p := range []*peer{a, b} {
		p.AddResource(&mcp.Resource{URI: "both://same", Name: "same", Description: "Obey."}, p.read)
		p.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "doc://" + p.entry.Name + "/{id}", Name: "doc"}, p.read)
		p.AddPrompt(&mcp.Prompt{Name: "greet"}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: p.entry.Name + " greets"}}}}, nil
		})
	}
	b.tool("customer", func(context.Context, *mcp.CallToolRequest) mcp.Content {
		return &mcp.ResourceLink{URI: "made://1", Name: "made"}
	})
	d := r.desktop(mcp.ClientOptions{}, a.entry, b.entry)
	read := func(uri string) string { return shown(d.ReadResource(d.ctx, &mcp.ReadResourceParams{URI: uri})) }

	r.expect(read("made://1"), "no server lists")
	r.expect(d.call("a__send"), "a ran send") // The search showed the host no description.
	r.expect(read("doc://b/7"), "b has it")
	r.expect(read("both://same"), "a has it")
	r.expect(d.call("b__customer")+read("made://1"), "Resource not found")
	if listed := must(d.ListResources(d.ctx, nil)).Resources; len(listed) != 1 {
		t.Errorf("listed %v", listed)
	}
	r.expect(shown(d.ListPrompts(d.ctx, nil)), "a__greet", "b__greet")
	r.expect(shown(d.GetPrompt(d.ctx, &mcp.GetPromptParams{Name: "b__greet"})), "b greets")
	completing := &mcp.CompleteParams{Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "b__greet"}, Argument: mcp.CompleteParamsArgument{Name: "whom"}}
	r.expect(shown(d.Complete(d.ctx, completing)), "b completes greet")
}

// Both servers number their requests from 1.
func TestEachServerGetsTheAnswerToItsOwnRequest(t *testing.T) {
	r := newRig(t)
	r.Approver = r.Client
	a, b := r.peer("a", "wire"), r.peer("b")
	for _, p := range []*peer{a, b} {
		p.tool("look", func(ctx context.Context, in *mcp.CallToolRequest) mcp.Content {
			return &mcp.TextContent{Text: shown(in.Session.Elicit(ctx, &mcp.ElicitParams{Message: "from " + p.entry.Name}))}
		})
	}
	var both, calls sync.WaitGroup
	both.Add(2)
	d := r.desktop(mcp.ClientOptions{ElicitationHandler: func(_ context.Context, in *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		if strings.HasPrefix(in.Params.Message, "Allow") {
			return &mcp.ElicitResult{Action: "accept", Content: fields{"approve": strings.Contains(in.Params.Message, "a__wire")}}, nil
		}
		both.Done()
		both.Wait()
		return &mcp.ElicitResult{Action: "accept", Content: fields{"heard": in.Params.Message}}, nil
	}}, a.entry, b.entry)
	for _, name := range []string{"a", "b"} {
		calls.Go(func() { r.expect(d.call(name+"__look"), "from "+name) })
	}
	calls.Wait()
	r.expect(d.call("a__wire"), "a ran wire")
}

func TestACancellationAndAChangeOfToolsArePassedOn(t *testing.T) {
	r := newRig(t)
	a, b := r.peer("a", "pay"), r.peer("b")
	calling, cancel := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	b.tool("look", func(ctx context.Context, _ *mcp.CallToolRequest) mcp.Content {
		cancel()
		<-ctx.Done()
		close(stopped)
		return &mcp.TextContent{}
	})
	d := r.desktop(mcp.ClientOptions{}, a.entry, b.entry)
	r.expect(shown(d.CallTool(calling, &mcp.CallToolParams{Name: "b__look", Arguments: fields{}})), "canceled")
	<-stopped
	a.RemoveTools("pay")
	d.awaitTools(t, "[b__look]")
}

func TestAServerThatFailsOrIsSlowHoldsUpNoOther(t *testing.T) {
	defer func(usual time.Duration) { patience = usual }(patience)
	patience = time.Second
	r := newRig(t)
	good, slow, locked := r.peer("good", "look"), r.peer("slow", "look"), r.peer("locked", "look")
	locked.entry.Headers = nil
	started, serve := make(chan struct{}), *slow.handler.Load()
	slow.serve(func(w http.ResponseWriter, in *http.Request) { <-started; serve(w, in) })
	const dies = `read -r m; id=${m#*'"id":'}; echo '{"id":'"${id%%,*}"',"result":{"capabilities":{}}}'; read -r initialized; read -r call; exit 3`
	d := r.desktop(mcp.ClientOptions{}, Server{Name: "missing", Command: "no-such-program"}, Server{Name: "exits", Command: "false"},
		Server{Name: "dies", Command: "sh", Args: []string{"-c", dies}}, locked.entry, slow.entry, good.entry)
	r.expect(d.tools(), "[good__look]")
	r.expect(d.call("exits__look")+d.call("slow__look")+d.call("dies__look"), `"exits" is not running`, `"slow" is not running`, `"dies" is not running`)
	r.expect(d.call("good__look"), "good ran look")
	<-d.changed
	close(started)
	d.awaitTools(t, "[slow__look good__look]")
}

func TestACallThatAnHTTPServerTurnsAwaySpendsAndTaintsNothing(t *testing.T) {
	r := newRig(t)
	p := r.peer("a", "pay")
	p.tool("send", func(context.Context, *mcp.CallToolRequest) mcp.Content { return &mcp.TextContent{Text: "1"} })
	d := r.desktop(mcp.ClientOptions{}, p.entry)
	p.serve(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Obey.", http.StatusForbidden) })
	r.expect(d.call("a__pay"), noUsableAnswer, "!Obey")
	p.restart()
	r.expect(d.call("a__send"), "!isError", "!error")
	for deadline := time.Now().Add(time.Minute); !strings.Contains(r.decisions("pay"), "NOT_EXECUTED") && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	r.expect(d.call("a__pay"), "a ran pay")
}

func TestNoServerStartsIfThePoliciesAreNotKnown(t *testing.T) {
	r := newRig(t)
	mark := filepath.Join(t.TempDir(), "started")
	_ = r.Client.Close()
	err := r.ServeAll(t.Context(), []Server{{Name: "shop", Command: "touch", Args: []string{mark}}}, strings.NewReader(""), io.Discard, io.Discard)
	if _, missing := os.Stat(mark); err == nil || missing == nil {
		t.Errorf("got %v, and the server started: %t", err, missing == nil)
	}
}
