//go:build linux || darwin

package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"

	pinned "github.com/fergusstrange/embedded-postgres/v2"
)

// fakeBuild writes programs that only tell their version.
func fakeBuild(t *testing.T, dir string, major int) {
	t.Helper()
	for _, name := range []string{"postgres", "initdb"} {
		writeFile(t, filepath.Join(dir, "bin", name), fmt.Sprintf("#!/bin/sh\necho '%s (PostgreSQL) %d.1'\n", name, major))
	}
}

// fakeBinarySource has these versions installed, an empty cache and no network.
func fakeBinarySource(t *testing.T, majors ...int) binarySource {
	t.Helper()
	var found []binaries
	for _, major := range majors {
		found = append(found, binaries{major: major})
	}
	offline := pinned.ProviderFunc(func(context.Context, pinned.BinaryRequest) (*pinned.Installation, error) {
		return nil, errors.New("offline")
	})
	return binarySource{slices.Values(found), offline, offline, filepath.Join(openTempDir(t), "interlock", "postgres")}
}

var quiet = slog.New(slog.DiscardHandler)

func TestChoiceAmongInstalledVersions(t *testing.T) {
	for _, tc := range []struct {
		installed     []int
		cluster, want int
		refusal       string
	}{
		{installed: []int{13, 16, 17}, want: 16},
		{installed: []int{17, 15}, cluster: 15, want: 15},
		{installed: []int{17, 15, 17}, cluster: 16, refusal: "of Postgres 16, but this system has Postgres 17 and 15:"},
		{cluster: 14, refusal: "of Postgres 14, which is not installed"},
		{cluster: 16, refusal: "install Postgres 16, or use --database-url"},
		{installed: []int{13}, refusal: "install Postgres 14 or later, or use --database-url"},
	} {
		s := fakeBinarySource(t, tc.installed...)
		b, err := s.binariesFor(t.Context(), tc.cluster, account{}, quiet)
		if tc.refusal != "" {
			wantError(t, err, tc.refusal)
		} else if err != nil || b.major != tc.want {
			t.Errorf("%+v: got %d, %v", tc, b.major, err)
		}
		if tc.cluster != 0 && tc.installed != nil && exists(s.cacheDir) {
			t.Errorf("%+v: a cache was made with nothing to download", tc)
		}
	}
}

func TestMissingPostgresIsDownloadedOnce(t *testing.T) {
	a, err := chooseAccount("")
	must(t, err)
	s := fakeBinarySource(t)
	build := filepath.Join(s.cacheDir, "build")
	downloads := 0
	s.remote = pinned.ProviderFunc(func(context.Context, pinned.BinaryRequest) (*pinned.Installation, error) {
		downloads++
		fakeBuild(t, build, 17)
		return &pinned.Installation{Dir: build}, os.Chmod(build, 0o700) // As the library leaves it.
	})
	s.cached = pinned.ProviderFunc(func(context.Context, pinned.BinaryRequest) (*pinned.Installation, error) {
		_, err := os.Stat(build)
		return &pinned.Installation{Dir: build}, err
	})
	for _, cluster := range []int{0, 17} {
		b, err := s.binariesFor(t.Context(), cluster, a, quiet)
		if err != nil || b.major != 17 || downloads != 1 {
			t.Fatalf("cluster %d: got version %d after %d downloads, %v", cluster, b.major, downloads, err)
		}
	}
}

func TestPathComesFirstAndThenTheNewest(t *testing.T) {
	dir := openTempDir(t)
	fakeBuild(t, filepath.Join(dir, "path"), 15)
	fakeBuild(t, filepath.Join(dir, "pg-9"), 9)
	fakeBuild(t, filepath.Join(dir, "pg-16"), 16)
	fakeBuild(t, filepath.Join(dir, "pg-17"), 17)
	fakeBuild(t, filepath.Join(dir, "pg-18"), 18)
	must(t, os.Remove(filepath.Join(dir, "pg-18", "bin", "initdb")))
	t.Setenv("PATH", filepath.Join(dir, "path", "bin"))

	var got []int
	for b := range installed(t.Context(), account{}, []string{filepath.Join(dir, "pg-*", "bin")}) {
		got = append(got, b.major)
	}
	if want := []int{15, 17, 16, 9}; !slices.Equal(got, want) {
		t.Errorf("got versions %v, want %v", got, want)
	}
}
