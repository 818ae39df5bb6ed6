package engine

import (
	"fmt"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func (c *compiler) checkTrusted(path string, t *v1.Tool) {
	for i, field := range t.Trusted {
		if field != "*" && looksLikePath(field) {
			c.warnf(fmt.Sprintf("%s[%d]", path, i), "tool %q: trusted takes a field's own name, found at any depth, and not a path or a glob such as %q", t.Name, field)
		}
	}
}
