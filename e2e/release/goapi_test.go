package release

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Each new RPC adds a method to its generated client, an interface that users call and do not implement.
var newRPC = regexp.MustCompile(`^- \w+ServiceClient\.\w+: added$`)

func TestTheGoPackagesThatUsersImportKeepTheirAPI(t *testing.T) {
	dir, _ := release(t)
	apidiff, err := filepath.Abs(root + "/bin/tools/apidiff")
	check(t, err)
	for _, path := range strings.Fields(runIn(t, dir, "go", "list", "./clients/go", "./gen/...")) {
		released := filepath.Join(t.TempDir(), "api")
		runIn(t, dir, apidiff, "-w", released, path)
		// It exits with 0 whatever it finds.
		for line := range strings.Lines(runIn(t, root, apidiff, "-incompatible", released, path)) {
			change := strings.TrimSpace(line)
			if !newRPC.MatchString(change) {
				t.Errorf("%s %s", path, change)
			}
		}
	}
}

func runIn(t *testing.T, dir, name string, args ...string) (stdout string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", cmd, err)
	}
	return string(out)
}
