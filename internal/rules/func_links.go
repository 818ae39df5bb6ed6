package rules

import (
	"errors"
	"strings"

	"cel.dev/cel-go/cel"
	"mvdan.cc/xurls/v2"
)

func init() {
	declare(function{
		name: "urls", params: []*cel.Type{text}, result: cel.ListType(text), cost: costOfParsing,
		run: func(in input) (any, error) {
			links, _, err := scanLinks(in.text(0))
			return links, err
		},
		shape: stringsShape,
	})
	declare(function{
		name: "emails", params: []*cel.Type{text}, result: cel.ListType(text), cost: costOfParsing,
		run: func(in input) (any, error) {
			_, addresses, err := scanLinks(in.text(0))
			return addresses, err
		},
		shape: stringsShape,
	})
}

// maxLinkText bounds the words that may be links, since the pattern for them is slow.
const maxLinkText = 256 << 10

func scanLinks(text string) (links, addresses []string, err error) {
	const mailto = "mailto:"
	pattern := xurls.Relaxed()
	address := 2 * pattern.SubexpIndex("relaxedEmail")
	var searched int
	for word := range strings.FieldsSeq(text) {
		if !strings.ContainsAny(strings.TrimRight(word, ".:"), ".:") {
			continue
		}
		searched += len(word)
		if searched > maxLinkText {
			return nil, nil, errors.New("more than 256 KiB of the text may be links")
		}
		for _, match := range pattern.FindAllStringSubmatchIndex(word, -1) {
			switch found := word[match[0]:match[1]]; {
			case match[address] >= 0:
				addresses = append(addresses, found)
			case len(found) >= len(mailto) && strings.EqualFold(found[:len(mailto)], mailto):
				to, _, _ := strings.Cut(found[len(mailto):], "?")
				addresses = append(addresses, to)
			default:
				links = append(links, found)
			}
		}
	}
	return links, addresses, nil
}
