package endpoint

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/interlock-pdp/interlock/judge"
)

// An Extra is a part of a request that some models refuse, and that changes no answer.
type Extra struct{ refused atomic.Bool }

// Try sends a request with the extra. If that is rejected, it sends one without, and once such a
// request has been taken it leaves the extra out for good.
func (e *Extra) Try(send func(with bool) (judge.Reply, error)) (judge.Reply, error) {
	if e.refused.Load() {
		return send(false)
	}
	reply, err := send(true)
	if failure, ok := errors.AsType[*judge.Failure](err); !ok || !failure.Rejected {
		return reply, err
	}
	reply, err = send(false)
	if err == nil {
		e.refused.Store(true)
	}
	return reply, err
}

// PlainSchema rewrites an answer's schema for the providers that compile it to a grammar of bounded
// size. It drops maxItems, which they refuse, and writes properties that are all alike only once.
func PlainSchema(schema []byte) (map[string]any, error) {
	var root map[string]any
	if err := json.Unmarshal(schema, &root); err != nil {
		return nil, fmt.Errorf("read the answer's schema: %w", err)
	}
	dropMaxItems(root)
	properties, _ := root["properties"].(map[string]any)
	all := slices.Collect(maps.Values(properties))
	if len(all) < 2 || slices.ContainsFunc(all, func(p any) bool { return !reflect.DeepEqual(p, all[0]) }) {
		return root, nil
	}
	root["$defs"] = map[string]any{"each": all[0]}
	for name := range properties {
		properties[name] = map[string]any{"$ref": "#/$defs/each"}
	}
	return root, nil
}

func dropMaxItems(schema map[string]any) {
	delete(schema, "maxItems")
	for _, value := range schema {
		if inner, ok := value.(map[string]any); ok {
			dropMaxItems(inner)
		}
	}
}
