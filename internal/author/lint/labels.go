package lint

import (
	"fmt"
	"maps"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// labelsOf returns the labels that some policies set, in order.
func labelsOf(policies ...*v1.Policy) (labels []string) {
	for _, p := range policies {
		labels = slices.AppendSeq(labels, maps.Keys(p.Labels))
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// checkLabels names each label that the draft, which is the "*" policy, looks for and no policy sets.
func (l *linter) checkLabels(known []string) {
	for _, m := range l.unknownLabels(l.Source, known) {
		fix := "correct it, or silence this if the label is yet to come"
		if meant := spelling.Nearest(m.pattern, known); meant != "" {
			fix = fmt.Sprintf("write %q if that is meant", meant)
		}
		l.remark(CheckUnknownLabel, m.at, fmt.Sprintf("%q matches no label of any policy", m.pattern), fix)
	}
}

// checkSharedLabels names those that were probably meant for one of the draft's own.
func (l *linter) checkSharedLabels(known []string) {
	own := labelsOf(l.Source)
	for _, m := range l.unknownLabels(l.Shared.Source, known) {
		if meant := spelling.Nearest(m.pattern, own); meant != "" {
			l.remark(CheckUnknownLabel, at{path: "labels." + meant},
				fmt.Sprintf(`in the "*" policy, %q at %s matches no label of any policy`, m.pattern, m.path), fmt.Sprintf("write %q there if that is meant", meant))
		}
	}
}

func (l *linter) unknownLabels(shared *v1.Policy, known []string) (unknown []mention) {
	for _, m := range mentionsIn(shared).labels {
		isSet := slices.ContainsFunc(known, func(label string) bool { return policy.MatchGlob(m.pattern, label) })
		if !l.afford(len(known)) || !isSet && !l.afford(50*len(known)) {
			break
		}
		if !isSet {
			unknown = append(unknown, m)
		}
	}
	return unknown
}
