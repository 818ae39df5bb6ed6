package policy

import "os"

// namedFiles are those that some policies name, directly or through files that they include, by their real paths.
type namedFiles struct {
	imported map[string]bool
	// included is false for one that has an agent, and so is a policy of its own.
	included map[string]bool
}

func namedBy(files []string) namedFiles {
	n := namedFiles{imported: map[string]bool{}, included: map[string]bool{}}
	for _, file := range files {
		for _, root := range rootsOf(file) {
			n.addImports(root)
			if root.get("agent") != nil { // Files that only include each other must not pass for used.
				n.addIncludes(root)
			}
		}
	}
	return n
}

// rootsOf leaves any fault for loading to report.
func rootsOf(path string) []*node {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // A pipe can be read only once.
		return nil
	}
	data, _ := os.ReadFile(path) //nolint:gosec // The caller chooses which folder to read.
	growth := allowance(maxGrowth)
	return load(path, data, &growth).roots
}

func (n namedFiles) addImports(root *node) {
	if list := root.get(toolsFromKey); list != nil {
		for _, name := range list.items {
			n.imported[realPath(importPath(name))] = true
		}
	}
}

func (n namedFiles) addIncludes(root *node) {
	list := root.get(includeKey)
	if list == nil {
		return
	}
	for _, name := range list.items {
		path := importPath(name)
		resolved := realPath(path)
		if _, isKnown := n.included[resolved]; isKnown {
			continue
		}
		n.included[resolved] = true
		for _, root := range rootsOf(path) {
			n.included[resolved] = root.get("agent") == nil
			n.addImports(root)
			n.addIncludes(root)
		}
	}
}

func (n namedFiles) isIncluded(file string) bool { return n.included[realPath(file)] }

// isImported is false for a file that is a policy too.
func (n namedFiles) isImported(file string) bool {
	if !n.imported[realPath(file)] {
		return false
	}
	data, err := sample(file)
	return err == nil && !looksLikePolicy(file, data)
}
