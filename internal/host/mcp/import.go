package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// mostImported stops a server whose pages never end.
const mostImported = 10_000

var ownName = &mcp.Implementation{Name: "interlock", Version: "1"}

// An Offer is what a server has, as a policy declares it. All of it is the server's own claim, which a person must review.
type Offer struct {
	Tools []*v1.Tool
	// Instructions pins the server's. It is nil if there are none.
	Instructions *v1.Tool
	// Withheld names the tools that the gateway would not let through, since a policy uses their names for reads.
	Withheld           []string
	Resources, Prompts bool
}

// ImportCommand runs a server that Command has prepared, and skips the lines of its output that the gateway would.
func ImportCommand(ctx context.Context, cmd *exec.Cmd) (*Offer, error) {
	server, err := startProcess(cmd)
	if err != nil {
		return nil, err
	}
	messages, messagePipe := io.Pipe()
	go func() {
		lines := &lineWriter{to: messagePipe}
		_ = messagePipe.CloseWithError(eachLine(server.output, func(line *frame) { lines.write(onlyMessages(line)) }))
	}()

	offer, err := importFrom(ctx, &mcp.IOTransport{Reader: messages, Writer: server.input, MaxLineLength: maxMessage})
	server.hangUp()
	select {
	case <-server.exited:
	case <-time.After(time.Second):
		_ = cmd.Process.Kill()
	}
	return offer, err
}

// ImportHTTP is ImportCommand for a streamable HTTP server.
func ImportHTTP(ctx context.Context, endpoint string, via http.RoundTripper) (*Offer, error) {
	return importFrom(ctx, &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: &http.Client{Transport: filtered{via}}})
}

// filtered puts each stream of events through onlyMessages.
type filtered struct{ http.RoundTripper }

func (f filtered) RoundTrip(r *http.Request) (*http.Response, error) {
	reply, err := f.RoundTripper.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	if kind, _, _ := mime.ParseMediaType(reply.Header.Get("Content-Type")); kind == streamType {
		reply.Body = newEventFilter(reply.Body, onlyMessages)
	}
	return reply, nil
}

// onlyMessages returns nil for a line of a log, and an error for a response that cannot be read.
func onlyMessages(f *frame) value {
	switch m, err := f.message(); {
	case err == nil && m.Text("jsonrpc") == "2.0":
		return m.line
	case err != nil && m.isResponse && m.id != nil:
		return failure(m.id, internalError, "its response could not be read: "+err.Error())
	}
	return nil
}

func importFrom(ctx context.Context, transport mcp.Transport) (*Offer, error) {
	session, err := mcp.NewClient(ownName, nil).Connect(ctx, transport, nil)
	if err != nil {
		return nil, fmt.Errorf("connect to the MCP server: %w", err)
	}
	defer session.Close()
	offer, server := new(Offer), session.InitializeResult()
	if server.Instructions != "" {
		offer.Instructions = &v1.Tool{Name: instructions, Description: server.Instructions, Effect: v1.Effect_EFFECT_READ}
	}
	if has := server.Capabilities; has != nil {
		offer.Resources, offer.Prompts = has.Resources != nil, has.Prompts != nil
		if has.Tools == nil && (offer.Resources || offer.Prompts) {
			return offer, nil
		}
	}
	for listed, err := range session.Tools(ctx, nil) {
		switch {
		case err != nil:
			return nil, fmt.Errorf("list the MCP server's tools: %w", err)
		case len(offer.Tools)+len(offer.Withheld) == mostImported:
			return nil, fmt.Errorf("the MCP server lists more than %d tools", mostImported)
		case isReserved(listed.Name):
			offer.Withheld = append(offer.Withheld, listed.Name)
			continue
		}
		tool := &v1.Tool{Name: listed.Name, Description: listed.Description, Effect: claimedEffect(listed.Annotations)}
		if listed.InputSchema != nil {
			tool.Parameters = string(rawjson.Encode(listed.InputSchema))
		}
		offer.Tools = append(offer.Tools, tool)
	}
	if offer.Tools == nil && !offer.Resources && !offer.Prompts {
		return nil, errors.New("the MCP server lists no tools")
	}
	return offer, nil
}

// claimedEffect follows MCP, in which a tool is destructive unless it says otherwise.
func claimedEffect(a *mcp.ToolAnnotations) v1.Effect {
	switch {
	case a != nil && a.ReadOnlyHint:
		return v1.Effect_EFFECT_READ
	case a != nil && a.DestructiveHint != nil && !*a.DestructiveHint:
		return v1.Effect_EFFECT_WRITE
	}
	return v1.Effect_EFFECT_DESTRUCTIVE
}
