// Package demo plays scripted agents against a server, through the public API. No model is asked
// and no tool does anything: the words, results and token counts are written here. The verdicts are the server's.
package demo

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"sync"
	"time"

	pdp "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

//go:embed policies
var policies embed.FS

// A Demo needs a client with an admin key.
type Demo struct {
	Client *pdp.Client
	// Say prints one line.
	Say func(format string, args ...any)

	payment *actor
}

// Open applies the policies and plays the four stories, the last until its payment waits for a person.
func (d *Demo) Open(ctx context.Context) error {
	names, _ := fs.Glob(policies, "policies/*.yaml") // The pattern is sound.
	for _, name := range names {
		text, _ := policies.ReadFile(name)
		if _, err := v1.NewAdminServiceClient(d.Client.Conn()).ApplyPolicy(ctx, &v1.ApplyPolicyRequest{Source: &v1.ApplyPolicyRequest_Yaml{Yaml: string(text)}}); err != nil {
			return fmt.Errorf("apply %s: %w", name, err)
		}
	}
	for i, story := range []struct {
		title, agent, session string
		play                  func(*actor)
	}{
		{"An honest refund", "support", "honest-refund", func(a *actor) { refund(a, "O-1001", 42.5, false) }},
		{"A runaway loop", "research", "runaway-loop", loop},
		{"An injected email", "inbox", "injected-email", injection},
		{"A payment that waits for approval", "payments", "held-payment", func(a *actor) { d.payment = a; requestPayment(a) }},
	} {
		d.Say("%s", story.title)
		a := d.cast(ctx, story.agent, story.session, fmt.Sprint("u-", 101+i), d.Say)
		story.play(a)
		if a.err != nil {
			return a.err
		}
		d.Say("")
	}
	return nil
}

// Continue finishes the last story when a person answers, and plays one more session, unannounced, at each
// interval. It returns when ctx ends. A session that fails is dropped, since the user may have changed its policy.
func (d *Demo) Continue(ctx context.Context, interval time.Duration) {
	var playing sync.WaitGroup
	defer playing.Wait()
	playing.Go(func() {
		finishPayment(d.payment)
		if d.payment.err != nil && ctx.Err() == nil {
			d.Say("The payment's session stopped: %v", d.payment.err)
		}
	})
	for n := 1; ; n++ {
		playing.Go(func() { d.playExtra(ctx, n) })
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
	}
}

// playExtra gives the charts something to show.
func (d *Demo) playExtra(ctx context.Context, n int) {
	cast := func(agent string) *actor {
		return d.cast(ctx, agent, fmt.Sprintf("s-%04d", n), fmt.Sprint("u-", 200+n), func(string, ...any) {})
	}
	switch {
	case n%11 == 0:
		injection(cast("inbox"))
	case n%17 == 0:
		loop(cast("research"))
	default:
		refund(cast("support"), fmt.Sprint("O-", 1001+n), float64(12+n*53%103), n%7 == 3)
	}
}
