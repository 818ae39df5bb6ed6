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

// diff is for the folder to which a program applies a unified diff. That may change any file, and those that the line shows are named too.
func (c *call) diff(dir word) {
	c.unpack(dir)
	if c.input == nil {
		return
	}
	for line := range strings.Lines(c.input.text) {
		if header, isHeader := cutAnyPrefix(line, "--- ", "+++ ", "rename to "); isHeader {
			name, _, _ := strings.Cut(strings.TrimSpace(header), "\t")
			name, _ = cutAnyPrefix(name, "a/", "b/")
			c.write(literalWord(name))
		}
	}
}
