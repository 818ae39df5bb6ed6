package author

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
)

// A property is the part of a JSON Schema that tells what a value is for, and how to make one up.
type property struct {
	Type        any                  `json:"type"`
	Description string               `json:"description"`
	Format      string               `json:"format"`
	Enum        []any                `json:"enum"`
	Default     any                  `json:"default"`
	Minimum     json.Number          `json:"minimum"`
	Maximum     json.Number          `json:"maximum"`
	Below       json.Number          `json:"exclusiveMaximum"`
	Properties  map[string]*property `json:"properties"`
	Required    []string             `json:"required"`
	Additional  any                  `json:"additionalProperties"`
	Items       *property            `json:"items"`
	AnyOf       []*property          `json:"anyOf"`
	AllOf       []*property          `json:"allOf"`
	OneOf       []*property          `json:"oneOf"`
	Ref         string               `json:"$ref"`
	Definitions map[string]*property `json:"$defs"`
	// OldDefinitions is draft 7's name for them.
	OldDefinitions map[string]*property `json:"definitions"`

	// isBranch means that resolved chose it among several.
	isBranch bool
}

// readProperty never returns nil.
func readProperty(text string) *property {
	p := &property{}
	_ = json.Unmarshal([]byte(text), p) // A part of another form only gives fewer clues.
	return p
}

func (p *property) isOpen() bool { return p.Additional != nil && p.Additional != false }

// child returns the schema of a field. It never returns nil.
func (p *property) child(name string) *property {
	if child := p.Properties[name]; child != nil {
		return child
	}
	return &property{}
}

// resolved follows a reference into root, and takes the first branch that is not null.
func (p *property) resolved(root *property) *property {
	const mostSteps = 8
	for range mostSteps {
		branches := slices.DeleteFunc(slices.Concat(p.AnyOf, p.OneOf, p.AllOf), func(b *property) bool { return b == nil || b.Type == "null" })
		var next property
		switch target := root.referredBy(p.Ref); {
		case target != nil:
			next = *target
		case len(branches) > 0 && p.Properties == nil:
			next = *branches[0]
		default:
			return p
		}
		if len(branches) > 1 { // Another branch may take any text.
			next.Enum = nil
		}
		next.isBranch = p.isBranch || len(branches) > 1
		next.Description = cmp.Or(p.Description, next.Description)
		p = &next
	}
	return p
}

// referredBy returns the part of a whole schema that a reference names, or nil.
func (p *property) referredBy(ref string) *property {
	switch folder, name := path.Split(ref); folder {
	case "#/properties/":
		return p.Properties[name]
	case "#/definitions/":
		return p.OldDefinitions[name]
	default:
		return p.Definitions[name]
	}
}

func (p *property) is(kind string) bool {
	kinds, _ := p.Type.([]any)
	return p.Type == kind || slices.Contains(kinds, any(kind))
}
