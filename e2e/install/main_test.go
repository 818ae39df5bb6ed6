package install

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

var download = flag.Bool("download", false, "run the tests, which install packages from their registries")

// A user has a clone, and an empty folder to work in.
type user struct {
	clone, folder string
	env           []string
}

// newUser clones the checkout as it stands, changes that are not committed included.
func newUser(t *testing.T) *user {
	if !*download {
		t.Skip("`make test-tutorial` and `make test-install` run this")
	}
	// As root, Postgres runs as another user, who cannot enter t.TempDir().
	home, err := os.MkdirTemp("", "interlock-user-")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(home)) })
	check(t, os.Chmod(home, 0o755))
	checkout, err := filepath.Abs("../..")
	check(t, err)

	u := &user{clone: filepath.Join(home, "interlock"), folder: filepath.Join(home, "work")}
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "INTERLOCK_") {
			u.env = append(u.env, variable)
		}
	}
	address := freeAddress(t)
	u.env = append(u.env, "CHECKOUT="+checkout, "CLONE="+u.clone,
		"INTERLOCK_DATA_DIR="+filepath.Join(home, "data"),
		"INTERLOCK_GRPC_ADDR="+address, "INTERLOCK_SERVER="+address, "INTERLOCK_HTTP_ADDR=127.0.0.1:0",
		// A new version of a dependency must not fail these tests.
		"PIP_CONSTRAINT="+filepath.Join(checkout, "clients/python/requirements.txt"),
	)
	check(t, os.Mkdir(u.folder, 0o755))
	u.run(t, `
		mkdir "$CLONE" && cd "$CHECKOUT"
		git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -T - -c | tar -x -C "$CLONE"
		cd "$CLONE" && git init -q -b main && git add -A
		git -c user.name=test -c user.email=test@example.com commit -qm clone`)
	return u
}

// serveFunction starts a command that serves until the script ends, and waits until it is ready.
const serveFunction = `
serve() {
	local log=$(mktemp)
	"$@" >"$log" 2>&1 &
	trap "kill $! && wait $!; rm $log" EXIT
	until grep -q 'Interlock is ready' "$log"; do
		kill -0 $! || { cat "$log"; return 1; }
		sleep 0.1
	done
}
`

// run returns what a Bash script prints. The script starts in the user's folder, and must succeed.
func (u *user) run(t *testing.T, script string) string {
	t.Helper()
	bash := exec.CommandContext(t.Context(), "bash", "-e", "-o", "pipefail", "-c", serveFunction+script)
	bash.Dir, bash.Env = u.folder, u.env
	printed, err := bash.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, printed)
	}
	return string(printed)
}

func freeAddress(t *testing.T) string {
	listener := servertest.Listen(t)
	check(t, listener.Close())
	return listener.Addr().String()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
