package install

import (
	"strings"
	"testing"
)

// fromGit makes Go take the module from the user's clone, by git and from no proxy.
const fromGit = `
export GOPRIVATE=github.com/interlock-pdp/interlock GIT_CONFIG_COUNT=1
export GIT_CONFIG_KEY_0="url.file://$CLONE.insteadOf" GIT_CONFIG_VALUE_0=https://github.com/interlock-pdp/interlock
`

func TestInstallingTheProgram(t *testing.T) {
	for name, install := range map[string]string{
		"from a clone":    `GOBIN=$PWD go -C "$CLONE" install ./cmd/...`,
		"from git":        fromGit + `GOBIN=$PWD go install github.com/interlock-pdp/interlock/cmd/...@main`,
		"from an archive": `tar -xzf "$CHECKOUT"/bin/dist/interlock_*_$(go env GOOS)_$(go env GOARCH).tar.gz`,
	} {
		t.Run(name, func(t *testing.T) {
			printed := newUser(t).run(t, install+`
				serve ./interlock serve --policy "$CLONE/examples/quickstart"
				./interlock eval --agent support refund '{"order_id": "O-1001", "amount": 30}'
				! ./interlock eval --agent support refund '{"order_id": "O-1001", "amount": 500}'
				./interlock hook install claude --agent support
				grep '/interlock-hook --host claude' .claude/settings.json`)
			if !strings.Contains(printed, "ALLOW") || !strings.Contains(printed, "DENY  A refund can be at most $100.") {
				t.Error(printed)
			}
		})
	}
}

const (
	runGo = `
		cp "$CLONE/clients/go/example/main.go" .
		go mod tidy
		go run .`
	runPython = `
		cp -R "$CLONE/clients/python/examples" .
		env/bin/python examples/with_langchain.py`
	runTypeScript = `
		cp "$CLONE/clients/typescript/examples/wrapper.js" wrapper.mjs
		node wrapper.mjs`
	runJava = `
		cp -R "$CLONE/clients/java/example/." .
		mvn -B -q dependency:build-classpath -Dmdep.outputFile=classpath
		java -cp "$(cat classpath)" src/main/java/Storefront.java`
)

// Each client runs its own example, which tries refunds of $30 and $500.
func TestInstallingEachClient(t *testing.T) {
	for name, script := range map[string]string{
		"Go from a clone": `
			go mod init example.com/shop
			go mod edit -replace "github.com/interlock-pdp/interlock=$CLONE"` + runGo,
		"Go from git": fromGit + `
			go mod init example.com/shop
			go get github.com/interlock-pdp/interlock/clients/go@main` + runGo,
		"Python from a wheel": `
			python3 -m venv env
			env/bin/pip wheel --quiet --no-deps "$CLONE/clients/python"
			env/bin/pip install --quiet "$(echo *.whl)[langchain]"` + runPython,
		"Python from git, with pip 23": `
			python3 -m venv env
			env/bin/pip install --quiet pip==23.0.1
			env/bin/pip install --quiet "interlock-pdp[langchain] @ git+file://localhost$CLONE#subdirectory=clients/python"` + runPython,
		// Neither npm nor Maven installs from a folder of a git repository, so these clone it and make a package.
		"TypeScript": `
			git clone -q "file://$CLONE" ../source
			(cd ../source/clients/typescript && npm ci && npm pack)
			npm init -y && npm install ../source/clients/typescript/*.tgz
			rm -rf ../source` + runTypeScript,
		"Java": `
			export MAVEN_OPTS="-Dmaven.repo.local=$PWD/../maven"
			git clone -q "file://$CLONE" ../source
			(cd ../source/clients/java && mvn -B -q install)
			rm -rf ../source` + runJava,
	} {
		t.Run(name, func(t *testing.T) {
			printed := newUser(t).run(t, `
				serve "$CHECKOUT/bin/interlock" serve --policy "$CLONE/examples/storefront"
				export INTERLOCK_KEY=$("$CHECKOUT/bin/interlock" keys create shop --scopes evaluate --agents storefront)
			`+script)
			if !strings.Contains(printed, "Refunded $30") || strings.Contains(printed, "Refunded $500") {
				t.Error(printed)
			}
		})
	}
}
