package proxy

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/interlock-pdp/interlock/internal/host/proxy/wire"
)

// mostBytes bounds a request, and a reply with all the events of its stream.
const mostBytes = 128 << 20

// hopHeaders are about one connection or one encoding of a body.
var hopHeaders = []string{
	"Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding",
	"Accept-Encoding", "Content-Encoding", "Content-Length", "Expect",
}

func withoutHops(header http.Header) http.Header {
	header = header.Clone()
	for name := range strings.SplitSeq(header.Get("Connection"), ",") {
		header.Del(strings.TrimSpace(name))
	}
	for _, name := range hopHeaders {
		header.Del(name)
	}
	return header
}

// direct sends a request to the upstream, less the headers that were for the proxy.
func (p *Proxy) direct(r *httputil.ProxyRequest) {
	r.SetURL(p.Upstream)
	for name := range r.Out.Header {
		if strings.HasPrefix(name, "Interlock-") {
			delete(r.Out.Header, name)
		}
	}
	for _, name := range []string{p.Caller.Principal, p.Caller.Roles, p.Caller.Token} {
		r.Out.Header.Del(name)
	}
}

// relay is for a request that can give no call.
func (p *Proxy) relay(w http.ResponseWriter, r *http.Request) {
	relay := httputil.ReverseProxy{
		Rewrite: p.direct, Transport: p.transport, ErrorLog: slog.NewLogLogger(p.Log.Handler(), slog.LevelWarn),
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) { unreachable(err).write(w, wire.Likely(r)) },
	}
	relay.ServeHTTP(w, r)
}

func unreachable(cause error) *refusal {
	return refuse(http.StatusBadGateway, "vendor_unreachable", "The model's vendor cannot be reached: %v", cause)
}

// readBody undoes any compression.
func readBody(w http.ResponseWriter, r *http.Request) (text []byte, err error) {
	body := r.Body
	switch encoding := r.Header.Get("Content-Encoding"); encoding {
	case "", "identity":
	case "gzip":
		body, err = gzip.NewReader(body)
	case "zstd":
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(mostBytes)); err == nil {
			defer decoder.Close()
			body = io.NopCloser(decoder)
		}
	default:
		return nil, refuse(http.StatusUnsupportedMediaType, "invalid_request", "The encoding %.40q is not gzip or zstd.", encoding)
	}
	if err == nil {
		const mostInAdvance = 1 << 20
		buffer := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), mostInAdvance)+bytes.MinRead))
		_, err = buffer.ReadFrom(http.MaxBytesReader(w, body, mostBytes))
		text = buffer.Bytes()
	}
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		return nil, refuse(http.StatusRequestEntityTooLarge, "invalid_request", "The request has more than %d MiB.", mostBytes>>20)
	}
	if err != nil {
		return nil, refuse(final, "invalid_request", "The request cannot be read: %v.", err)
	}
	return text, nil
}

// send returns an error unless the vendor has taken the request. It uses no client, whose errors would quote a key in the query.
func (x *exchange) send(ctx context.Context) (*http.Response, error) {
	out, err := http.NewRequestWithContext(ctx, http.MethodPost, x.in.URL.RequestURI(), bytes.NewReader(x.request.Encode()))
	if err != nil {
		return nil, refuse(final, "invalid_request", "The request's address cannot be relayed.")
	}
	out.Header = withoutHops(x.in.Header)
	x.direct(&httputil.ProxyRequest{In: x.in, Out: out})
	if len(x.earlier) > 0 {
		out.Header.Del("Idempotency-Key") // It would bring back the reply that was denied.
	}
	response, err := x.transport.RoundTrip(out)
	if err != nil {
		return nil, unreachable(err)
	}
	response.Body = http.MaxBytesReader(nil, response.Body, mostBytes)
	if response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusBadRequest { // The client would follow it past the proxy.
		return nil, refuse(http.StatusBadGateway, "vendor_redirected", "The vendor answered with a redirect. Give --upstream the address that it leads to.")
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, unreachable(err)
	}
	return nil, &vendorFailure{response.StatusCode, withoutHops(response.Header), body}
}
