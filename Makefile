# Every target needs only Go. The tools are pinned in tools/ and built on first use.

BUF      := bin/tools/buf
PLUGINS  := bin/tools/protoc-gen-go bin/tools/protoc-gen-go-grpc
GOLANGCI := bin/tools/golangci-lint

PACKAGES ?= ./...
# The commit that `make breaking` compares the API with.
AGAINST ?= main~1
# The benchmarks that `make bench` runs.
BENCH ?= .
# The race detector needs cgo, and so a C compiler.
RACE ?= $(shell [ "$$(go env CGO_ENABLED)" = 1 ] && command -v $$(go env CC) >/dev/null && echo -race)

# Property tests draw the same cases on every run. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1
export RAPID_NOFAILFILE ?= true

.PHONY: build test bench lint lint-go lint-proto lint-generated lint-modules breaking generate

build:
	go build -trimpath -o bin/interlock ./cmd/interlock

# Tests start their own Postgres: the system's, or else one that they download once.
test:
	go test $(RACE) $(TESTFLAGS) $(PACKAGES)

bench:
	go test -run '^$$' -bench '$(BENCH)' -benchmem -p 1 $(PACKAGES)

lint: lint-go lint-proto lint-generated lint-modules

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

lint-modules:
	go mod tidy -diff

breaking: $(BUF)
	$(BUF) breaking --against "$$(git rev-parse --git-common-dir)#format=git,ref=$$(git rev-parse '$(AGAINST)')"

generate: $(BUF) $(PLUGINS)
	$(BUF) format --write
	$(BUF) generate

# go install leaves a current binary as it is, so touch tells make that it is current.
$(BUF) $(PLUGINS): tools/go.mod tools/go.sum
	GOBIN='$(CURDIR)/bin/tools' go -C tools install tool
	touch $(BUF) $(PLUGINS)

$(GOLANGCI): tools/lint/go.mod tools/lint/go.sum
	GOBIN='$(CURDIR)/bin/tools' go -C tools/lint install tool
	touch $@
