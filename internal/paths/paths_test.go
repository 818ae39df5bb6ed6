package paths

import (
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAPathHasOneSpelling(t *testing.T) {
	linux, windows := Place{Cwd: "/p/[a]", Home: "/h"}, Place{Cwd: `d:\p`, Home: `C:\Users\me`}
	for _, c := range []struct {
		place      Place
		path, want string
	}{
		{linux, "b/./c//../d", "/p/[[]a]/b/d"}, {linux, "~/../x", "/x"}, {linux, `a\b`, `/p/[[]a]/a\b`}, {linux, `c:\x`, "C:/x"},
		{Place{}, "a/../../b", "../b"}, {Place{Cwd: "/p"}, "~/../p/a", "~/../p/a"},
		{windows, `a\..\..\..\b`, "D:/b"}, {windows, "/c/x", "C:/x"}, {windows, `~\a. `, "C:/Users/me/a"}, {windows, `\\?\C:\a:stream`, "C:/a"}, {windows, "D:a", "D:/p/a"},
	} {
		if got := c.place.Resolve(c.place.Dir(), c.path); got != c.want {
			t.Errorf("%s: got %s, want %s", c.path, got, c.want)
		}
	}
}

func TestInsideHoldsOnlyForAllThatAPatternMayName(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"/p", "/p"}: true, {"/p/**/*.go", "/p"}: true, {"/p/.*", "/p"}: true, {"/a", "/"}: true, {"D:/P/a", "D:/p"}: true,
		{"/pq", "/p"}: false, {"/P/a", "/p"}: false, {"/p*/a", "/p"}: false, {"/p/.*/a", "/p"}: false, {"p/a", "p"}: false, {"/a", ""}: false,
	} {
		if Inside(pair[0], pair[1]) != want {
			t.Errorf("%q: want %t", pair, want)
		}
	}
}

func TestAPatternMayMatchWhatItSinglesOut(t *testing.T) {
	globs := NewGlobs([]string{".env", ".env.*", "!.env.example", "*.pem", "keys.json", ".c", "!.c/free", "/proc/*/environ", "a/**/b"})
	for want, patterns := range map[bool]string{
		true: "/p/.ENV /p/.e* /p/.??? /p/.[a-f]nv /p/.[!x]nv /p/[[:punct:]]env /p/.env.ex* /p/x.p?m /p/**/*.pem /p/k*.json /p/.c/x /p/.c/free/.c /p/.c/f* /proc/1/environ " +
			"/pr*/self/env* /p/a/b /p/a/x/y/b relative",
		false: "/p/* /p/** /p/test_* /p/*.json /p/*.py /p/.env.example /p/.[x-z]nv /p/[*].pe /p/env /p/.c/free/x /p/proc/1/environ /p/b/a",
	} {
		for pattern := range strings.FieldsSeq(patterns) {
			if globs.MayMatch(pattern) != want {
				t.Errorf("%s: want %t", pattern, want)
			}
		}
	}
}

func TestTwoPatternsThatMatchOneNameAreNeverApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[ab.]{1,6}`).Draw(t, "name")
		var patterns [2]string
		for i := range patterns {
			for _, c := range name {
				patterns[i] += rapid.SampledFrom([]string{string(c), string(c), "?", "*", "*" + string(c), "[" + string(c) + "x]"}).Draw(t, "token")
			}
			if matches, _ := path.Match(patterns[i], name); !matches {
				t.Fatalf("%s does not match %s", patterns[i], name)
			}
		}
		if meet(patterns[0], patterns[1]) == apart || meet(name, patterns[1]) != singled {
			t.Fatalf("%q both match %s", patterns, name)
		}
		other := rapid.StringMatching(`[ab.]{1,6}`).Draw(t, "other")
		if matches, _ := path.Match(patterns[1], other); matches != (meet(other, patterns[1]) != apart) {
			t.Fatalf("%s and %s", other, patterns[1])
		}
	})
}
