package policy

import "strings"

// Replace returns the document's Source with one word in place of the value at path, such as
// "constraints[2].mode". The text is as it was unless that value is written as old.
func (d *Document) Replace(path, old, word string) string {
	n := d.root
	for n != nil && path != "" {
		var next entry
		next, path, _ = descend(n, path)
		n = next.value
	}
	if n == nil || !n.isText() {
		return d.Source
	}
	rest := n.content().rest
	before, found := strings.CutSuffix(d.Source, rest)
	if after, isOld := strings.CutPrefix(rest, old); found && isOld {
		return before + word + after
	}
	return d.Source
}
