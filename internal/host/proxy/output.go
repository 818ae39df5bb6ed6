package proxy

import (
	"errors"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/interlock-pdp/interlock/internal/host/proxy/wire"
)

// keepAliveEvery is the longest silence of a stream while something is held.
const keepAliveEvery = time.Second

// An output is the one response that the client gets. Its status is sent with its first byte, so that an early failure can have its own.
type output struct {
	w   http.ResponseWriter
	api wire.API
	// stream is nil unless the client asked for one.
	stream *wire.Stream

	mu sync.Mutex
	// header is the vendor's, from the latest reply.
	header           http.Header
	hasBegun, isOver bool
	// keepAlive is nil until something is held.
	keepAlive *time.Timer
}

func (o *output) setHeader(header http.Header) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.header = withoutHops(header)
}

// write passes over a client that has gone, since its request's context tells of that.
func (o *output) write(b []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(b) == 0 || o.isOver {
		return
	}
	if !o.hasBegun {
		o.hasBegun = true
		maps.Copy(o.w.Header(), o.header)
	}
	_, _ = o.w.Write(b)
	if o.stream != nil {
		_ = http.NewResponseController(o.w).Flush()
	}
	if o.keepAlive != nil {
		o.keepAlive.Reset(keepAliveEvery)
	}
}

// hold keeps a stream open from now on.
func (o *output) hold() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.stream != nil && o.keepAlive == nil {
		sign := o.stream.KeepAlive()
		o.keepAlive = time.AfterFunc(keepAliveEvery, func() { o.write(sign) })
	}
}

// end is the last use of the output. err is nil if all has been written.
func (o *output) end(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.isOver = true
	if o.keepAlive != nil {
		o.keepAlive.Stop()
	}
	inStream, _ := errors.AsType[*wire.VendorError](err)
	failure, _ := errors.AsType[*vendorFailure](err)
	switch {
	case err == nil:
	case inStream != nil:
		maps.Copy(o.w.Header(), o.header)
		_, _ = o.w.Write(o.stream.FailAs(inStream))
	case o.hasBegun:
		_, _ = o.w.Write(o.stream.Fail(asRefusal(err).body(o.api)))
	case failure != nil:
		maps.Copy(o.w.Header(), failure.header)
		o.w.WriteHeader(failure.status)
		_, _ = o.w.Write(failure.body)
	default:
		asRefusal(err).write(o.w, o.api)
	}
}
