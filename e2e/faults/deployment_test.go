//go:build linux

package faults

import (
	"context"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// A deployment is two replicas under load, their judge, and the source of their look-ups.
type deployment struct {
	t        *testing.T
	url      string
	model    *model
	source   *source
	replicas [2]atomic.Pointer[replica]
	// launched has every replica that ever ran.
	launched []*replica
	load     *load
	// proxy may be nil.
	proxy *modelProxy
}

func newDeployment(t *testing.T, url string) *deployment {
	return &deployment{t: t, url: url, model: newModel(t), source: newSource(t)}
}

// deploy starts both replicas at once, and returns when the load has met all outcomes.
func deploy(t *testing.T, url string) *deployment {
	d := newDeployment(t, url)
	d.start(policy, d.launch(), d.launch())
	d.useEverything()
	return d
}

// start sends only calls that the release knows.
func (d *deployment) start(policy string, replicas ...*replica) {
	for i, r := range replicas {
		d.replicas[i].Store(r.ready())
	}
	d.apply(policy)
	d.load = &load{t: d.t, seed: *seed, replicas: &d.replicas, approvals: map[string]bool{}, seen: map[string]int{}}
	d.load.start()
}

func (d *deployment) apply(policy string) {
	for i := range d.replicas {
		d.replicas[i].Load().apply(policy)
	}
}

func (d *deployment) useEverything() {
	d.load.people.Store(d.replicas[0].Load().people())
	for _, outcome := range outcomes {
		d.load.reach(outcome, 1)
	}
}

func (d *deployment) launch() *replica {
	r := launch(d.t, secrets, "--database-url", d.url, "--judge=ollama:scripted", "--judge-url", d.model.url, "--judge-timeout", (patience / 2).String(), "--lookups", d.source.file)
	d.launched = append(d.launched, r)
	return r
}

// resume waits until each replica commits again, with no help.
func (d *deployment) resume() {
	for i := range d.replicas {
		eventually(d.t, func() error {
			ctx, cancel := context.WithTimeout(asAdmin, 20*time.Second)
			defer cancel()
			request := call("", "", "probe", "{}")
			reply, err := d.replicas[i].Load().Evaluate(ctx, request)
			if err == nil {
				d.load.noteAnswer(answer{request: request, reply: reply})
			}
			return err
		})
	}
}

// stop ends the load, and then the replicas, which log the heads of their chains.
func (d *deployment) stop() {
	d.load.stop()
	for i := range d.replicas {
		d.replicas[i].Load().stop(syscall.SIGTERM)
	}
}
