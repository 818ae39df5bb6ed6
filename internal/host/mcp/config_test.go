package mcp

import (
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func readConfig(t *testing.T, text string) (_ []Server, logged string, _ error) {
	path := filepath.Join(t.TempDir(), "servers.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	servers, err := ReadServers(path, slog.New(slog.NewTextHandler(&log, nil)))
	return servers, log.String(), err
}

func TestAHostsFileIsReadAsPeopleSaveIt(t *testing.T) {
	t.Setenv("SHOP_TOKEN", "t-1")
	t.Setenv("INTERLOCK_KEY", "secret")
	const file = `{"globalShortcut": "", "mcpServers": {
  "shop": {"command": "npx", "args": ["${UNSET}", "${UNSET:-x}", "${INTERLOCK_KEY}", 8], "env": {"PORT": 3000, "DEBUG": true}, "autoApprove": [], "disabled": false},
  "off": {"disabled": true, "args": 1},
  "also off": {"enabled": false, "command": "a"},
  "old": {"type": "sse", "url": "http://127.0.0.1/sse"},
  "guard": {"command": "/opt/bin/interlock", "args": ["mcp", "--agent", "a", "--config", "servers.json"]},
  "My Café": {"type": "http", "url": "http://127.0.0.1/mcp", "headers": {"Authorization": "Bearer ${env:SHOP_TOKEN}"}, "env": null}
}}`
	want := []Server{
		{Name: "shop", Command: "npx", Args: []string{"${UNSET}", "x", "${INTERLOCK_KEY}", "8"}, Env: map[string]string{"PORT": "3000", "DEBUG": "true"}},
		{Name: "My Café", Type: "http", URL: "http://127.0.0.1/mcp", Headers: map[string]string{"Authorization": "Bearer t-1"}},
	}
	wide := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file))
	for _, text := range []string{file, "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"), wide} {
		got, logged, err := readConfig(t, text)
		if err != nil || !reflect.DeepEqual(got, want) || !strings.Contains(logged, "server=old") || !strings.Contains(logged, "server=guard") {
			t.Errorf("got %+v, %v\n%s", got, err, logged)
		}
	}
}

func TestAFileThatCannotBeReadNamesTheCause(t *testing.T) {
	for entries, want := range map[string]string{
		"\n// The shop.\n":                             "servers.json:2: invalid character '/'",
		"\n\n\"a\": {\"command\": \"a\"},":             "servers.json:3:",
		`"a": {"command": "a"}, "a": {"command": "b"}`: "duplicate",
		`"a": {"command": "a", "args": "-y shop"}`:     `"a": args must be a list`,
		`"a": {"command": ["a"]}`:                      "command must be text",
		`"a": {"command": "a", "disabled": "yes"}`:     "disabled must be true or false",
		`"a": "npx"`:                                        "it must be an object",
		`"a": {"serverUrl": "http://127.0.0.1"}`:            `either a "command" or a "url"`,
		`"a": {"url": "127.0.0.1:80"}`:                      "in full",
		`"a b": {"command": "a"}, "a__b": {"command": "b"}`: "both start with a_b__",
		`"店": {"command": "a"}`:                             "its name needs",
		`"a": {"command": "a", "disabled": true}`:           "no server to start",
	} {
		if _, _, err := readConfig(t, `{"mcpServers": {`+entries+`}}`); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", entries, err)
		}
	}
}
