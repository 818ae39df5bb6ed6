package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A listKind says which servers have a list, which member of the result holds it, and which member tells its items apart.
type listKind struct{ capability, key, identity string }

var lists = map[string]listKind{
	listTools:      {"tools", "tools", "name"},
	"prompts/list": {"prompts", "prompts", "name"},
	listResource:   {"resources", "resources", "uri"},
	listTemplates:  {"resources", "resourceTemplates", "uriTemplate"},
}

// mostPages stops a server whose pages never end.
const mostPages = 1000

// A share is one server's part of a list.
type share struct {
	from  *member
	items []object
	err   error
}

// list answers with the items of every server on one page. It fails only if all of them do.
func (h *hub) list(ctx context.Context, r message) value {
	kind, shares := lists[r.method], h.gather(ctx, r.method, false)
	if len(shares) > 0 && !slices.ContainsFunc(shares, func(s share) bool { return s.err == nil }) {
		return failure(r.id, internalError, fmt.Sprintf("%s: %v", shares[0].from.name, shares[0].err))
	}
	all, seen := []object{}, map[string]bool{}
	for _, s := range shares {
		for _, item := range s.items {
			identity := item.Text(kind.identity)
			if kind.identity == "name" {
				identity = s.from.prefix + identity
				item = item.With("name", identity)
			}
			if seen[identity] {
				s.from.Log.Warn("an item is left out, since it is listed already", "method", r.method, kind.identity, identity)
				continue
			}
			seen[identity], all = true, append(all, item)
		}
	}
	return success(r.id, fields{kind.key: all})
}

// gather asks the servers side by side. With forGateway the items are not checked, and the host must not get them.
func (h *hub) gather(ctx context.Context, method string, forGateway bool) []share {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	members := h.offering(lists[method].capability)
	shares := make([]share, len(members))
	var asking sync.WaitGroup
	for i, m := range members {
		asking.Go(func() {
			items, err := m.listAll(ctx, method, forGateway)
			if err != nil {
				m.Log.Error("a server's list is left out", "method", method, "cause", err)
			}
			shares[i] = share{m, items, err}
		})
	}
	asking.Wait()
	return shares
}

func (m *member) listAll(ctx context.Context, method string, forGateway bool) (items []object, _ error) {
	kind, params := lists[method], object{}
	for range mostPages {
		r := ownRequest(method, params)
		r.forGateway = forGateway
		page, err := m.ask(ctx, r)
		if errors.Is(err, errors.ErrUnsupported) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		for _, listed := range page.List(kind.key) {
			// A second name could pass for another server's.
			if item := rawjson.Parse(listed); item.Text(kind.identity) != "" && item.Ambiguous(kind.identity) == "" {
				items = append(items, item)
			}
		}
		if page.Text("nextCursor") == "" {
			return items, nil
		}
		params = params.With("cursor", page.Get("nextCursor"))
	}
	return nil, fmt.Errorf("it has more than %d pages", mostPages)
}
