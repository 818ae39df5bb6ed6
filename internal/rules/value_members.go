package rules

import (
	"hash/maphash"
	"strings"
	"unicode"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"golang.org/x/text/unicode/norm"

	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/textform"
)

// Loading cannot check data as it checks a rule's literals, and a deny-list that matches nothing lets
// every call through. So a search that was probably meant to succeed is an error, and not false.

// members are the items of a list or the keys of an object.
type members struct {
	items []ref.Val
	// index is nil for a few.
	index *memberIndex
	// firstNull counts from 1, and is 0 if there is none.
	firstNull int
	kinds     schema.Kind
	// isOfNames means that a mail address or a host is sought, whose other spellings are the same.
	isOfNames bool
}

// A memberIndex has the places of texts and numbers. It holds no pointer for the collector to follow, and no copy of a text.
type memberIndex struct {
	// byLook has the first of those that look alike, by the hash of that look, and others the rest.
	byLook map[uint64]int32
	others map[exactMember]int32
}

type exactMember struct {
	text     string
	isNumber bool
}

const fewMembers = 8

var lookSeed = maphash.MakeSeed()

func unindexed(items []ref.Val) members {
	m := members{items: items}
	for i, item := range items {
		m.kinds |= kindOfValue(item)
		if item == types.NullValue && m.firstNull == 0 {
			m.firstNull = i + 1
		}
	}
	return m
}

func newMembers(items []ref.Val) members {
	m := unindexed(items)
	if len(items) <= fewMembers || m.kinds&(schema.String|schema.Number) == 0 {
		return m
	}
	m.index = &memberIndex{byLook: make(map[uint64]int32, len(items)), others: map[exactMember]int32{}}
	var place int32
	for _, item := range items {
		if text, isScalar := scalarText(item); isScalar {
			look := maphash.String(lookSeed, lookOf(text))
			if _, isTaken := m.index.byLook[look]; isTaken {
				m.index.others[exactMember{text, isNumber(item)}] = place
			} else {
				m.index.byLook[look] = place
			}
		}
		place++
	}
	return m
}

// kindOfValue gives none for null.
func kindOfValue(v ref.Val) schema.Kind {
	if isNumber(v) {
		return schema.Number
	}
	t, isPlain := v.Type().(*types.Type)
	if !isPlain {
		return 0
	}
	return kindOf(t)
}

// find returns the place of a value, or -1.
func (m *members) find(sought ref.Val) (place int, fault ref.Val) {
	if kind := kindOfValue(sought); kind != 0 && m.kinds != 0 && m.kinds&kind == 0 {
		return -1, types.NewErr("it looks for %s among other kinds of value", kindNames[kind])
	}
	if text, isScalar := scalarText(sought); isScalar && m.index != nil {
		return m.findByIndex(sought, text)
	}
	if sought == types.NullValue {
		return m.firstNull - 1, nil
	}
	for place, item := range m.items {
		switch isSame := compareWithData(item, sought, m.isOfNames); {
		case isSame == types.True:
			return place, nil
		case isSame != types.False:
			fault = isSame
		}
	}
	return -1, fault
}

func (m *members) findByIndex(sought ref.Val, text string) (place int, fault ref.Val) {
	first, isLike := m.index.byLook[maphash.String(lookSeed, lookOf(text))]
	if !isLike {
		return -1, nil
	}
	if other, has := m.index.others[exactMember{text, isNumber(sought)}]; has {
		return int(other), nil
	}
	switch isSame := compareWithData(m.items[first], sought, m.isOfNames); isSame {
	case types.True:
		return int(first), nil
	case types.False:
		return -1, nil
	default:
		return -1, isSame
	}
}

// compareWithData is ==, but an error for values that differ and look alike.
func compareWithData(a, b ref.Val, areNames bool) ref.Val {
	if isEqual := types.Equal(a, b); isEqual != types.False {
		return isEqual
	}
	textA, isScalarA := scalarText(a)
	textB, isScalarB := scalarText(b)
	switch {
	case !isScalarA || !isScalarB || lookOf(textA) != lookOf(textB):
		return types.False
	case isNumber(a) != isNumber(b):
		return types.NewErr("a value is a number on one side and a text on the other")
	case areNames && nameOf(textA) == nameOf(textB):
		return types.True
	}
	return types.NewErr("a text is there in another spelling, such as with other spaces or letter case")
}

// lookOf is the same for texts that a person or a lenient tool would take for the same.
func lookOf(text string) string {
	text = strings.Map(dropUnseen, text)
	if !textform.IsASCII(text) {
		text = norm.NFKC.String(text)
	}
	return nameOf(text)
}

func dropUnseen(r rune) rune {
	switch {
	case r > ' ' && r < unicode.MaxASCII:
		return r
	case unicode.In(r, unicode.C, unicode.Z, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return -1
	}
	return r
}

// nameOf is the same for the spellings of one mail address or host.
func nameOf(text string) string {
	at := strings.LastIndexByte(text, '@') + 1
	local, host := text[:at], text[at:]
	if mayRespell := strings.Contains(host, "--") || strings.Contains(host, ":") || strings.HasSuffix(host, ".") || !textform.IsASCII(host); mayRespell {
		if canonical, isHost := canonicalHost(host); isHost {
			return textform.Fold(local) + canonical
		}
	}
	return textform.Fold(text)
}
