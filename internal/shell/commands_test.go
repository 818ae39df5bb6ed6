package shell_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/internal/shell"
)

func TestCommands(t *testing.T) {
	for line, want := range map[string][][]string{
		``:                                  {},
		`cd app && git status | less`:       {{"cd", "app"}, {"git", "status"}, {"less"}},
		`git commit -m 'a $(b)' "c\"d" \e`:  {{"git", "commit", "-m", "a $(b)", `c"d`, "e"}},
		"git log `rm a` <(rm b)":            {{"git", "log", "?", "?"}, {"rm", "a"}, {"rm", "b"}},
		`"r"\m -rf * ~`:                     {{"rm", "-rf", "*", "~"}},
		`$X a; /bin/r? b; {rm,c}; $'\x72m'`: {{"?", "a"}, {"?", "b"}, {"?"}, {"?"}},
		`PAGER=x git log >out 2>&1 <in`:     {{"git", "log"}, {"=", "PAGER", "x"}, {">", "out"}, {">", "&1"}, {"<", "in"}},
		`git >&file`:                        {{"git"}, {">", "file"}},
		`export A=1; git() { rm x; }`:       {{"export", "A"}, {"=", "A", "1"}, {"=", "git", "?"}, {"rm", "x"}},
		`for PATH in /tmp; do git; done`:    {{"=", "PATH", "?"}, {"git"}},
		`git ${A:=b} $((PATH=1)) ${C@P}`:    {{"git", "?", "?", "?"}, {"=", "A", "?"}, {"(("}, {"?"}},
		"cat <<E\n$(rm x)\nE":               {{"cat"}, {"<", "<<"}, {"rm", "x"}},
		`git show HEAD@{1} # && rm`:         {{"git", "show", "HEAD@{1}"}},
	} {
		if got, err := shell.Commands(line); !reflect.DeepEqual(got, want) || err != nil {
			t.Errorf("%q: got %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestALineThatCannotBeReadIsAnError(t *testing.T) {
	for line, want := range map[string]string{
		"echo 'open":                           "not a valid shell line at 1:6",
		"ls\rpwd":                              "carriage return",
		"ls\x00":                               "NUL",
		strings.Repeat("$(", 1<<20):            "not a valid shell line",
		strings.Repeat("a", shell.MostBytes+1): "past the limit",
	} {
		if _, err := shell.Commands(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", line, err, want)
		}
	}
}
