# Checks that what worked with the release works with this checkout. Run `make breaking` at the root, which first builds the
# server and installs the tools and the clients' dependencies.

RELEASE := 017ff39ab8e11691aa060b975631e00903642274

ROOT := $(abspath ../..)
# The release's source, and its programs once they are built.
OLD      := $(ROOT)/bin/release
UNPACKED := $(OLD)/unpacked

export INTERLOCK := $(ROOT)/bin/interlock

# The release's own suite, with its own Go client. conformance.patch has it start $INTERLOCK as its server.
SUITE       := $(OLD)/conformance.test
CONFORMANCE := cd $(OLD)/clients/conformance && $(SUITE) -test.timeout 10m

.PHONY: all commit program proto database tests upgrade go-client python-client typescript-client java-client

all: proto database tests upgrade go-client python-client typescript-client java-client

commit:
	@git cat-file -e '$(RELEASE)^{commit}' 2>/dev/null || { \
		echo 'The release, commit $(RELEASE), is not in this checkout. Use a full clone, or run git fetch --unshallow.' >&2; exit 1; }

$(UNPACKED): Makefile testdata/conformance.patch internal/program/program.go | commit
	rm -rf $(OLD)
	mkdir -p $(OLD)
	git -C $(ROOT) archive $(RELEASE) | tar -x -C $(OLD)
	git -C $(ROOT) apply --directory=bin/release e2e/release/testdata/conformance.patch
	cp -R internal/program $(OLD)/internal/
	touch $@

program: $(OLD)/interlock

$(OLD)/interlock: $(UNPACKED)
	go -C $(OLD) build -buildvcs=false -o $@ ./cmd/interlock

$(SUITE): $(UNPACKED)
	go -C $(OLD) test -vet=off -c -o $@ ./clients/conformance

proto: $(UNPACKED)
	cd $(ROOT) && tools/node_modules/.bin/buf breaking --against $(OLD)

# What the release stored is never edited to suit a change, and must still open.
database: $(UNPACKED)
	cd $(OLD) && for file in migrations/*.sql e2e/testdata/databases/*/*; do cmp "$$file" "$(ROOT)/$$file" || exit 1; done
	go -C $(ROOT) test -vet=off -count=1 ./e2e -run TestTheDatabaseOfEachRelease

tests: $(OLD)/interlock
	go test -vet=off -count=1 . -release $(OLD)

upgrade: $(OLD)/interlock
	go -C $(ROOT) test -vet=off -count=1 ./e2e/faults -run TestFaults -release $(OLD)/interlock $(FAULTFLAGS)

go-client: $(SUITE)
	$(CONFORMANCE)

# The other clients are the release's source, on the dependencies that this checkout has installed.

PYTHON_DRIVER := env PYTHONPATH=clients/python/src $(ROOT)/clients/python/.venv/bin/python clients/python/tests/driver.py

python-client: $(SUITE)
	$(CONFORMANCE) -driver '$(PYTHON_DRIVER) sync'
	$(CONFORMANCE) -driver '$(PYTHON_DRIVER) async'

$(OLD)/clients/typescript/dist/index.js: $(UNPACKED)
	ln -sfn $(ROOT)/clients/typescript/node_modules $(OLD)/clients/typescript/node_modules
	cd $(OLD)/clients/typescript && node_modules/.bin/tsc --noCheck

typescript-client: $(SUITE) $(OLD)/clients/typescript/dist/index.js
	$(CONFORMANCE) -driver 'node clients/typescript/test/driver.js'

JARS    = $$(cat $(ROOT)/clients/java/target/classpath)
CLASSES := $(OLD)/clients/java/classes

$(CLASSES)/dev/interlock/Driver.class: $(UNPACKED)
	cd $(OLD)/clients/java && javac -J-XX:TieredStopAtLevel=1 -proc:none -encoding UTF-8 -d $(CLASSES) -cp "$(JARS)" \
		-sourcepath src/main/java:src/generated/java src/test/java/dev/interlock/Driver.java

java-client: $(SUITE) $(CLASSES)/dev/interlock/Driver.class
	$(CONFORMANCE) -driver "java -cp $(CLASSES):$(JARS) dev.interlock.Driver"
