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
	"github.com/interlock-pdp/interlock/judge/provider/internal/anthropic"
	"github.com/interlock-pdp/interlock/judge/provider/internal/gemini"
	"github.com/interlock-pdp/interlock/judge/provider/internal/ollama"
	"github.com/interlock-pdp/interlock/judge/provider/internal/openai"
)

type provider struct {
	open func(judge.Target) (judge.Model, error)
	url  string
	// keyVariable is set for providers whose own URL needs a key.
	keyVariable   string
	contextTokens int
}

var providers = map[string]provider{
	"anthropic": {open: anthropic.New, url: "https://api.anthropic.com", keyVariable: "ANTHROPIC_API_KEY", contextTokens: 128000},
	"gemini":    {open: gemini.New, url: "https://generativelanguage.googleapis.com", keyVariable: "GEMINI_API_KEY", contextTokens: 128000},
	"ollama":    {open: ollama.New, url: "http://127.0.0.1:11434", contextTokens: 16384},
	"openai":    {open: openai.New, url: "https://api.openai.com/v1", keyVariable: "OPENAI_API_KEY", contextTokens: 128000},
}

// A Choice names a model. Only Spec is required; a zero takes the provider's default.
type Choice struct {
	// Spec is PROVIDER:MODEL. The model's name may hold further colons.
	Spec string
	// URL is the base of the provider's API.
	URL string
	// Key defaults to the provider's usual environment variable, unless URL is set: that variable
	// is often there for the agent's sake, and must not reach another server unasked.
	Key string
	// KeyFlag is what errors call the setting for Key.
	KeyFlag       string
	ContextTokens int
}

// Options are the settings of a judge. A zero takes the default.
type Options struct {
	Choice
	// Fallback is left out if it has no Spec. It shares nothing with the first choice.
	Fallback    Choice
	Timeout     time.Duration
	Concurrency int
	Logger      *slog.Logger
}

// Names lists the providers in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(providers)) }

// Open checks the options and returns their judge. It does not use the network, and its errors
// repeat neither a key nor a URL.
func Open(o Options) (*judge.Judge, error) {
	first, err := o.open()
	switch {
	case err != nil:
		return nil, err
	case o.Timeout < 0:
		return nil, errors.New("the judge's timeout is negative")
	case o.Concurrency < 0:
		return nil, errors.New("the judge's concurrency is negative")
	}
	config := judge.Config{Timeout: o.Timeout, Concurrency: o.Concurrency, Logger: o.Logger}
	if o.Fallback.Spec != "" {
		fallback, err := o.Fallback.open()
		if err != nil {
			return nil, fmt.Errorf("the fallback: %w", err)
		}
		config.Fallback = &fallback
	}
	return judge.New(first, config), nil
}

func (c Choice) open() (s judge.Source, err error) {
	name, model, _ := strings.Cut(c.Spec, ":")
	if name == "" || model == "" || strings.ContainsFunc(c.Spec, unicode.IsSpace) {
		return s, fmt.Errorf("judge %q is not PROVIDER:MODEL, such as openai:gpt-5", c.Spec)
	}
	p, ok := providers[name]
	if !ok {
		return s, fmt.Errorf("unknown judge provider %q; the providers are %s", name, strings.Join(Names(), ", "))
	}
	t := judge.Target{Model: model, Key: strings.TrimSpace(c.Key), KeyOrigin: c.KeyFlag}
	if t.Base, err = parseURL(cmp.Or(c.URL, p.url)); err != nil {
		return s, err
	}
	if c.Key == "" && c.URL == "" {
		t.Key, t.KeyOrigin = strings.TrimSpace(os.Getenv(p.keyVariable)), p.keyVariable
	}
	switch {
	case t.Key == "" && c.URL == "" && p.keyVariable != "":
		return s, fmt.Errorf("judge provider %s needs a key: give one, or set %s", name, p.keyVariable)
	case strings.ContainsFunc(t.Key, unicode.IsControl):
		return s, errors.New("the judge's key holds a control character")
	case c.ContextTokens != 0 && c.ContextTokens < judge.MinContextTokens:
		return s, fmt.Errorf("the judge's context must be at least %d tokens", judge.MinContextTokens)
	}
	s = judge.Source{Name: c.Spec, ContextTokens: cmp.Or(c.ContextTokens, p.contextTokens)}
	s.Model, err = p.open(t)
	return s, err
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
