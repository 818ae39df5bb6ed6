package release

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/e2e/release/internal/program"
)

func TestEveryReleasedCommandAndFlagIsThere(t *testing.T) {
	_, released := release(t)
	if flags := compareCommand(t, released, nil); flags < 100 {
		t.Fatalf("only %d flags were compared, so the release's help was misread", flags)
	}
}

// compareCommand compares a command and those under it, and returns how many flags they had.
func compareCommand(t *testing.T, released program.Program, path []string) (flags int) {
	name := strings.Join(slices.Concat([]string{"interlock"}, path), " ")
	was, is := readHelp(t, released, path), readHelp(t, current, path)
	for long, old := range was.flags {
		kept, found := is.flags[long]
		switch {
		case !found:
			t.Errorf("%s: --%s is gone", name, long)
		case kept.kind != old.kind:
			t.Errorf("%s: --%s was of type %s, and is of type %s", name, long, old.kind, kept.kind)
		case old.shorthand != "" && kept.shorthand != old.shorthand:
			t.Errorf("%s: --%s has lost its shorthand -%s", name, long, old.shorthand)
		}
	}
	flags = len(was.flags)
	for _, command := range was.commands {
		if !slices.Contains(is.commands, command) {
			t.Errorf("%s %s is gone", name, command)
			continue
		}
		flags += compareCommand(t, released, slices.Concat(path, []string{command}))
	}
	return flags
}

// help is what a command's --help lists.
type help struct {
	commands []string
	flags    map[string]flagHelp
}

type flagHelp struct{ shorthand, kind string }

var (
	commandList = regexp.MustCompile(`\nAvailable Commands:\n((?:  .*\n)+)`)
	flagLine    = regexp.MustCompile(`(?m)^  (?:-(\w), |    )--([\w-]+)(?: (\S+))?  `)
)

func readHelp(t *testing.T, p program.Program, path []string) help {
	text := p.Run(t, slices.Concat(path, []string{"--help"})...)
	h := help{flags: map[string]flagHelp{}}
	if list := commandList.FindStringSubmatch(text); list != nil {
		for line := range strings.Lines(list[1]) {
			h.commands = append(h.commands, strings.Fields(line)[0])
		}
	}
	_, flags, _ := strings.Cut(text, "\nFlags:\n")
	for _, line := range flagLine.FindAllStringSubmatch(flags, -1) {
		h.flags[line[2]] = flagHelp{shorthand: line[1], kind: cmp.Or(line[3], "bool")}
	}
	return h
}
