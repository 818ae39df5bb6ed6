package shell

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/interlock-pdp/interlock/internal/paths"
)

var here = paths.Place{Cwd: "/p", Project: "/p", Home: "/h"}

func describe(e *Effects) string {
	var parts []string
	for i, list := range [][]string{e.Reads, e.Writes, e.Deletes, e.Lists, e.Executes, e.Hosts, e.Sends, e.Packages, e.Variables, e.Does, e.Unknown} {
		if len(list) > 0 {
			parts = append(parts, strings.Fields("reads writes deletes lists executes hosts sends packages variables does unknown")[i]+" "+strings.Join(list, " "))
		}
	}
	return strings.Join(parts, "; ")
}

func TestWhatALineDoes(t *testing.T) {
	for line, want := range map[string]string{
		`grep -n -A 3 /etc a ../b >out 2>&1`:        "reads /b /p/a; writes /p/out",
		`grep -e x -r`:                              "reads /p",
		`cat ~/a '*' \? *.go`:                       "reads /h/a /p/*.go /p/[*] /p/[?]",
		`cd a && rm b; rm c`:                        "deletes /p/a/b /p/a/c /p/c",
		`cd a || exit; rm b`:                        "deletes /p/a/b",
		`(cd a); rm b`:                              "deletes /p/b",
		`rm -r a/*`:                                 "deletes /p/a /p/a/*",
		`mv a.txt lib`:                              "reads /p/a.txt; writes /p/lib /p/lib/a.txt; deletes /p/a.txt",
		`env -C a timeout 5 nice -n 1 sh -c 'rm b'`: "deletes /p/a/b",
		`find a -name '*.o' | xargs -n1 rm`:         "deletes /p/a/**/*.o; lists /p/a /p/a/**/*.o",
		`find a -name '*.c' -exec cp {} {}.bak \;`:  "reads /p/a/**/*.c; writes /p/a/**/*.c.bak; lists /p/a /p/a/**/*.c",
		"cat <<E\n$(rm a)\nE":                       "deletes /p/a",
		"cat <<'E'\n$(rm a)\nE":                     "",
		"sh <<'E'\nrm a\nE":                         "deletes /p/a",
		`git commit -m /etc/a -F b`:                 "reads /p/b; writes /p",
		`git push -f git@Example.com:a/b`:           "hosts example.com; sends example.com; does history publishes",
		`curl -o a https://u:p@b.example:8/c`:       "writes /p/a; hosts b.example",
		`curl -d @a '[::1]:80'`:                     "reads /p/a; hosts ::1; sends ::1",
		`pip install 'a[b]>=1' -r c.txt`:            "executes /p/c.txt; packages a",
		`npm i @a/b@2 c`:                            "executes /p; packages @a/b c",
		`echo $A "${B:-c}"; C=1; echo $C`:           "variables A B",
		`rm "$A"`:                                   "variables A; unknown a path",
		`ln -s ../a.c b/c.c`:                        "reads /p/a.c; writes /p/a.c /p/b/c.c",
		`ln ../a.c b/c.c`:                           "reads /a.c; writes /a.c /p/b/c.c",
		`rsync --delete a/ b.d`:                     "reads /p/a; writes /p/b.d; deletes /p/b.d",
		`mystery a`:                                 "unknown the program mystery",
		"ls\r\n":                                    "unknown the line holds a NUL or a carriage return",
	} {
		if got := describe(Analyse(line, here, nil)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestProgramsAreNamedThroughWrappersWithTheirSubCommands(t *testing.T) {
	want := []string{"git", "git status", "pip", "pip install", "python", "sudo"}
	if got := Analyse("sudo /usr/bin/python3.12 -m pip install a && git -C b status", here, nil).Programs; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestASubCommandIsNamedAsItIsWrittenThoughItHasNoEntry(t *testing.T) {
	for line, want := range map[string]string{
		"kubectl -n a delete pod b": "kubectl, kubectl delete",
		"yarn publish":              "npm publish, yarn, yarn publish",
		"gh pr merge 1":             "gh, gh pr, gh pr merge",
		"git lg":                    "git, git lg",
	} {
		if got := strings.Join(Analyse(line, here, nil).Programs, ", "); got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
}

func TestEveryBuiltInProgramIsWellDescribed(t *testing.T) {
	for name, e := range entries() {
		p, err := e.parse()
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if parent, _, isSub := strings.Cut(name, " "); isSub && entries()[parent].description == "" || strings.TrimSpace(e.description) == "" {
			t.Errorf("%s has no description, or its parent has none", name)
		}
		// No list of words may make its reading fail.
		words := append(slices.Sorted(maps.Keys(p.options)), "", "a", "-", "--", `""`, "$A", "-$A", "<(a)", "*", "a=b", "a:b", "-x/", "--a=", "+", "file:ȺȺȺȺȺȺ", "$A:a")
		for _, first := range words {
			for _, second := range []string{"", "a", `""`, "$A", "a b c"} {
				Analyse(name+" "+first+" "+second, here, nil)
			}
		}
	}
}

func TestAnAuthorDescribesMorePrograms(t *testing.T) {
	programs, faults := NewPrograms(map[string]string{
		"acme": "-C=folder subcommand", "acme ship": "--dry-run!harmless -m=text !publishes read...", "git sync": "like=git/fetch", "make": "!unknown",
	})
	for line, want := range map[string]string{
		"acme -C a ship -m /b c": "reads /p/a/c; does publishes", "acme ship --dry-run c": "", "acme other": "unknown the program acme other",
		"git sync": "writes /p", "make": "unknown this use of make",
	} {
		if got := describe(Analyse(line, here, programs)); got != want || len(faults) > 0 {
			t.Errorf("%s: got %q, %v", line, got, faults)
		}
	}
	for description, want := range map[string]string{"raed...": `did you mean "read"`, "!publish": "no kind", "-o,out=write": "starts with -", "like=nothing": "built in"} {
		if _, faults := NewPrograms(map[string]string{"a": description}); !strings.Contains(fmt.Sprint(faults["a"]), want) {
			t.Errorf("%s: got %v", description, faults)
		}
	}
}

func TestWorkThatMultipliesEndsAsUnknown(t *testing.T) {
	for _, line := range []string{
		"a=xx;" + strings.Repeat("a=$a$a;", 64) + "cat $a",
		strings.Repeat("for a in 1 2 3 4 5 6 7 8; do ", 40) + "ls" + strings.Repeat("; done", 40),
		"f() { f; f; }; f",
		"echo {1..99}{1..99}{1..99}{1..99} | sh",
		strings.Repeat("env ", 100_000) + "ls",
		strings.Repeat("ls a;", 500_000),
		"cp " + strings.Repeat("-t a ", 50_000) + strings.Repeat("b ", 50_000),
		"find " + strings.Repeat("a", 4000) + " -exec echo " + strings.Repeat("{}", 100_000) + ` \;`,
		strings.Repeat("ls|", 500_000) + "ls",
	} {
		if len(Analyse(line, here, nil).Unknown) == 0 {
			t.Errorf("%.60s is taken as known", line)
		}
	}
}

// The lines stay within two folders below their start, and run in a tree that is made for them.
func TestBashChangesNoFileThatWasNotForetold(t *testing.T) {
	file := rapid.SampledFrom([]string{"x", "d/x", "'y z'", "*.t", "d/*", `"$V"`, "$V", "{x,n}", "./e/../x", "$(echo n)", "~/x", `"$PWD/n"`})
	simple := rapid.Custom(func(t *rapid.T) string {
		form := rapid.SampledFrom([]string{
			"rm -rf @", "touch @", "echo a >> @", "cp @ @", "mv @ @", "sed -i s/a/b/ @", "V=@", "cd d", "cd missing", "true", "false", "set -e", "! cd missing", "return",
			"cd d && cd -", "pushd d", "popd", "mkdir -p m; cd m", "trap 'rm -f x' EXIT", "V=$(cd missing; rm -f x; echo n)", `for V in x; do cd d; break; cd ~; done`,
			"find . -name '*.t' -delete", "find d -type f -exec rm {} +", "echo @ | xargs rm -f", "for V in @ @; do rm -f \"$V\"; done", "sh -c 'rm -f x'", "tee @ </dev/null",
		}).Draw(t, "form")
		return regexp.MustCompile("@").ReplaceAllStringFunc(form, func(string) string { return file.Draw(t, "file") })
	})
	rapid.Check(t, func(draw *rapid.T) {
		line := simple.Draw(draw, "first")
		for range rapid.IntRange(0, 4).Draw(draw, "more") {
			form := rapid.SampledFrom([]string{"%s; %s", "%s && %s", "%s || %s", "(%s); %s", "if %s; then %s; fi", "f() { %s; }; f; %s"}).Draw(draw, "joint")
			line = fmt.Sprintf(form, line, simple.Draw(draw, "next"))
		}
		root := t.TempDir()
		for _, name := range []string{"x", "y z", "a.t", "d/x", "d/b.t", "d/d/x", "e/x", "home/x"} {
			_ = os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700)
			_ = os.WriteFile(filepath.Join(root, name), []byte("a "+name), 0o600)
		}
		e := Analyse(line, paths.Place{Cwd: root, Home: root + "/home"}, nil)
		if len(e.Unknown) > 0 {
			return
		}
		before, cmd := contents(root), exec.Command("bash", "-c", line)
		cmd.Dir, cmd.Env = root, []string{"HOME=" + root + "/home", "PATH=/usr/bin:/bin"}
		_ = cmd.Run()
		after := contents(root)
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)) {
			if before[name] != after[name] && !slices.ContainsFunc(slices.Concat(e.Writes, e.Deletes), func(pattern string) bool { return covers(pattern, name) }) {
				draw.Fatalf("%s\nchanged %s, but %s", line, name, describe(e))
			}
		}
	})
}

func contents(root string) map[string]string {
	all := map[string]string{}
	_ = filepath.WalkDir(root, func(name string, _ fs.DirEntry, _ error) error {
		if text, err := os.ReadFile(name); err == nil {
			all[name] = "=" + string(text)
		}
		return nil
	})
	return all
}

func covers(pattern, name string) bool {
	expression := strings.NewReplacer(`\[\*\]`, `\*`, `/\*\*`, "(/.*)?", `\*`, "[^/]*").Replace(regexp.QuoteMeta(pattern))
	return regexp.MustCompile("^" + expression + "(/|$)").MatchString(name)
}

func BenchmarkAnalyse(b *testing.B) {
	for name, line := range map[string]string{
		"typical":      `cd src && grep -rn "def parse" --include='*.py' . | head -20 && python -m pytest tests/test_a.py -x 2>&1 | tail`,
		"1 MB heredoc": "cat > a.py <<'E'\n" + strings.Repeat("print(f(\"a\"), {1: (2)})\n", 1<<20/24) + "E",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Analyse(line, here, nil)
			}
		})
	}
}
