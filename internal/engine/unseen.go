package engine

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/unseen"
)

// checkUnseen refuses a name or a pattern that differs from how it looks, and so would match nothing.
func (c *compiler) checkUnseen() {
	s := c.Source
	for i, t := range s.Tools {
		path := fmt.Sprintf("tools[%d]", i)
		c.checkLooks(path+".name", t.Name)
		c.checkEachLooks(path+".aliases", t.Aliases)
		c.checkSchemaLooks(path+".parameters", t.Parameters)
	}
	for i, b := range s.Budgets {
		c.checkLooks(fmt.Sprintf("budgets[%d].route", i), b.Route)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Labels)) {
		c.checkLooks("labels."+name, name)
	}
	for i, k := range s.Constraints {
		c.checkEachLooks(fmt.Sprintf("constraints[%d].tools", i), k.Tools)
	}
	c.checkEachLooks("output.results", s.Output.GetResults())
	c.checkLooks("output.citations.pattern", s.Output.GetCitations().GetPattern())
	for i, g := range s.Output.GetDetect() {
		c.checkLooks(fmt.Sprintf("output.detect[%d].pattern", i), g.Pattern)
	}
	for i, g := range s.Output.GetSensitive() {
		c.checkEachLooks(fmt.Sprintf("output.sensitive[%d].tools", i), g.Tools)
		c.checkEachLooks(fmt.Sprintf("output.sensitive[%d].fields", i), g.Fields)
	}
}

// checkSchemaLooks only warns of a text that can only permit: no call gets past it, and it may be the tool's own spelling.
func (c *compiler) checkSchemaLooks(path, parameters string) {
	for _, literal := range schema.Literals(parameters) {
		fault := unseen.InName(literal.Text)
		if fault == "" {
			continue
		}
		at := path
		for step := range jsontext.Pointer(literal.Path).Tokens() {
			at += "." + step
		}
		c.report(at, 0, !literal.MayForbid || c.wasAccepted(path),
			fmt.Sprintf(`%+.128q %s, or if it is meant, write its \u escape in a pattern`, literal.Text, fault))
	}
}

func (c *compiler) checkEachLooks(path string, texts []string) {
	for i, text := range texts {
		c.checkLooks(fmt.Sprintf("%s[%d]", path, i), text)
	}
}

func (c *compiler) checkLooks(path, text string) {
	if fault := unseen.InName(text); fault != "" {
		c.report(path, 0, c.wasAccepted(path), fmt.Sprintf("%+.128q %s", text, fault))
	}
}
