package shell

import (
	"strings"

	"github.com/interlock-pdp/interlock/internal/paths"
)

// Patch returns the effects of one in the form of Codex's apply_patch.
func Patch(text string, place paths.Place) *Effects {
	a := newAnalysis(place, nil)
	(&call{analysis: a, state: state{dirs: []string{place.Dir()}}}).patchText(literalWord(text))
	return a.finish(place)
}

func (c *call) patchText(w word) {
	if !w.isKnown || !strings.Contains(w.text, "*** Begin Patch") {
		c.doubt("a patch")
	}
	var updated word
	for line := range strings.Lines(w.text) {
		action, name, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch file := literalWord(strings.TrimSpace(name)); action {
		case "*** Add File":
			c.write(file)
		case "*** Update File":
			c.edit(file)
			updated = file
		case "*** Move to":
			c.delete(updated)
			c.write(file)
		case "*** Delete File":
			c.delete(file)
		}
	}
}
