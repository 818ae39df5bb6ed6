// Package lookup asks the operator's HTTP services for the facts that rules look up.
package lookup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/text"
)

// Sources are the services that policies may name, by those names.
type Sources map[string]*source

type source struct {
	settings
	address address
	header  http.Header
	client  *http.Client
	// cached is nil without a cache. It has answers by their URL.
	cached  *lru.Cache[string, engine.LookupAnswer]
	asking  singleflight.Group
	log     *slog.Logger
	logging rate.Sometimes
}

// Check says why an agent's policy cannot name a source. The "*" policy may name only one that is open to all.
func (all Sources) Check(agent, name string) error {
	switch s := all[name]; {
	case s == nil:
		return fmt.Errorf("the server's --lookups file has no source %q", name)
	case s.Agents != nil && !slices.Contains(s.Agents, agent):
		return fmt.Errorf("the source %q is not open to the agent %q", name, agent)
	}
	return nil
}

// Look implements fetch.Lookups. It takes at most the source's timeout, whatever the deadline of ctx.
func (all Sources) Look(ctx context.Context, agent, name string, key []string) engine.LookupAnswer {
	if err := all.Check(agent, name); err != nil {
		return failure(err)
	}
	s := all[name]
	link, err := s.address.with(key)
	if err != nil {
		answer := failure(err)
		answer.IsFinal = true
		return answer
	}
	ctx = context.WithoutCancel(ctx) // Other calls may wait for this request.
	if s.cached == nil {
		return s.ask(ctx, link)
	}
	if answer, has := s.cached.Get(link); has && time.Since(answer.Record.FetchTime.AsTime()) < s.Cache {
		return answer
	}
	shared, _, _ := s.asking.Do(link, func() (any, error) {
		answer := s.ask(ctx, link)
		if answer.Record.Error == "" {
			s.cached.Add(link, answer)
		}
		return answer, nil
	})
	return shared.(engine.LookupAnswer)
}

func failure(cause error) engine.LookupAnswer {
	return engine.LookupAnswer{Record: &v1.LookupAnswer{Error: cause.Error()}}
}

func (s *source) ask(ctx context.Context, link string) engine.LookupAnswer {
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	began := timestamppb.Now()
	body, found, err := s.get(ctx, link)
	var value *rules.Value
	if err == nil && found {
		if value, err = rules.ParseValue(body); err != nil {
			err = fault("the source's answer is not valid JSON")
		}
	}
	if err != nil {
		return failure(s.explain(ctx, err))
	}
	return engine.LookupAnswer{Record: &v1.LookupAnswer{Json: string(body), FetchTime: began}, Value: value}
}

// A fault is an error that an agent may be told.
type fault string

func (f fault) Error() string { return string(f) }

func (s *source) get(ctx context.Context, link string) (body []byte, found bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return nil, false, err
	}
	request.Header = s.header.Clone()
	response, err := s.client.Do(request)
	if err != nil {
		return nil, false, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, s.MaxBytes+1))
	switch {
	case response.StatusCode == http.StatusNotFound:
		return nil, false, nil
	case response.StatusCode != http.StatusOK:
		return nil, false, fault(fmt.Sprintf("the source answered with the status %d", response.StatusCode))
	case int64(len(body)) > s.MaxBytes:
		return nil, false, fault(fmt.Sprintf("the source's answer is larger than the limit of %d bytes", s.MaxBytes))
	}
	return text.TrimBOM(body), true, err
}

// explain logs the cause, and returns a fault that names no address.
func (s *source) explain(ctx context.Context, err error) error {
	if withURL, has := errors.AsType[*url.Error](err); has { // The URL has the key, and may have a credential.
		err = withURL.Err
	}
	s.logging.Do(func() { s.log.Error("a look-up failed, so the calls that need it are denied", "error", err) })
	if known, isFault := errors.AsType[fault](err); isFault {
		return known
	}
	if ctx.Err() != nil {
		return fault(fmt.Sprintf("the source took longer than %v", s.Timeout))
	}
	return fault("the connection to the source failed")
}
