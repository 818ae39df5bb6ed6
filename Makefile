# The server needs only Go. tools/prerequisites sees to the system's programs that the tests need. Each target installs
# the rest into the checkout, at the versions that are pinned there.

# Where tools/prerequisites puts Node, if the system's is too old.
export PATH := $(CURDIR)/bin/.node/bin:$(PATH)

BUF      := tools/node_modules/.bin/buf
PLUGINS  := bin/tools/protoc-gen-go bin/tools/protoc-gen-go-grpc
GOLANGCI := bin/tools/golangci-lint
OPA      := bin/tools/opa-1.22.4/opa
CERBOS   := bin/tools/cerbos-0.55.0/cerbos
APIDIFF  := bin/tools/apidiff
GOVULN   := bin/tools/govulncheck
WORKLINT := bin/tools/actionlint-1.7.12/actionlint
KUBELINT := bin/tools/python/bin/kubernetes-validate
CLAUDE   := bin/tools/claude-code-2.1.358/claude
HOSTS    := bin/tools/hosts

SCHEMA       := internal/policy/policy.schema.json
WRITE_SCHEMA := $(BUF) build --as-file-descriptor-set --output - | go run ./internal/policy/schemagen

# The clients with a Makefile of their own. Each has targets here, such as test-python and lint-java.
CLIENTS := python typescript java
each     = $(addprefix $(1)-,$(CLIENTS))

PACKAGES ?= ./...
# The benchmarks that `make bench-go` runs.
BENCH ?= .
# The vulnerability database of `make vulncheck`, if not Go's own: the URL of a mirror, or file:///FOLDER.
VULNDB ?=
# The race detector needs cgo, and so a C compiler. RACE= turns it off.
RACE ?= $(shell [ "$$(go env CGO_ENABLED)" = 1 ] && command -v $$(go env CC) >/dev/null && echo -race)

# These are tested without the race detector. It would compile the model vendors' SDKs again, for minutes,
# and has nothing to find in sequential code.
WITH_SDKS  := cmd/% judge/provider%
SEQUENTIAL := examples internal/guard% internal/policy internal/transcript
# Nor can it see into the processes that these test.
EXTERNAL   := e2e/faults e2e/install e2e/hosts
UNRACED    := $(addprefix github.com/interlock-pdp/interlock/,$(WITH_SDKS) $(SEQUENTIAL) $(EXTERNAL))

# `make lint` runs vet.
go-test = $(if $(2),go test -vet=off $(1) $(TESTFLAGS) $(2))
listed  = $(shell go list -e $(PACKAGES))

# Property tests draw the same cases on every run. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1
export RAPID_NOFAILFILE ?= true

.PHONY: build setup test test-go test-clients test-claude-code test-hosts test-faults test-tutorial test-install snapshot release bench bench-growth bench-limits bench-go bench-clients breaking generate generate-go \
	lint lint-go lint-proto lint-generated lint-modules lint-deploy lint-workflows lint-clients vulncheck \
	$(foreach job,setup test bench lint generate,$(call each,$(job)) $(job)-console)

build:
	go build -o bin/ ./cmd/...

setup: $(call each,setup) setup-console

$(call each,setup): setup-%:
	$(MAKE) -C clients/$* setup

# Tests start their own Postgres: the system's, or else one that they download once.
test:
	tools/prerequisites
	$(MAKE) test-go
	$(MAKE) --jobs=2 --output-sync --keep-going test-console test-clients test-tutorial

# The gateway and the proxy are tested against the SDKs that two clients install, and sign-in against the console's identity provider.
test-go: setup-python setup-typescript setup-console
	$(call go-test,,$(filter $(UNRACED),$(listed)))
	$(call go-test,$(RACE),$(filter-out $(UNRACED),$(listed)))

test-clients: $(call each,test)

$(call each,test): test-%: build setup-%
	$(MAKE) -C clients/$* test

# These two run others' agents, in a network namespace that has only loopback. They need Linux, root and an installed
# Postgres. TESTFLAGS=-record renews the recordings that test-go replays.
ISOLATED := unshare --net sh -c 'ip link set lo up && exec "$$@"' - env -i PATH="$$PATH"

test-claude-code: build $(CLAUDE)
	go test -c -o bin/claudecode.test ./e2e/claudecode
	cd e2e/claudecode && $(ISOLATED) ../../bin/claudecode.test -claude ../../$(CLAUDE) -interlock ../../bin/interlock $(TESTFLAGS)

test-hosts: build setup-python $(CLAUDE) $(HOSTS)/ready
	go test -c -o bin/hosts.test ./e2e/hosts
	cd e2e/hosts && $(ISOLATED) ../../bin/hosts.test -claude ../../$(CLAUDE) -hosts ../../$(HOSTS) $(TESTFLAGS)

# It takes about half an hour. TESTFLAGS='-faults 100 -seed 2' makes a shorter run, and another.
test-faults:
	$(MAKE) -C e2e/release upgrade FAULTFLAGS='-v -timeout 0 -faults 1000 $(TESTFLAGS)'

test-tutorial:
	go test -vet=off -count=1 ./e2e/install -download -run TestTheTutorial

test-install: build snapshot
	go test -vet=off -count=1 -timeout 30m ./e2e/install -download -run TestInstalling $(TESTFLAGS)

# These two need GoReleaser 2.
snapshot:
	goreleaser release --clean --snapshot

release:
	goreleaser release --clean

# BENCHFLAGS=-h lists the settings.
bench: build $(OPA) $(CERBOS)
	$(MAKE) -C e2e/release program
	go run ./e2e/bench -release bin/release/interlock -opa $(OPA) -cerbos $(CERBOS) $(BENCHFLAGS)

bench-growth bench-limits: bench-%: build
	go run ./e2e/bench $(BENCHFLAGS) $*

bench-go:
	go test -run '^$$' -bench '$(BENCH)' -benchmem -p 1 $(PACKAGES)

bench-clients: setup
	$(MAKE) -j1 bench-go $(call each,bench) PACKAGES=./clients/conformance

$(call each,bench): bench-%:
	$(MAKE) -C clients/$* bench

lint: lint-go lint-proto lint-generated lint-modules lint-deploy lint-workflows lint-clients lint-console

lint-go: $(GOLANGCI)
	$(GOLANGCI) run $(PACKAGES)

lint-proto: $(BUF)
	$(BUF) lint
	$(BUF) format --diff --exit-code

lint-generated: $(BUF) $(PLUGINS)
	rm -rf bin/generated
	$(BUF) generate --output bin/generated
	diff -ru gen bin/generated/gen || { echo 'gen/ is stale: run make generate'; exit 1; }
	rm -rf bin/generated
	$(WRITE_SCHEMA) | diff -u $(SCHEMA) - || { echo '$(SCHEMA) is stale: run make generate'; exit 1; }

lint-modules:
	go mod tidy -diff

# The oldest Kubernetes that is supported, and the newest known. A kind that the linter does not know is only a warning, so any output fails.
lint-deploy: $(KUBELINT)
	found=$$($(KUBELINT) --strict --quiet -k 1.30 -k 1.37 deploy/kubernetes/*.yaml) && [ -z "$$found" ] || { echo "$$found"; exit 1; }

lint-workflows: $(WORKLINT)
	$(WORKLINT) examples/fleet/.github/workflows/*.yml

# It is no part of lint, since it needs the network. It fails if it cannot read the database.
vulncheck: $(GOVULN)
	$(GOVULN) $(if $(VULNDB),-db '$(VULNDB)') $(PACKAGES)

lint-clients: $(call each,lint)

$(call each,lint): lint-%: $(BUF) setup-%
	$(MAKE) -C clients/$* lint

# Fails if a change breaks what worked with the release, which e2e/release/Makefile names.
breaking: build $(BUF) $(APIDIFF) $(call each,setup)
	$(MAKE) -C e2e/release

generate: generate-go $(call each,generate) generate-console

generate-go: $(BUF) $(PLUGINS)
	$(BUF) format --write
	$(BUF) generate
	$(WRITE_SCHEMA) >$(SCHEMA).new && mv $(SCHEMA).new $(SCHEMA)

# Stubs hold the protos' comments, so these follow the formatting.
$(call each,generate): generate-%: generate-go
	$(MAKE) -C clients/$* generate

setup-console:
	$(MAKE) -C internal/console setup

test-console bench-console: %-console: build setup-console
	$(MAKE) -C internal/console $*

lint-console: $(BUF) setup-console
	$(MAKE) -C internal/console lint

generate-console: generate-go
	$(MAKE) -C internal/console generate

# npm and go install may leave a file's time as it was, so touch tells make that it is current.
$(BUF): tools/package.json tools/package-lock.json
	npm --prefix tools ci --ignore-scripts --no-audit --no-fund --loglevel=error
	touch $@

$(PLUGINS): tools/go.mod tools/go.sum
	GOBIN='$(CURDIR)/bin/tools' go -C tools install tool
	touch $(PLUGINS)

$(GOLANGCI): tools/lint/go.mod tools/lint/go.sum
	GOBIN='$(CURDIR)/bin/tools' go -C tools/lint install tool
	touch $@

bin/tools/opa-%/opa:
	GOBIN='$(CURDIR)/$(@D)' go install github.com/open-policy-agent/opa@v$*

bin/tools/actionlint-%/actionlint:
	GOBIN='$(CURDIR)/$(@D)' go install github.com/rhysd/actionlint/cmd/actionlint@v$*

# Cerbos's makers publish its binaries on npm.
bin/tools/cerbos-%/cerbos:
	mkdir -p $(@D)
	name=cerbos-$$(node -p 'process.platform + "-" + process.arch') && cd $(@D) && \
		tar -xzf "$$(npm pack --silent @cerbos/$$name@$*)" && chmod +x package/$$name && mv package/$$name cerbos

bin/tools/claude-code-%/claude:
	mkdir -p $(@D)
	cd $(@D) && archive=$$(npm pack --silent @anthropic-ai/claude-code-linux-$$(node -p process.arch)@$*) && \
		tar -xzf $$archive --strip-components=1 package/claude && rm $$archive

$(HOSTS)/ready:
	npm install --prefix $(@D) --no-audit --no-fund --loglevel=error @openai/codex@0.177.4 @google/gemini-cli@0.72.0
	python3 -m venv $(@D)/python
	$(@D)/python/bin/pip install --quiet --disable-pip-version-check crewai==1.15.44 'pydantic-ai-slim[openai,anthropic,google]==2.31.1'
	touch $@

$(GOVULN): tools/vuln/go.mod tools/vuln/go.sum
	GOBIN='$(CURDIR)/bin/tools' go -C tools/vuln install tool
	touch $@

$(APIDIFF): tools/apidiff/go.mod tools/apidiff/go.sum
	GOBIN='$(CURDIR)/bin/tools' go -C tools/apidiff install tool
	touch $@

$(KUBELINT): tools/requirements.txt
	python3 -m venv bin/tools/python
	bin/tools/python/bin/pip install --quiet --disable-pip-version-check --no-deps --requirement $<
	touch $@
