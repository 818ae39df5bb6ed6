# The console needs no build, since its one bundle is committed. These targets check it, and need Node.js; test and bench need Chromium too.

INTERLOCK ?= $(abspath ../../bin/interlock)
BUF       ?= ../../tools/node_modules/.bin/buf

BIN       := node_modules/.bin
INSTALLED := node_modules/.package-lock.json
BUNDLED   := web/bundled/codemirror.js

.PHONY: setup generate lint test bench

setup: $(INSTALLED)

$(INSTALLED): package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

generate: types/api.d.ts setup
	node bundle/build.js >$(BUNDLED).new && mv $(BUNDLED).new $(BUNDLED)

types/api.d.ts: types/generate.js $(wildcard ../../proto/interlock/v1/*.proto)
	$(BUF) build ../.. --exclude-source-info --output '-#format=json' | node types/generate.js >$@.new
	mv $@.new $@

lint: setup types/api.d.ts
	node bundle/build.js | cmp -s - $(BUNDLED) || { echo '$(BUNDLED) is stale: run make generate'; exit 1; }
	$(BIN)/eslint --max-warnings 0
	$(BIN)/tsc

test: setup
	INTERLOCK='$(INTERLOCK)' $(BIN)/playwright test --project test

bench: setup
	INTERLOCK='$(INTERLOCK)' $(BIN)/playwright test --project bench
