// Package provider opens a judge from its settings.
package provider

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/ollama"
	"github.com/interlock-pdp/interlock/judge/openai"
)

type provider struct {
	open func(model string, base *url.URL, key string) judge.Model
	url  string
	// keyVariable is set for providers whose own URL needs a key.
	keyVariable   string
	contextTokens int
}

var providers = map[string]provider{
	"ollama": {open: ollama.New, url: "http://127.0.0.1:11434", contextTokens: 16384},
	"openai": {open: openai.New, url: "https://api.openai.com/v1", keyVariable: "OPENAI_API_KEY", contextTokens: 128000},
}

// Options are the settings of a judge. Only Spec is required; a zero takes the default.
type Options struct {
	// Spec is PROVIDER:MODEL. The model's name may hold further colons.
	Spec string
	// URL is the base of the provider's API.
	URL string
	// Key defaults to the provider's usual environment variable, unless URL is set: that variable
	// is often there for the agent's sake, and must not reach another server unasked.
	Key           string
	Timeout       time.Duration
	Concurrency   int
	ContextTokens int
	Logger        *slog.Logger
}

// Names lists the providers in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(providers)) }

// Open checks the options and returns their judge. It does not use the network, and its errors
// repeat neither the key nor the URL.
func Open(o Options) (*judge.Judge, error) {
	name, model, _ := strings.Cut(o.Spec, ":")
	if name == "" || model == "" || strings.ContainsFunc(o.Spec, unicode.IsSpace) {
		return nil, fmt.Errorf("judge %q is not PROVIDER:MODEL, such as openai:gpt-5", o.Spec)
	}
	p, ok := providers[name]
	if !ok {
		return nil, fmt.Errorf("unknown judge provider %q; the providers are %s", name, strings.Join(Names(), ", "))
	}
	base, err := parseURL(cmp.Or(o.URL, p.url))
	if err != nil {
		return nil, err
	}
	key := o.key(p)
	switch {
	case key == "" && o.URL == "" && p.keyVariable != "":
		return nil, fmt.Errorf("judge provider %s needs a key: give one, or set %s", name, p.keyVariable)
	case strings.ContainsFunc(key, unicode.IsControl):
		return nil, errors.New("the judge's key holds a control character")
	case o.Timeout < 0:
		return nil, errors.New("the judge's timeout is negative")
	case o.Concurrency < 0:
		return nil, errors.New("the judge's concurrency is negative")
	case o.ContextTokens != 0 && o.ContextTokens < judge.MinContextTokens:
		return nil, fmt.Errorf("the judge's context must be at least %d tokens", judge.MinContextTokens)
	}
	return judge.New(p.open(model, base, key), judge.Config{
		Name:          o.Spec,
		Timeout:       o.Timeout,
		Concurrency:   o.Concurrency,
		ContextTokens: cmp.Or(o.ContextTokens, p.contextTokens),
		Logger:        o.Logger,
	}), nil
}

func (o Options) key(p provider) string {
	if o.Key == "" && o.URL == "" {
		return strings.TrimSpace(os.Getenv(p.keyVariable))
	}
	return strings.TrimSpace(o.Key)
}

func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("the judge's URL must be http://HOST or https://HOST, with an optional port and path")
	}
	if u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("the judge's URL must not have a query or a fragment")
	}
	return u, nil
}
