package lookup

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.yaml.in/yaml/v4"
	"golang.org/x/net/http/httpguts"

	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/pemfile"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/text"
)

const (
	defaultTimeout, longestTimeout = 2 * time.Second, 30 * time.Second
	defaultBytes, mostBytes        = 64 << 10, 1 << 20
	// cacheBytes bounds the text that one source's cache holds.
	cacheBytes  = 64 << 20
	connections = 64
)

// settings are those of one source, as the operator's file has them.
type settings struct {
	URL      string            `yaml:"url"`
	Headers  map[string]string `yaml:"headers"`
	Timeout  time.Duration     `yaml:"timeout"`
	MaxBytes int64             `yaml:"max_bytes"`
	Cache    time.Duration     `yaml:"cache"`
	Agents   []string          `yaml:"agents"`
	CA       string            `yaml:"ca"`
}

// ReadFile reads the sources of a YAML or JSON file, and the variables of the environment that it names.
func ReadFile(path string, log *slog.Logger) (Sources, error) {
	content, err := text.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var all map[string]settings
	if err := yaml.Load(content, &all, yaml.WithKnownFields(true)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s names no source", path)
	}
	sources := Sources{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		s := &source{settings: all[name], log: log.With("source", name)}
		if err := cmp.Or(rules.CheckFactName(name), s.open(filepath.Dir(path))); err != nil {
			return nil, fmt.Errorf("%s: the source %q: %w", path, name, err)
		}
		sources[name] = s
	}
	return sources, nil
}

func (s *source) open(folder string) (err error) {
	s.Timeout, s.MaxBytes = cmp.Or(s.Timeout, defaultTimeout), cmp.Or(s.MaxBytes, defaultBytes)
	s.logging.Interval = 10 * time.Second
	switch {
	case s.Timeout < time.Millisecond || s.Timeout > longestTimeout:
		return fmt.Errorf("timeout must be from 1ms to %v", longestTimeout)
	case s.MaxBytes < 0 || s.MaxBytes > mostBytes:
		return fmt.Errorf("max_bytes must be from 1 to %d", mostBytes)
	case s.Cache < 0:
		return errors.New("cache cannot be negative")
	case s.Agents != nil && len(s.Agents) == 0:
		return errors.New("agents is empty; leave it out to open the source to all")
	}
	template, err := expand(s.URL)
	if err != nil {
		return err
	}
	if s.address, err = parseAddress(template); err != nil {
		return err
	}
	if s.header, err = headerOf(s.Headers); err != nil {
		return err
	}
	if s.Cache > 0 {
		s.cached, _ = lru.New[string, engine.LookupAnswer](int(cacheBytes / (s.MaxBytes + maxKeyBytes))) // The size is positive.
	}
	return s.connect(folder)
}

func (s *source) connect(folder string) error {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxConnsPerHost, transport.MaxIdleConnsPerHost, transport.MaxResponseHeaderBytes = connections, connections, 64<<10
	if s.CA != "" {
		path := s.CA
		if !filepath.IsAbs(path) {
			path = filepath.Join(folder, path)
		}
		var err error
		if transport.TLSClientConfig, err = pemfile.Client(path, "", ""); err != nil {
			return err
		}
	}
	// A redirect could take the credentials, and the question, to another host.
	s.client = &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return nil
}

func headerOf(written map[string]string) (http.Header, error) {
	header := http.Header{"Accept": {"application/json"}, "User-Agent": {"interlock"}}
	for name, value := range written {
		value, err := expand(value)
		if err != nil {
			return nil, err
		}
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("the header %q has a character that HTTP does not take", name)
		}
		header.Set(name, value)
	}
	return header, nil
}

var variable = regexp.MustCompile(`\$\{\w+\}`)

func expand(written string) (expanded string, err error) {
	expanded = variable.ReplaceAllStringFunc(written, func(match string) string {
		name := strings.Trim(match, "${}")
		value := strings.TrimSpace(os.Getenv(name))
		if value == "" {
			err = fmt.Errorf("the variable %s is not set", name)
		}
		return value
	})
	return expanded, err
}
