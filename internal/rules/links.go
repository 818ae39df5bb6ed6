package rules

import (
	"errors"
	"strings"

	"mvdan.cc/xurls/v2"
)

// maxLinkText bounds the words that may be links, since the pattern for them is slow.
const maxLinkText = 256 << 10

// findLinks is urls.
func findLinks(text string) ([]string, error) {
	links, _, err := scanLinks(text)
	return links, err
}

// findAddresses is emails.
func findAddresses(text string) ([]string, error) {
	_, addresses, err := scanLinks(text)
	return addresses, err
}

func scanLinks(text string) (links, addresses []string, err error) {
	const mailto = "mailto:"
	pattern, searched := xurls.Relaxed(), 0
	address := 2 * pattern.SubexpIndex("relaxedEmail")
	for word := range strings.FieldsSeq(text) {
		if !strings.ContainsAny(strings.TrimRight(word, ".:"), ".:") {
			continue
		}
		if searched += len(word); searched > maxLinkText {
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
