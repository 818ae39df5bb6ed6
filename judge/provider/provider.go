// Package provider opens a judge from its settings.
package provider

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/http/httpguts"

	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/provider/internal/anthropic"
	"github.com/interlock-pdp/interlock/judge/provider/internal/azure"
	"github.com/interlock-pdp/interlock/judge/provider/internal/bedrock"
	"github.com/interlock-pdp/interlock/judge/provider/internal/gemini"
	"github.com/interlock-pdp/interlock/judge/provider/internal/ollama"
	"github.com/interlock-pdp/interlock/judge/provider/internal/openai"
	"github.com/interlock-pdp/interlock/judge/provider/internal/vertex"
)

type provider struct {
	open func(judge.Target) (judge.Model, error)
	// url is the default, or else urlVariable may give one. With neither, the provider finds its own.
	url, urlVariable string
	keyVariable      string
	// inCloud means that it needs no key, since it can sign in as the machine or its user.
	inCloud       bool
	contextTokens int
	// asksSingly means that a request has one constraint by default. A small model errs more with several.
	asksSingly bool
}

var providers = map[string]provider{
	"anthropic": {open: anthropic.New, url: "https://api.anthropic.com", keyVariable: "ANTHROPIC_API_KEY", contextTokens: 128000},
	"azure":     {open: azure.New, urlVariable: "AZURE_OPENAI_ENDPOINT", keyVariable: "AZURE_OPENAI_API_KEY", inCloud: true, contextTokens: 128000},
	"bedrock":   {open: bedrock.New, keyVariable: "AWS_BEARER_TOKEN_BEDROCK", inCloud: true, contextTokens: 128000},
	"gemini":    {open: gemini.New, url: "https://generativelanguage.googleapis.com", keyVariable: "GEMINI_API_KEY", contextTokens: 128000},
	"ollama":    {open: ollama.New, url: "http://127.0.0.1:11434", contextTokens: 16384, asksSingly: true},
	"openai":    {open: openai.New, url: "https://api.openai.com/v1", keyVariable: "OPENAI_API_KEY", contextTokens: 128000},
	"vertex":    {open: vertex.New, inCloud: true, contextTokens: 128000},
}

// A Choice names a model. Only Spec is required; a zero takes the provider's default.
type Choice struct {
	// Spec is PROVIDER:MODEL. The model's name may hold further colons.
	Spec string
	// URL is the base of the provider's API.
	URL string
	// Key defaults to the provider's usual environment variable. That is often there for the agent's sake,
	// so it is not sent to a URL that is set, unless that is a cloud's, where each customer may have their own.
	Key string
	// KeyFlag is what errors call the setting for Key.
	KeyFlag string
	// Headers each have the form "Name: value".
	Headers []string
	// Temperature may be nil.
	Temperature *float64
	Effort      string
	// CacheMarks is for a server that passes requests on to OpenAI. Other compatible servers may not take them.
	CacheMarks                  bool
	ContextTokens, AnswerTokens int
}

// Options are the settings of a judge. A zero takes the default.
type Options struct {
	Choice
	// Fallback is left out if it has no Spec. It shares nothing with the first choice.
	Fallback    Choice
	Timeout     time.Duration
	Concurrency int
	Group       int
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
	case o.Group < 0 || o.Group > judge.MaxGroup:
		return nil, fmt.Errorf("the judge's group must be from 1 to %d constraints", judge.MaxGroup)
	}
	config := judge.Config{Timeout: o.Timeout, Concurrency: o.Concurrency, Group: o.Group, Logger: o.Logger}
	if name, _, _ := strings.Cut(o.Spec, ":"); o.Group == 0 && providers[name].asksSingly {
		config.Group = 1
	}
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
	t, err := c.target(name, model, p)
	if err != nil {
		return s, err
	}
	s = judge.Source{Name: c.Spec, ContextTokens: cmp.Or(c.ContextTokens, p.contextTokens), AnswerTokens: c.AnswerTokens, Tuning: c.Effort}
	if c.Temperature != nil {
		s.Tuning += fmt.Sprint(" ", *c.Temperature)
	}
	switch {
	case s.ContextTokens < judge.MinContextTokens:
		return s, fmt.Errorf("the judge's context must be at least %d tokens", judge.MinContextTokens)
	case s.AnswerTokens != 0 && (s.AnswerTokens < judge.MinAnswerTokens || s.AnswerTokens > s.ContextTokens-judge.MinPromptTokens):
		return s, fmt.Errorf("the judge's answer must have from %d to %d tokens of its context of %d", judge.MinAnswerTokens, s.ContextTokens-judge.MinPromptTokens, s.ContextTokens)
	}
	s.Model, err = p.open(t)
	return s, err
}

func (c Choice) target(name, model string, p provider) (t judge.Target, err error) {
	t = judge.Target{
		Model: model, Key: strings.TrimSpace(c.Key), KeyOrigin: c.KeyFlag,
		Temperature: c.Temperature, Effort: strings.ToLower(c.Effort), CacheMarks: c.CacheMarks || c.URL == "" || p.inCloud,
	}
	if address := cmp.Or(c.URL, p.url, strings.TrimSpace(os.Getenv(p.urlVariable))); address != "" {
		if t.Base, err = parseURL(address); err != nil {
			return t, err
		}
	}
	if t.Header, err = parseHeaders(c.Headers); err != nil {
		return t, err
	}
	if c.Key == "" && (c.URL == "" || p.inCloud) {
		t.Key, t.KeyOrigin = strings.TrimSpace(os.Getenv(p.keyVariable)), p.keyVariable
	}
	switch {
	case t.Base == nil && p.urlVariable != "":
		return t, fmt.Errorf("judge provider %s needs a URL: give one, or set %s", name, p.urlVariable)
	case t.Key == "" && c.URL == "" && p.keyVariable != "" && !p.inCloud:
		return t, fmt.Errorf("judge provider %s needs a key: give one, or set %s", name, p.keyVariable)
	case strings.ContainsFunc(t.Key, unicode.IsControl):
		return t, errors.New("the judge's key holds a control character")
	case c.Temperature != nil && !(0 <= *c.Temperature && *c.Temperature <= 2):
		return t, errors.New("the judge's temperature must be from 0 to 2")
	case p.inCloud && t.Base != nil && t.Base.Scheme != "https" && !isLoopback(t.Base.Hostname()):
		return t, fmt.Errorf("judge provider %s sends credentials, so its URL must be https", name)
	}
	return t, nil
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for i, line := range lines {
		name, value, found := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("the judge's header number %d is not of the form \"Name: value\"", i+1)
		}
		header.Add(name, value)
	}
	return header, nil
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
