package mcp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/rawjson"
	"github.com/interlock-pdp/interlock/internal/text"
)

// A Server is an entry of a host's `mcpServers`. It has a Command or a URL.
type Server struct {
	Name    string            `json:"-"`
	Type    string            `json:"type"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
	Cwd     string            `json:"cwd"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
}

// ReadServers returns those of a file that are to be started, in order.
func ReadServers(path string, log *slog.Logger) (servers []Server, _ error) {
	file, err := text.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(file, new(any)); err != nil {
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			line := 1 + bytes.Count(file[:min(int(syntax.ByteOffset), len(file))], []byte("\n"))
			return nil, fmt.Errorf("%s:%d: %w; the file must be plain JSON, with no comments or trailing commas", path, line, syntax.Err)
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, entry := range rawjson.Parse(file).Child("mcpServers") {
		s, isOn, err := readServer(entry)
		switch same := slices.IndexFunc(servers, func(other Server) bool { return other.prefix() == s.prefix() }); {
		case err != nil:
			return nil, fmt.Errorf("%s: the server %q: %w", path, entry.Name, err)
		case !isOn:
		case s.isGateway():
			log.Warn("an entry is left out, since it is this gateway; a host that reads this file starts the other servers itself, unchecked", "server", s.Name)
		case s.Type == "sse" || s.Type == "ws":
			log.Error("a server is left out, since the gateway speaks only stdio and streamable HTTP", "server", s.Name, "type", s.Type)
		case same >= 0:
			return nil, fmt.Errorf("%s: the tools of %q and of %q would both start with %s; rename one", path, servers[same].Name, s.Name, s.prefix())
		default:
			servers = append(servers, s)
		}
	}
	if servers == nil {
		return nil, fmt.Errorf(`%s: there is no server to start under "mcpServers"`, path)
	}
	return servers, nil
}

func readServer(entry rawjson.Member) (s Server, isOn bool, _ error) {
	var switches struct {
		Disabled bool  `json:"disabled"`
		Enabled  *bool `json:"enabled"`
	}
	if err := decodeEntry(entry.Value, &switches); err != nil || switches.Disabled || switches.Enabled != nil && !*switches.Enabled {
		return s, false, err
	}
	if err := decodeEntry(entry.Value, &s); err != nil {
		return s, false, err
	}
	s.Name = entry.Name
	switch u, err := url.Parse(s.URL); {
	case (s.Command == "") == (s.URL == ""):
		return s, false, errors.New(`it needs either a "command" or a "url"`)
	case s.URL != "" && s.Type != "ws" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https"):
		return s, false, errors.New(`write its "url" in full, such as https://example.com/mcp`)
	case s.prefix() == separator:
		return s, false, errors.New("its name needs a letter from A to Z or a digit, to start the names of its tools")
	}
	return s, true, nil
}

// decodeEntry names a member of the wrong kind, and does not show its value, which may be a secret.
func decodeEntry(entry value, into any) error {
	err := json.Unmarshal(entry, into, json.WithUnmarshalers(json.UnmarshalFromFunc(readSetting)))
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		kinds := map[string]string{"": "an object", "/args": "a list", "/env": "an object", "/headers": "an object", "/disabled": "true or false", "/enabled": "true or false"}
		at := string(wrong.JSONPointer)
		return fmt.Errorf("%s must be %s", cmp.Or(strings.TrimPrefix(at, "/"), "it"), cmp.Or(kinds[at], "text"))
	}
	return err
}

// readSetting takes a number or a flag for its text, as hosts do, and fills in variables.
func readSetting(in *jsontext.Decoder, into *string) error {
	if kind := in.PeekKind(); kind == '{' || kind == '[' || kind == 'n' {
		return errors.ErrUnsupported
	}
	token, err := in.ReadToken()
	if err == nil {
		*into = variable.ReplaceAllStringFunc(token.String(), expand)
	}
	return err
}

// variable matches ${NAME}, ${env:NAME} and ${NAME:-default}.
var variable = regexp.MustCompile(`\$\{(?:env:)?(\w+)(:-[^}]*)?\}`)

// expand leaves one that is not set as it is, since some servers fill in their own.
func expand(reference string) string {
	parts := variable.FindStringSubmatch(reference)
	if set := os.Getenv(parts[1]); set != "" && !strings.HasPrefix(parts[1], ownVariables) {
		return set
	}
	if fallback, has := strings.CutPrefix(parts[2], ":-"); has {
		return fallback
	}
	return reference
}

// separator ends a prefix, which holds no other.
const separator = "__"

var notInPrefix = regexp.MustCompile(`[^A-Za-z0-9-]+`)

// prefix starts the names of the server's tools and prompts, in the letters that every vendor takes.
func (s Server) prefix() string {
	return strings.Trim(notInPrefix.ReplaceAllString(s.Name, "_"), "_") + separator
}

// InsideVariable is set for the servers of a file. It shows a gateway that an entry has started it, by whatever wrapper.
const InsideVariable = "INSIDE_INTERLOCK_MCP"

func (s Server) isGateway() bool {
	isConfig := func(arg string) bool { return arg == "--config" || strings.HasPrefix(arg, "--config=") }
	return strings.TrimSuffix(filepath.Base(s.Command), ".exe") == "interlock" && slices.Contains(s.Args, "mcp") && slices.ContainsFunc(s.Args, isConfig)
}

func (s Server) start(ctx context.Context, stderr io.Writer) (upstream, error) {
	if s.URL != "" {
		return newRemote(ctx, s.URL, s.Headers), nil
	}
	cmd := Command(ctx, append([]string{s.program()}, s.Args...), stderr)
	for name, setting := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+setting)
	}
	cmd.Env, cmd.Dir = append(cmd.Env, InsideVariable+"=1"), s.Cwd
	return startProcess(cmd)
}

// program looks in the entry's own PATH first, as hosts do.
func (s Server) program() string {
	for _, folder := range filepath.SplitList(s.Env["PATH"]) {
		if path, err := exec.LookPath(filepath.Join(folder, s.Command)); err == nil && filepath.Base(s.Command) == s.Command {
			return path
		}
	}
	return s.Command
}
