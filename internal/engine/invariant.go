package engine

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

var oneLabel = regexp.MustCompile(`["'][^"']*["']\s+in\s+session\.labels\b`)

// invariantNeeds reports whether an invariant may depend on a label, by itself or through a let or another label.
func (a Agent) invariantNeeds(l label) bool {
	var texts []string
	for _, p := range a.policies() {
		for _, k := range p.constraints {
			if k.Invariant {
				texts = append(texts, k.When, k.Require, k.Limit.GetSum(), k.Limit.GetPer())
			}
		}
	}
	if texts == nil {
		return false
	}
	for _, p := range a.policies() {
		texts = slices.AppendSeq(texts, maps.Values(p.Source.Let))
		texts = slices.AppendSeq(texts, maps.Values(p.Source.Labels))
	}
	return slices.ContainsFunc(texts, func(rule string) bool {
		readsAllLabels := strings.Contains(oneLabel.ReplaceAllString(rule, ""), "labels")
		namesIt := strings.Contains(rule, "labels") && strings.Contains(rule, l.name)
		return readsAllLabels || namesIt
	})
}
