# `make snapshot` tries this, and `make release` publishes.
version: 2
project_name: interlock
dist: bin/dist

builds:
  - &program
    id: interlock
    main: ./cmd/interlock
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    # Go itself stamps the version, from the tag.
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    # The embedded database runs only on these systems.
    goos: [linux, darwin]
    goarch: [amd64, arm64]
  - {<<: *program, id: interlock-hook, main: ./cmd/interlock-hook, binary: interlock-hook}

archives:
  - files: [LICENSE, README.md, CHANGELOG.md, examples/**/*.yaml, examples/**/*.json]

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  draft: true
