// Package policy reads and writes policy documents: YAML 1.2 or JSON text on one side, a
// [v1.Policy] and the position of each of its fields on the other.
//
// It checks a document's shape only. Whether the policy makes sense is for the engine to say,
// and [Document.Locate] then turns the engine's field paths into lines and columns.
package policy

import (
	"fmt"
	"maps"
	"os"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Document is one policy as it was written.
type Document struct {
	// Policy is in canonical form. It is nil if the text could not be read as a mapping or
	// an import failed, and holds only what could be read if Problems has any other error.
	Policy *v1.Policy
	// Problems are the errors and warnings about the document's shape, in the order of the text.
	Problems []*v1.Problem
	// Source is the text, comments included, if it alone gives Policy: the file is UTF-8, holds
	// no other document and names no other file. Otherwise it is empty.
	Source string

	file     string
	root     *node // with other files inlined, so that it has the shape of Policy
	included []string
}

// File returns the name that it was read under.
func (d *Document) File() string { return d.file }

// Includes reports whether the file of a problem is one that the document includes.
func (d *Document) Includes(file string) bool { return slices.Contains(d.included, file) }

// Parse reads every document in data, and touches no file. The result is never empty. file only
// labels positions, and may be "".
func Parse(file string, data []byte) []*Document {
	return parse(file, data, nil)
}

// ReadFile is like [Parse], and also inlines the files that include and tools_from name,
// each relative to the file that names it. The error is only for a policy file that cannot be read.
func ReadFile(path string) ([]*Document, error) {
	data, err := os.ReadFile(path) //nolint:gosec // The caller chooses which policy to read.
	if err != nil {
		return nil, fmt.Errorf("read policy: %w", err)
	}
	return parse(path, data, os.ReadFile), nil
}

func parse(file string, data []byte, open func(string) ([]byte, error)) []*Document {
	growth := allowance(maxGrowth)
	src := load(file, data, &growth)
	var docs []*Document
	for _, root := range src.roots {
		r := &reader{file: file, open: open, growth: &growth, included: map[string]string{}, toolFiles: map[string]bool{}}
		doc := r.document(root)
		if len(src.roots) == 1 && src.fault == nil && src.utf8 && !r.imports {
			doc.Source = src.text
		}
		docs = append(docs, doc)
	}
	if src.fault == nil && len(docs) == 0 {
		src.fault = start(file, "").problem("there is no policy here; a policy starts with a line such as `agent: support`")
	}
	if src.fault != nil {
		docs = append(docs, &Document{file: file, Problems: []*v1.Problem{src.fault}})
	}
	return docs
}

func (r *reader) document(root *node) *Document {
	doc := &Document{file: r.file, root: root}
	if r.expect(root, kindMapping) {
		doc.root = r.inlineTools(r.inlineIncludes(root))
		doc.included = slices.Collect(maps.Values(r.included))
		doc.Policy = &v1.Policy{}
		r.message(doc.root, doc.Policy.ProtoReflect())
		Normalize(doc.Policy)
	}
	if r.importFailed {
		doc.Policy = nil // Every mention of a missing tool would be one more error.
	}
	SortProblems(r.problems)
	doc.Problems = r.problems
	if r.overflow != nil {
		doc.Problems = append(doc.Problems, r.overflow)
	}
	return doc
}

// Describe formats a problem as compilers do: "file:line:column: message". A problem with no
// position is introduced by its path.
func Describe(p *v1.Problem) string {
	text := p.GetMessage()
	if p.GetFix() != "" {
		text += "; " + p.GetFix()
	}
	if p.GetCheck() != "" {
		text += " [" + p.GetCheck() + "]"
	}
	if p.GetWarning() {
		text = "warning: " + text
	}
	switch {
	case p.GetLine() > 0 && p.GetFile() != "":
		return fmt.Sprintf("%s:%d:%d: %s", p.GetFile(), p.GetLine(), p.GetColumn(), text)
	case p.GetLine() > 0:
		return fmt.Sprintf("%d:%d: %s", p.GetLine(), p.GetColumn(), text)
	}
	for _, prefix := range []string{p.GetPath(), p.GetFile()} {
		if prefix != "" {
			text = prefix + ": " + text
		}
	}
	return text
}
