version: "2"

run:
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/interlock-pdp/interlock]

linters:
  default: standard
  enable: [depguard, errorlint, exhaustive, gosec, misspell, nolintlint, revive, unconvert]

  exclusions:
    rules:
      - {linters: [depguard, gosec], path: '_test\.go$'}
      - {linters: [errcheck], source: '^\s*defer .*\.Close\('}

  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    exhaustive:
      default-signifies-exhaustive: true
    gosec:
      # The operator names every path and URL, so tracing them to a flag or a variable finds nothing.
      excludes: [G703, G704]
    nolintlint:
      require-explanation: true
      require-specific: true

    # Imports point down the layers of ARCHITECTURE.md. Each of the first four rules names a layer,
    # and the folders that may import it. So a new folder starts at the bottom.
    depguard:
      rules:
        server:
          files: [$all, "!${config-path}/{cmd,e2e,server,internal/testenv}/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/interlock-pdp/interlock/server, desc: &down imports point down the layers}
        services:
          files:
            - $all
            - "!${config-path}/{cmd,e2e,server}/**"
            - "!${config-path}/internal/{admission,author,catalog,decider,dryrun,fetch,lookup,notify,replay,testenv}/**"
          list-mode: lax
          deny:
            - {pkg: github.com/interlock-pdp/interlock/internal/admission, desc: *down}
            - {pkg: github.com/interlock-pdp/interlock/internal/author, desc: *down}
            - {pkg: github.com/interlock-pdp/interlock/internal/catalog, desc: *down}
            - {pkg: github.com/interlock-pdp/interlock/internal/decider, desc: *down}
            - {pkg: github.com/interlock-pdp/interlock/internal/dryrun, desc: *down}
            - {pkg: github.com/interlock-pdp/interlock/internal/fetch, desc: *down}
            - {pkg: github.com/interlock-pdp/interlock/internal/lookup, desc: *down}
            - {pkg: github.com/interlock-pdp/interlock/internal/notify, desc: *down}
            - {pkg: github.com/interlock-pdp/interlock/internal/replay, desc: *down}
        engine-and-store:
          files:
            - $all
            - "!${config-path}/{cmd,e2e,server}/**"
            - "!${config-path}/internal/{admission,author,catalog,decider,dryrun,fetch,lookup,notify,replay,testenv}/**"
            - "!${config-path}/store/**"
          list-mode: lax
          deny:
            - {pkg: github.com/interlock-pdp/interlock/internal/engine, desc: *down}
            - {pkg: github.com/interlock-pdp/interlock/store, desc: *down}
        rules-and-judge:
          files:
            - $all
            - "!${config-path}/{cmd,e2e,server}/**"
            - "!${config-path}/internal/{admission,author,catalog,decider,dryrun,fetch,lookup,notify,replay,testenv}/**"
            - "!${config-path}/{internal/engine,judge,internal/guard,internal/policy}/**"
          list-mode: lax
          deny:
            - {pkg: github.com/interlock-pdp/interlock/internal/rules, desc: *down}
            - {pkg: github.com/interlock-pdp/interlock/internal/policy, desc: *down}
            - {pkg: github.com/interlock-pdp/interlock/internal/guard, desc: *down}
            - {pkg: github.com/interlock-pdp/interlock/judge, desc: *down}
        pure-engine:
          files: ["${config-path}/internal/engine/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/interlock-pdp/interlock/judge, desc: &pure the engine does no I/O; it returns a Need}
            - {pkg: context, desc: *pure}
            - {pkg: net, desc: *pure}
            - {pkg: os, desc: *pure}
        store:
          files: ["${config-path}/store/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/interlock-pdp/interlock/internal/engine, desc: the store decides nothing}
        hosts-and-client:
          files: ["${config-path}/{internal/host,clients}/**"]
          list-mode: lax
          deny:
            - {pkg: github.com/interlock-pdp/interlock/internal/audit, desc: &light what runs beside an agent must start fast}
            - {pkg: github.com/interlock-pdp/interlock/internal/provenance, desc: *light}
            - {pkg: github.com/interlock-pdp/interlock/internal/schema, desc: *light}
            - {pkg: github.com/interlock-pdp/interlock/internal/session, desc: *light}
            - {pkg: github.com/interlock-pdp/interlock/internal/telemetry, desc: *light}
            - {pkg: github.com/interlock-pdp/interlock/migrations, desc: *light}
