package mcp

import (
	"bytes"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
)

const (
	jsonType   = "application/json"
	streamType = "text/event-stream"
)

// An exchange is one HTTP request from a host, and the writer of its response.
type exchange struct {
	*handler
	http.ResponseWriter
	in     *http.Request
	target url.URL
	caller caller
	link   *link
	// opens means that the request starts a conversation.
	opens bool
	// request is nil unless the body was one.
	request *request
	// streaming is set once the gateway has begun the response itself, to ask a question.
	streaming bool
	// unsent means that the server turned the request away, and events is its stream, if it gave one.
	unsent bool
	events *eventFilter
}

func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

func (x *exchange) WriteHeader(status int) {
	if !x.streaming {
		x.ResponseWriter.WriteHeader(status)
	}
}

func (x *exchange) push(m value) {
	x.Header().Set("Content-Type", streamType)
	x.streaming = true
	_, _ = x.Write(event(m))
	_ = http.NewResponseController(x).Flush()
}

func (x *exchange) answer(status int, m value) {
	if x.streaming {
		x.push(m)
		return
	}
	x.Header().Set("Content-Type", jsonType)
	x.WriteHeader(status)
	_, _ = x.Write(m)
}

// relay sends the server the host's request with this body, and the host the checked response.
func (x *exchange) relay(body value) {
	defer func() {
		if x.request != nil && x.request.cancelled.Err() == nil && !x.mayResume() {
			x.abandon(x.link.take(x.request.id), x.unsent)
		}
	}()
	proxy := httputil.ReverseProxy{
		Transport: x.transport, ModifyResponse: x.check, ErrorHandler: x.fail, ErrorLog: slog.NewLogLogger(x.Log.Handler(), slog.LevelDebug),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL, r.Out.Host, r.Out.TransferEncoding = &x.target, "", nil
			r.Out.Body, r.Out.ContentLength = http.NoBody, int64(len(body))
			x.prepare(r.Out.Header)
			if body != nil {
				r.Out.Body = io.NopCloser(bytes.NewReader(body))
				r.Out.Header.Set("Content-Type", jsonType)
			}
		},
	}
	proxy.ServeHTTP(x, x.in)
}

// prepare turns the host's headers into the server's.
func (x *exchange) prepare(header http.Header) {
	if !x.takesOwnToken() {
		header.Del(x.Caller.Token)
	}
	// The server must read the bytes that were checked, and in no other way.
	for _, name := range []string{"Content-Type", "Content-Encoding", "Accept-Encoding", "Upgrade", "Connection", "Expect", conversationHeader} {
		header.Del(name)
	}
	if upstream := x.caller.ticket.upstream; upstream != "" {
		header.Set(sessionHeader, upstream)
	} else if x.caller.ticket.id != "" {
		header.Del(sessionHeader)
	}
}

// ownRequest is a message from the gateway itself, with the caller's credentials and MCP session.
func (x *exchange) ownRequest(body value) *http.Request {
	r, _ := http.NewRequestWithContext(x.in.Context(), http.MethodPost, x.Upstream.String(), bytes.NewReader(body)) // The URL has been parsed.
	r.Header = x.in.Header.Clone()
	x.prepare(r.Header)
	maps.DeleteFunc(r.Header, func(name string, _ []string) bool {
		return name == methodHeader || name == nameHeader || name == "Last-Event-Id" || strings.HasPrefix(name, argumentHeader)
	})
	r.Header.Set("Content-Type", jsonType)
	r.Header.Set("Accept", jsonType+", "+streamType)
	return r
}

// mayResume reports whether the host can still get the response on another stream.
func (x *exchange) mayResume() bool {
	return x.events != nil && x.events.numbered && x.caller.ticket.upstream != ""
}

func (x *exchange) fail(_ http.ResponseWriter, _ *http.Request, err error) {
	x.unsent = x.unsent || wasUnsent(err)
	if x.in.Context().Err() != nil {
		return
	}
	x.Log.Error("the MCP server gave no usable answer", "cause", err)
	var id value
	if x.request != nil {
		id = x.request.id
	}
	x.answer(http.StatusBadGateway, failure(id, internalError, noUsableAnswer))
}
