package engine

import (
	"fmt"
	"maps"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/fieldpath"
	"github.com/interlock-pdp/interlock/internal/provenance"
	"github.com/interlock-pdp/interlock/internal/unseen"
)

// checkTrusted reports the entries that trust nothing. They let no call through, so the policy still loads.
func (c *compiler) checkTrusted(path string, t *v1.Tool) {
	for i, field := range t.Trusted {
		at := fmt.Sprintf("%s[%d]", path, i)
		if fault := unseen.InName(field); fault != "" {
			c.warnf(at, "tool %q: the trusted field %q %s", t.Name, field, fault)
		} else if _, err := fieldpath.Parse(field); err != nil && field != provenance.WholeResult {
			c.warnf(at, "tool %q: %q trusts no field: %v", t.Name, field, err)
		}
	}
}

func (c *compiler) compileAssumptions() {
	faults := c.env.Assume(c.Source.Assume)
	for _, path := range slices.Sorted(maps.Keys(faults)) {
		c.errorf("assume."+path, "assume: %v", faults[path])
	}
}
