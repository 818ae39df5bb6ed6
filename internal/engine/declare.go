package engine

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
)

var (
	openAIName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	// vendorNames has the names that each vendor takes for a tool. MCP only recommends some.
	vendorNames = map[v1.ToolFormat]*regexp.Regexp{
		v1.ToolFormat_TOOL_FORMAT_OPENAI_CHAT:      openAIName,
		v1.ToolFormat_TOOL_FORMAT_OPENAI_RESPONSES: openAIName,
		v1.ToolFormat_TOOL_FORMAT_ANTHROPIC:        regexp.MustCompile(`^[A-Za-z0-9_-]{1,128}$`),
		v1.ToolFormat_TOOL_FORMAT_GEMINI:           regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_.:-]{0,127}$`),
	}
	// everyVendorTakes matches the names that all of those do.
	everyVendorTakes = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)
	refusedInName    = regexp.MustCompile(`^[^A-Za-z_]|[^A-Za-z0-9_-]+`)
)

// addSafeNames gives a name that every vendor takes to each tool that has none. Calls and histories
// may use it. No name or glob of a policy matches it, so the tool meets the same constraints by either name.
func (c *compiler) addSafeNames() {
	c.bySafeName = map[string]*tool{}
	for _, t := range c.tools {
		if i := slices.IndexFunc(t.names, everyVendorTakes.MatchString); i >= 0 {
			t.safeName = t.names[i]
			continue
		}
		for attempt := 0; t.safeName == "" || c.byName[t.safeName] != nil || c.bySafeName[t.safeName] != nil; attempt++ {
			t.safeName = safeName(t.Name, attempt)
		}
		c.bySafeName[t.safeName] = t
	}
}

// safeName ends in a digest. Without one, an undeclared files_read would pass for the declared
// files.read, and a tool that is added later could take the name over.
func safeName(name string, attempt int) string {
	sum := digest.Of(name, strconv.Itoa(attempt))
	stem := strings.TrimSuffix(refusedInName.ReplaceAllString(name, "_"), "_")
	return fmt.Sprintf("%.55s_%x", stem, sum[:4])
}

// Declare returns the name and the schema by which a vendor's model can be given one of the policy's tools.
func (p *Policy) Declare(name string, format v1.ToolFormat) (declaredAs, parameters string) {
	t := p.tool(name)
	if takes := vendorNames[format]; takes != nil && !takes.MatchString(t.Name) {
		return t.safeName, t.schema.ForVendors()
	}
	return t.Name, t.schema.ForVendors()
}
