package mcp

import (
	"bytes"
	"context"
	"strings"
	"sync"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A catalog tells which of a hub's servers has a resource. URIs get no prefix, since results and prompts quote them.
type catalog struct {
	mu sync.Mutex
	// listed has the first server to list each URI, or the fixed start of each template. It is nil when it is out of date.
	listed, templates map[string]*member
	// linked has the server whose result first pointed to a URI, which it need not list.
	linked map[string]*member
}

// mostLinked bounds the links that a catalog keeps.
const mostLinked = 10_000

// ownerOf returns nil if there is none. A read goes to one server alone, since its URI may hold what another must not see.
func (h *hub) ownerOf(ctx context.Context, uri string) *member {
	if offering := h.offering("resources"); len(offering) == 1 {
		return offering[0]
	}
	if owner := h.catalog.find(uri); owner != nil {
		return owner
	}
	listed, templates := h.owners(ctx, listResource), h.owners(ctx, listTemplates)
	h.catalog.mu.Lock()
	defer h.catalog.mu.Unlock()
	h.catalog.listed, h.catalog.templates = listed, templates
	return h.catalog.lookUp(uri)
}

// owners lists for the gateway alone, so that descriptions which the host never asked for taint nothing.
func (h *hub) owners(ctx context.Context, method string) map[string]*member {
	owners := map[string]*member{}
	for _, s := range h.gather(ctx, method, true) {
		for _, item := range s.items {
			if start, _, _ := strings.Cut(item.Text(lists[method].identity), "{"); owners[start] == nil {
				owners[start] = s.from
			}
		}
	}
	return owners
}

func (c *catalog) find(uri string) *member {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.listed == nil {
		return nil
	}
	return c.lookUp(uri)
}

// lookUp prefers a list, then the template with the longest start, and then a link, which may point to another server's resource.
func (c *catalog) lookUp(uri string) *member {
	if owner := c.listed[uri]; owner != nil {
		return owner
	}
	owner, longest := c.linked[uri], -1
	for start, m := range c.templates {
		if len(start) > longest && strings.HasPrefix(uri, start) {
			owner, longest = m, len(start)
		}
	}
	return owner
}

func (c *catalog) outdate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listed, c.templates = nil, nil
}

// addLinks takes any response.
func (c *catalog) addLinks(from *member, reply message) {
	if !bytes.Contains(reply.line, []byte("resource_link")) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.linked == nil || len(c.linked) >= mostLinked {
		c.linked = map[string]*member{}
	}
	for _, item := range reply.Child("result").List("content") {
		if block := rawjson.Parse(item); block.Text("type") == "resource_link" && c.linked[block.Text("uri")] == nil {
			c.linked[block.Text("uri")] = from
		}
	}
}
