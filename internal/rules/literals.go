package rules

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/interlock-pdp/interlock/internal/unseen"
)

// literalOrComment matches CEL's comments, raw strings and other strings.
var literalOrComment = regexp.MustCompile(`//[^\n]*` +
	`|[rR](?s:""".*?"""|'''.*?'''|"[^"]*"|'[^']*')` +
	`|(?s:"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*')`)

// checkUnseen reports each literal that is not what it looks like. It reads the source and not
// the values, so that an escape says that a character is meant.
func checkUnseen(source string) (issues []Issue) {
	counted := 0
	offset := 0
	for _, span := range literalOrComment.FindAllStringIndex(source, -1) {
		offset += utf8.RuneCountInString(source[counted:span[0]])
		counted = span[0]
		literal := source[span[0]:span[1]]
		fault, found := unseen.Find(literal)
		if !found || strings.HasPrefix(literal, "//") {
			continue
		}
		escape := fmt.Sprintf(`\u%04X`, fault.Char)
		if fault.Char > 0xFFFF {
			escape = fmt.Sprintf(`\U%08X`, fault.Char)
		}
		if isRaw := literal[0] == 'r' || literal[0] == 'R'; isRaw {
			escape = fmt.Sprintf(`\x{%X} in a pattern, or %s in a text with no r before it`, fault.Char, escape)
		}
		issues = append(issues, Issue{Offset: offset + fault.Offset, Dead: true, Message: fmt.Sprintf(
			"this text holds %s at character %d of the rule, so it does not match what it looks like: %s, or if it is meant, write %s",
			fault.Name(), offset+fault.Offset+1, fault.Remedy, escape)})
	}
	return issues
}

// explainSyntax names the character at a syntax error, if the rule's author cannot see it.
func explainSyntax(source string, issue Issue) Issue {
	chars := []rune(source)
	if issue.Offset >= len(chars) {
		return issue
	}
	if fault, found := unseen.Find(string(chars[issue.Offset])); found {
		issue.Message = fmt.Sprintf("the rule holds %s at character %d: %s", fault.Name(), issue.Offset+1, fault.Remedy)
	}
	return issue
}
