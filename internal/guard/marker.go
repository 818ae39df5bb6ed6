package guard

import (
	"strings"

	"github.com/interlock-pdp/interlock/internal/script"
)

const (
	longestMarker    = 200
	longestQuotation = 1000
)

var markerPrefixes = []string{"source:", "sources:", "source ", "cite:", "citation:", "ref:", "^"}

// eachMarker visits each name of each citation in brackets: [1], [^2], [1, 3], [doc-7], [report.pdf],
// [source: Annual report] or 【4†source】. Plain words in brackets, and links, are not citations.
func eachMarker(text string, visit func(at span, name string)) {
	for _, brackets := range [][2]string{{"[", "]"}, {"【", "】"}} {
		for from := 0; ; {
			i := strings.Index(text[from:], brackets[0])
			if i < 0 {
				break
			}
			start := from + i
			from = start + len(brackets[0])
			inside, _, closed := strings.Cut(text[from:min(len(text), from+longestMarker)], brackets[1])
			end := from + len(inside) + len(brackets[1])
			if closed && !strings.ContainsAny(inside, "[\n\"") && !strings.HasPrefix(text[end:], "(") && strings.Count(text[max(0, start-40):start], "`")%2 == 0 {
				eachName(inside, func(name string) { visit(span{start, end}, name) })
			}
		}
	}
}

func eachName(inside string, visit func(string)) {
	inside, _, plain := strings.Cut(inside, "†")
	for _, prefix := range markerPrefixes {
		if len(inside) > len(prefix) && strings.EqualFold(inside[:len(prefix)], prefix) {
			inside = inside[len(prefix):]
			plain = true
			break
		}
	}
	names := strings.FieldsFunc(inside, func(r rune) bool { return r == ',' || r == ';' })
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
		if !plain && !looksLikeName(names[i]) {
			return
		}
	}
	for _, name := range names {
		visit(name)
	}
}

// looksLikeName is true of "3", "doc 3", "get_order" and "report.pdf", and false of "optional" and "ORDER_ID".
func looksLikeName(name string) bool {
	first, _ := script.At(name, 0)
	if !script.IsWord(first) || strings.Count(name, " ") > 1 {
		return false
	}
	return strings.ContainsAny(name, "0123456789") || name != strings.ToUpper(name) && !strings.Contains(name, " ") && strings.ContainsAny(strings.TrimRight(name, "."), "_.")
}

// eachLink visits each http or https link, less trailing punctuation. Its name has no scheme, www or fragment.
func eachLink(text string, visit func(at span, name string)) {
	for from := 0; ; {
		i := strings.Index(text[from:], "://")
		if i < 0 {
			return
		}
		rest := text[from+i+3:]
		if end := strings.IndexFunc(rest, func(r rune) bool { return r <= ' ' || r > '~' && !script.Joins(r) || strings.ContainsRune(`<>"')]`, r) }); end >= 0 {
			rest = rest[:end]
		}
		link := strings.TrimRight(rest, ".,;:!?*")
		if scheme := strings.TrimSuffix(text[:from+i], "s"); strings.HasSuffix(scheme, "http") && link != "" {
			name, _, _ := strings.Cut(strings.TrimPrefix(link, "www."), "#")
			visit(span{len(scheme) - len("http"), from + i + 3 + len(link)}, name)
		}
		from += i + 3 + len(rest)
	}
}

var closingQuotes = map[rune]string{'"': `"`, '“': "”", '„': "“", '«': "»", '「': "」"}

// eachQuotation visits each part of each quotation of several words. An ellipsis parts it.
func eachQuotation(text string, visit func(at span, words string)) {
	const fewestWords = 4
	for from := 0; ; {
		i := strings.IndexAny(text[from:], `"“„«「`)
		if i < 0 {
			return
		}
		start := from + i
		opening, size := script.At(text, start)
		from = start + size
		inside, _, closed := strings.Cut(text[from:min(len(text), from+longestQuotation)], closingQuotes[opening])
		if before, _ := script.Before(text, start); !closed || script.Joins(before) {
			continue
		}
		from += len(inside) + len(closingQuotes[opening])
		for part := range strings.SplitSeq(strings.ReplaceAll(inside, "...", "…"), "…") {
			words := 0
			eachWord(part, func([]byte, int, int) { words++ })
			if words >= fewestWords {
				visit(span{start, from}, part)
			}
		}
	}
}
