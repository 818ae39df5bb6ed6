package mcp

import (
	"slices"
	"strings"
	"sync"
)

// An outbox checks a server's messages side by side, so that one slow report holds up no other
// response, and passes them on in an order that means the same to the host:
//
//   - Nothing overtakes a request or a notification of the server's own.
//   - Nor does a notice of a change overtake a response, which it may outdate.
//   - Progress, log lines and pings wait for nothing, so they still come before their response.
//
// Only the goroutine that reads the server's output may call add.
type outbox struct {
	route func(routing)
	// lastOwn closes when the server's latest own message has been passed on, and each of responses when that has.
	lastOwn   chan struct{}
	responses []chan struct{}
	// room bounds the messages that are being checked.
	room     chan struct{}
	checking sync.WaitGroup
}

func newOutbox(route func(routing)) *outbox {
	return &outbox{route: route, room: make(chan struct{}, mostPending)}
}

func (o *outbox) add(m message, check func() routing) {
	if m.method == "notifications/progress" || m.method == "notifications/message" || m.method == "ping" {
		o.route(check())
		return
	}
	passed, after := make(chan struct{}), []chan struct{}{o.lastOwn}
	if m.isResponse {
		o.responses = append(slices.DeleteFunc(o.responses, isClosed), passed)
	} else {
		o.lastOwn = passed
	}
	if strings.HasSuffix(m.method, "/list_changed") || m.method == "notifications/resources/updated" || strings.HasPrefix(m.method, "notifications/tasks") {
		after, o.responses = append(after, o.responses...), nil
	}
	o.room <- struct{}{}
	o.checking.Go(func() {
		to := check()
		for _, earlier := range after {
			if earlier != nil {
				<-earlier
			}
		}
		o.route(routing{toHost: to.toHost})
		close(passed)
		<-o.room
		o.route(routing{toServer: to.toServer}) // A server that is not reading must not hold up the host.
	})
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
