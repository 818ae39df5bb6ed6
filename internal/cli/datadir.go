package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// A local server's admin key is in the variable, or else in the file of its data directory.
const (
	AdminKeyVariable = "INTERLOCK_ADMIN_KEY"
	AdminKeyFile     = "admin.key"
)

// DataDir returns the given one or else the current user's, without creating it. Root's is outside its
// home, which the user that Postgres runs as cannot enter.
func DataDir(given string) (string, error) {
	if given != "" {
		return given, nil
	}
	return defaultDir(runtime.GOOS, os.Geteuid())
}

func defaultDir(goos string, uid int) (string, error) {
	if uid == 0 {
		return "/var/lib/interlock", nil
	}
	if base := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "interlock"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no default data directory, so set --data-dir: %w", err)
	}
	switch goos {
	case "darwin":
		return filepath.Join(home, "Library", "Application Support", "interlock"), nil
	case "windows":
		return filepath.Join(home, "AppData", "Local", "interlock"), nil
	default:
		return filepath.Join(home, ".local", "share", "interlock"), nil
	}
}

// ReadSecret returns a file's text without the space around it.
func ReadSecret(path string) (string, error) {
	text, err := ReadText(os.Open(path)) //nolint:gosec // The user names the folder.
	return strings.TrimSpace(text), err
}
