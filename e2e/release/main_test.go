package release

import (
	"flag"
	"path/filepath"
	"testing"

	"github.com/interlock-pdp/interlock/e2e/release/internal/program"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

var releaseDir = flag.String("release", "", "the folder with the release's source and its built program")

const (
	root                    = "../.."
	current program.Program = root + "/bin/interlock"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// release returns the release's folder and its program.
func release(t *testing.T) (dir string, released program.Program) {
	if *releaseDir == "" {
		t.Skip("`make breaking` runs this, once it has built the release")
	}
	return *releaseDir, program.Program(filepath.Join(*releaseDir, "interlock"))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
