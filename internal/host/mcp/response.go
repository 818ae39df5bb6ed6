package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// maxRefusal bounds the body of an HTTP error, which a host may give the model as a call's result.
const maxRefusal = 1 << 20

// check turns the server's HTTP response into the host's.
func (x *exchange) check(r *http.Response) error {
	x.unsent = refusal(r.StatusCode).isFinal()
	x.track(r)
	x.rewriteChallenge(r.Header)
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch class := r.StatusCode / 100; {
	case class == 3: // A host that followed it would be talking to the server unchecked.
		return fmt.Errorf("it redirects to %q; give the gateway that address", r.Header.Get("Location"))
	case x.target != *x.Upstream:
		return x.rewriteMetadata(r)
	case class != 2:
		return x.checkRefusal(r)
	case x.in.Method == http.MethodDelete, r.StatusCode == http.StatusAccepted:
		_ = r.Body.Close()
		setBody(r, nil)
	case kind == streamType:
		x.events = newEventFilter(r.Body, x.checkMessage)
		r.Body, r.ContentLength = x.events, -1
		r.Header.Del("Content-Length")
	case kind == jsonType:
		return x.checkJSON(r)
	case x.request != nil || x.in.Method == http.MethodGet:
		return fmt.Errorf("it answered %s with the content type %q", r.Status, kind)
	}
	return nil
}

// checkMessage returns the message for the host, or nil for none.
func (x *exchange) checkMessage(f *frame) value {
	m, to, ok := x.link.readFromServer(f)
	if ok {
		to = x.link.fromServer(x.in.Context(), m, x.join)
	}
	if to.toServer != nil {
		x.tellServer(to.toServer)
	}
	return to.toHost
}

// tellServer answers a request of the server's own that the host does not get.
func (x *exchange) tellServer(response value) {
	reply, err := x.transport.RoundTrip(x.ownRequest(response))
	if err != nil {
		x.Log.Warn("the MCP server could not be told that its request failed", "cause", err)
		return
	}
	_ = reply.Body.Close()
}

func (x *exchange) checkJSON(r *http.Response) error {
	defer r.Body.Close()
	f := new(frame)
	if _, err := io.Copy(f, io.LimitReader(r.Body, 2*maxMessage)); err != nil {
		return err
	}
	if f.isBlank() && x.request == nil {
		setBody(r, nil)
		return nil
	}
	body := x.checkMessage(f)
	if body == nil {
		return errors.New("its response answers no request")
	}
	x.setMessage(r, body)
	return nil
}

// checkRefusal takes a response with a status of 400 or more.
func (x *exchange) checkRefusal(r *http.Response) error {
	defer r.Body.Close()
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRefusal))
	if err != nil {
		return err
	}
	asked := x.request
	m, unread := readMessage(bytes.Clone(body))
	isResponse := unread == nil && m.isResponse && asked != nil && rawjson.Canonical(m.id) == rawjson.Canonical(asked.id)
	switch {
	case asked == nil:
	case r.StatusCode == http.StatusUnauthorized || r.Header.Get(challengeHeader) != "":
		// A host acts on the header. The body would taint a session each time that its token expires.
		body = statusText(r)
		x.refusedToken(x.link.take(asked.id))
	case isResponse && (!x.unsent || asked.call == nil):
		body = x.link.fromServer(x.in.Context(), m, x.join).toHost
		if body == nil {
			return errors.New("its response answers no request")
		}
		x.setMessage(r, body)
		return nil
	case asked.call != nil:
		if err := x.reportRefusal(body); err != nil {
			body = statusText(r)
		}
	case !isSetUp(asked.method) && !slices.Contains(notForTheModel, asked.method):
		body = statusText(r)
	}
	if x.streaming {
		return fmt.Errorf("it answered %s", r.Status)
	}
	setBody(r, body)
	return nil
}

// reportRefusal returns an error if the host must not get the body.
func (x *exchange) reportRefusal(body []byte) error {
	r, outcome := x.link.take(x.request.id), v1.Outcome_OUTCOME_ERROR
	if x.unsent {
		outcome = v1.Outcome_OUTCOME_NOT_EXECUTED
	}
	if r == nil || r.call == nil {
		return errWithheld
	}
	ctx := r.traced(x.in.Context())
	shown, unredacted := r.conversation.CheckResult(ctx, r.call.decision, string(body))
	if unredacted != nil || shown != string(body) {
		x.abandon(r, x.unsent)
		return errWithheld
	}
	return x.conclude(ctx, r.conversation, r.call, outcome, string(bytes.TrimSpace(body)))
}

func (x *exchange) setMessage(r *http.Response, m value) {
	if x.streaming {
		m = event(m)
	}
	setBody(r, m)
}

func setBody(r *http.Response, body []byte) {
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	r.Header.Del("Content-Length")
}

// statusText returns a body that holds none of the server's words.
func statusText(r *http.Response) []byte {
	r.Header.Set("Content-Type", "text/plain")
	return []byte(http.StatusText(r.StatusCode))
}
