package rules

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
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
	declare(function{
		name: "links", params: []*cel.Type{cel.DynType}, result: cel.ListType(text), cost: costOfGathered,
		run: func(in input) (any, error) {
			g, err := gather(in.args)
			if err != nil {
				return types.WrapErr(err), nil
			}
			links, _, err := scanLinks(strings.Join(g.found, " "))
			return slices.DeleteFunc(links, isFileName), err
		},
		shape:  stringsShape,
		Traits: Traits{GathersTexts: true},
	})
}

func costOfGathered(args []ref.Val, result ref.Val) uint64 {
	g, _ := gather(args) // The call has reported any error.
	return g.steps + costOfParsing([]ref.Val{types.String(strings.Join(g.found, " "))}, result)
}

// fileName matches a link with no scheme and no path that is far more often a file, or a field in code.
var fileName = regexp.MustCompile(`(?i)^[^/:?#]+\.(md|py|sh|rs|pl|pm|ps|so|cc|tf|ml|mk|zip|mov|java|id|name|data|email|map|run|save|new|open|read|select|style|target|total)$`)

func isFileName(link string) bool {
	return fileName.MatchString(link) && !strings.HasPrefix(strings.ToLower(link), "www.")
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
		for _, match := range pattern.FindAllStringSubmatchIndex(withoutUnderscores(word), -1) {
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

var innerUnderscore = regexp.MustCompile(`^[^_]*?[a-zA-Z\d]_[a-zA-Z\d][\w-]*\.`)

// withoutUnderscores puts a hyphen for each in a host's name. Browsers take them there, and the pattern would find only the host's end.
func withoutUnderscores(word string) string {
	host := innerUnderscore.FindString(word)
	if host == "" || strings.Contains(word, "@") {
		return word
	}
	return strings.ReplaceAll(host, "_", "-") + word[len(host):]
}
