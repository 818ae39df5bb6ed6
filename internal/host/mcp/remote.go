package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A remote is a streamable HTTP server, to which the gateway is the client. It follows no redirect, which would take the headers along.
type remote struct {
	url    string
	header http.Header
	// open ends every request.
	open context.Context
	stop context.CancelFunc
	// receiver is set once listening closes. receiving lets one goroutine call it at a time.
	receiver  receiver
	listening chan struct{}
	receiving sync.Mutex
	requests  sync.WaitGroup
	// renewing lets one request at a time replace a session that the server has forgotten.
	renewing sync.Mutex

	mu      sync.Mutex
	session remoteSession
	// opening is the `initialize` request.
	opening message
}

// A remoteSession is what the server said at `initialize`.
type remoteSession struct{ id, version string }

// noticeTime bounds the wait for a server to take a message that needs no response.
const noticeTime = 10 * time.Second

func newRemote(ctx context.Context, url string, headers map[string]string) *remote {
	s := &remote{url: url, header: http.Header{}, listening: make(chan struct{})}
	s.open, s.stop = context.WithCancel(ctx)
	for name, text := range headers {
		s.header.Set(name, text)
	}
	return s
}

func (s *remote) current() remoteSession {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session
}

func (s *remote) listen(r receiver) error {
	s.receiver = r
	close(s.listening)
	<-s.open.Done()
	s.receiving.Lock()
	s.receiver = nil
	s.receiving.Unlock()
	if in := s.current(); in.id != "" {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(s.open), time.Second)
		defer cancel()
		_ = s.do(ctx, http.MethodDelete, in, nil, nil) // The server forgets the session in time anyway.
	}
	return nil
}

// hangUp gives the calls that are running a few seconds.
func (s *remote) hangUp() {
	const longestGoodbye = 5 * time.Second
	defer time.AfterFunc(longestGoodbye, s.stop).Stop()
	s.requests.Wait()
	s.stop()
}

func (s *remote) tell(what func(receiver)) {
	<-s.listening
	s.receiving.Lock()
	defer s.receiving.Unlock()
	if s.receiver != nil {
		what(s.receiver)
	}
}

func (s *remote) pass(f *frame) { s.tell(func(r receiver) { r.received(f) }) }

// send waits unless the message is a request, so that nothing overtakes `notifications/initialized`.
func (s *remote) send(line value) {
	m, err := readMessage(line)
	switch {
	case err != nil:
	case m.isRequest:
		s.requests.Go(func() {
			if err := s.ask(m); err != nil {
				s.tell(func(r receiver) { r.lost(m.id, wasUnsent(err), err) })
			}
		})
	default:
		s.notify(m.line)
		if m.method == initialized {
			go s.follow(s.current())
		}
	}
}

func (s *remote) notify(line value) {
	ctx, cancel := context.WithTimeout(s.open, noticeTime)
	defer cancel()
	_ = s.do(ctx, http.MethodPost, s.current(), line, nil) // A server that fails shows so at the next request.
}

func (s *remote) ask(m message) error {
	in := s.current()
	err := s.post(in, m, s.pass)
	if status, _ := errors.AsType[refusal](err); status != http.StatusNotFound || in.id == "" {
		return err
	}
	if failed := s.renew(in); failed != nil {
		return fmt.Errorf("%w, and gave no new session: %s", err, failed.Error())
	}
	return s.post(s.current(), m, s.pass)
}

// renew opens a session in place of one that the server no longer knows, as after its restart.
func (s *remote) renew(forgotten remoteSession) error {
	s.renewing.Lock()
	defer s.renewing.Unlock()
	s.mu.Lock()
	now, opening := s.session, s.opening
	s.mu.Unlock()
	if now != forgotten {
		return nil
	}
	if err := s.post(remoteSession{}, opening, func(*frame) {}); err != nil {
		return err
	}
	s.send(notice(initialized))
	return nil
}

// post returns an error unless visit has had the response.
func (s *remote) post(in remoteSession, m message, visit func(*frame)) error {
	ctx, cancel := context.WithCancel(s.open)
	defer cancel()
	answered := false
	err := s.do(ctx, http.MethodPost, in, m.line, func(header http.Header, f *frame) {
		reply, _ := f.message()
		if reply.isResponse && rawjson.Canonical(reply.id) == rawjson.Canonical(m.id) {
			answered = true
			time.AfterFunc(time.Second, cancel) // The server should end the stream now.
			if m.method == initialize {
				s.mu.Lock()
				s.opening, s.session = m, remoteSession{header.Get(sessionHeader), reply.Child("result").Text("protocolVersion")}
				s.mu.Unlock()
			}
		}
		visit(f)
	})
	switch {
	case answered:
		return nil
	case err == nil:
		return errors.New("its response answers no request")
	}
	return err
}

// follow reads what the server says unasked, for as long as it offers that in this session.
func (s *remote) follow(in remoteSession) {
	pauses := backoff.NewExponentialBackOff()
	for s.current() == in {
		err := s.do(s.open, http.MethodGet, in, nil, func(_ http.Header, f *frame) { s.pass(f) })
		if status, _ := errors.AsType[refusal](err); status.isFinal() {
			return
		}
		select {
		case <-s.open.Done():
			return
		case <-time.After(pauses.NextBackOff()):
		}
	}
}

// do gives visit each message of the response, unless visit is nil.
func (s *remote) do(ctx context.Context, method string, in remoteSession, body value, visit func(http.Header, *frame)) error {
	r, err := http.NewRequestWithContext(ctx, method, s.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	r.Header = s.header.Clone()
	for name, text := range map[string]string{"Content-Type": jsonType, "Accept": jsonType + ", " + streamType, sessionHeader: in.id, versionHeader: in.version} {
		if text != "" {
			r.Header.Set(name, text)
		}
	}
	reply, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	switch kind, _, _ := mime.ParseMediaType(reply.Header.Get("Content-Type")); {
	case reply.StatusCode/100 != 2:
		return refusal(reply.StatusCode)
	case visit == nil:
	case kind == streamType:
		_, err = io.Copy(io.Discard, newEventFilter(reply.Body, func(f *frame) value { visit(reply.Header, f); return nil }))
	default:
		f := new(frame)
		if _, err = io.Copy(f, io.LimitReader(reply.Body, 2*maxMessage)); err == nil && !f.isBlank() {
			visit(reply.Header, f)
		}
	}
	return err
}
