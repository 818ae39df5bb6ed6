//go:build linux

package faults

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// interlock builds the command once, and returns its path.
var interlock func() (string, error)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "interlock-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	interlock = sync.OnceValues(func() (string, error) {
		path := filepath.Join(dir, "interlock")
		if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "../../cmd/interlock").CombinedOutput(); err != nil {
			return "", fmt.Errorf("build interlock: %w\n%s", err, out)
		}
		return path, nil
	})
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually tries until there is no error. It waits far longer than anything should take, so
// that it tests no speed.
func eventually(t *testing.T, try func() error) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func unless(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// query runs SQL on a connection of its own, and reads its row if there is anywhere to put it.
func query(url, sql string, into ...any) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if len(into) > 0 {
		return conn.QueryRow(ctx, sql, pgx.QueryExecModeExec).Scan(into...)
	}
	_, err = conn.Exec(ctx, sql)
	return err
}

// await returns once a query gives true.
func await(t *testing.T, url, sql string) {
	t.Helper()
	eventually(t, func() error {
		var holds bool
		if err := query(url, sql, &holds); err != nil {
			return err
		}
		return unless(holds, "this never came true: %s", sql)
	})
}
