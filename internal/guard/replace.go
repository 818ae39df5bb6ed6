package guard

import (
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A Replacer changes texts in place, for [Replace].
type Replacer struct {
	find Finder
	// dry means that it only looks.
	dry bool
}

// Text takes the name of the field that holds the text, if one does.
func (r Replacer) Text(text *string, label string) {
	if hits := r.find.In(*text, label); !r.dry {
		*text = Remove(*text, hits)
	}
}

// Message changes every text in m, which may be a nil pointer. It does not go into maps, apart from attributes.
func (r Replacer) Message(m proto.Message) {
	if r.dry {
		m = proto.Clone(m)
	}
	if m.ProtoReflect().IsValid() {
		redactMessage(r.find, m.ProtoReflect())
	}
}

// Replace gives each value that find finds a stand-in of its own, the same wherever it stands. find
// is for kinds of personal data. visit is called twice, and must hand the same texts to its Replacer.
// standIn gets a value without its spacing, and its number among those of its kind, from 1.
func Replace(find Finder, standIn func(kind v1.DataKind, value string, number int) string, visit func(Replacer)) {
	var secrets Secrets
	visit(Replacer{find: secrets.Noting(find), dry: true})
	if repeats := secrets.Repeats(); repeats != nil {
		find = Any(find, repeats)
	}

	standIns := map[v1.DataKind]map[string]string{}
	visit(Replacer{find: func(text, label string) []Hit {
		hits := withoutOverlaps(find(text, label))
		for i, h := range hits {
			kind := kindOf(h)
			value := plainValue(kind, text[h.Start:h.End])
			if standIns[kind] == nil {
				standIns[kind] = map[string]string{}
			}
			if standIns[kind][value] == "" {
				standIns[kind][value] = standIn(kind, value, len(standIns[kind])+1)
			}
			hits[i].With = standIns[kind][value]
		}
		return hits
	}})
}

// withoutOverlaps joins hits that overlap into the first of them.
func withoutOverlaps(hits []Hit) (joined []Hit) {
	Sort(hits)
	for _, h := range hits {
		if last := len(joined) - 1; last >= 0 && h.Start < joined[last].End {
			joined[last].End = max(joined[last].End, h.End)
		} else {
			joined = append(joined, h)
		}
	}
	return joined
}

// kindOf takes what a policy's own pattern finds for a secret.
func kindOf(h Hit) v1.DataKind {
	for kind, known := range kindHits {
		if known.What == h.What {
			return kind
		}
	}
	return v1.DataKind_DATA_KIND_SECRET
}

// plainValue is the same for the ways of writing one value.
func plainValue(kind v1.DataKind, value string) string {
	switch kind {
	case v1.DataKind_DATA_KIND_SECRET:
		return value
	case v1.DataKind_DATA_KIND_EMAIL, v1.DataKind_DATA_KIND_IP:
		return strings.ToLower(value)
	default:
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToUpper(r)
			}
			return -1
		}, value)
	}
}
