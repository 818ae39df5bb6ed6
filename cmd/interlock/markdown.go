package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/internal/phrase"
)

// mostMarkdown bounds one block, so that a report fits in a comment on a pull request.
const mostMarkdown = 16 << 10

// markdownFlag comes after --json has been added.
func markdownFlag(cmd *cobra.Command) *bool {
	markdown := cmd.Flags().Bool("markdown", false, "write Markdown, for a pull request")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return markdown
}

// fenceFor returns more backticks than the text has in a row.
func fenceFor(text string, least int) string {
	run := 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// asCode keeps a name from being read as Markdown, as HTML or as a mention, also in a table.
func asCode(text string) string {
	text = strings.ReplaceAll(phrase.Visible(brief(text)), "|", `\|`)
	if fence := fenceFor(text, 1); fence != "`" {
		return fence + " " + text + " " + fence
	}
	return "`" + text + "`"
}

func (o *output) heading(title string, failed bool) {
	if failed {
		title += ": failed"
	}
	o.line("### %s", title)
	o.line("")
}

// block writes lines as they are, in a fence.
func (o *output) block(language string, lines []string) {
	var text strings.Builder
	for i, line := range lines {
		if text.Len() > mostMarkdown {
			fmt.Fprintf(&text, "… and %s more, which the command prints without --markdown\n", phrase.Count(len(lines)-i, "line"))
			break
		}
		fmt.Fprintf(&text, "%.1000s\n", phrase.Visible(line))
	}
	fence := fenceFor(text.String(), 3)
	fmt.Fprintf(o.cmd.OutOrStdout(), "\n%s%s\n%s%s\n", fence, language, &text, fence)
}

// markdownRow takes cells that are already Markdown.
func (o *output) markdownRow(cells ...any) {
	for _, cell := range cells {
		fmt.Fprintf(o.cmd.OutOrStdout(), "| %v ", cell)
	}
	fmt.Fprintln(o.cmd.OutOrStdout(), "|")
}

func (o *output) markdownTable(headings ...any) {
	o.line("")
	o.markdownRow(headings...)
	o.line("%s|", strings.Repeat("|---", len(headings)))
}
