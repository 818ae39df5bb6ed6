package install

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	text, err := os.ReadFile("../../" + path)
	check(t, err)
	return string(text)
}

func codeBlocks(page, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// A step is a command, with what the page shows it to print. In that, … stands for any part of a line.
type step struct{ command, prints string }

func TestTheTutorial(t *testing.T) {
	var steps []step
	for line := range strings.Lines(strings.Join(codeBlocks(read(t, "docs/tutorial.md"), "console"), "")) {
		if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
			steps = append(steps, step{command: command})
		} else {
			steps[len(steps)-1].prints += line
		}
	}
	if len(steps) == 0 {
		t.Fatal("the tutorial has no commands")
	}

	const divider = "--- end of step ---\n"
	script := `cd "$CLONE"` + "\n"
	for _, s := range steps {
		if strings.Contains(s.command, "interlock serve") {
			script += "serve "
		}
		script += s.command + "echo " + divider
	}
	printed := strings.Split(newUser(t).run(t, script), divider)

	for i, s := range steps {
		shown := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(s.prints), "…", ".*") + "$")
		if s.prints != "" && !shown.MatchString(printed[i]) {
			t.Errorf("%sprinted:\n%sand the tutorial shows:\n%s", s.command, printed[i], s.prints)
		}
	}
}

func TestTheTutorialQuotesItsAssistant(t *testing.T) {
	quote := codeBlocks(read(t, "docs/tutorial.md"), "python")[0]
	if !strings.Contains(read(t, "clients/python/examples/tutorial.py"), strings.TrimSpace(quote)) {
		t.Errorf("the assistant does not have:\n%s", quote)
	}
}
