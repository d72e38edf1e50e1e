version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard # errcheck, govet (all of go vet), ineffassign, staticcheck, unused
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      # The direction of imports in docs/architecture.md. Go itself forbids the reverse of those that exist.
      rules:
        history:
          files: ["${config-path}/history/**", "!$test"]
          deny:
            - pkg: github.com/atombench/atombench/internal
        checker:
          files: ["${config-path}/checker/**", "!$test"]
          deny:
            - pkg: github.com/atombench/atombench/internal
        workloads:
          files: ["${config-path}/workloads/**", "!$test"]
          deny:
            - pkg: github.com/atombench/atombench/results
            - pkg: github.com/atombench/atombench/internal/server
            - pkg: github.com/atombench/atombench/internal/wire
            - pkg: github.com/gomodule/redigo
        strategies:
          files: ["${config-path}/strategies/**", "!**/internal/rig/**", "!$test"]
          deny:
            - pkg: github.com/atombench/atombench/results
            - pkg: github.com/atombench/atombench/checker
            - pkg: github.com/atombench/atombench/internal/server
            - pkg: github.com/atombench/atombench/internal/wire
        results:
          files: ["${config-path}/results/**", "!$test"]
          deny:
            - pkg: github.com/atombench/atombench/workloads
            - pkg: github.com/atombench/atombench/strategies
            - pkg: github.com/atombench/atombench/internal/server
            - pkg: github.com/atombench/atombench/internal/wire
        internal:
          files: ["${config-path}/internal/**", "!$test"]
          deny:
            - pkg: github.com/atombench/atombench/harness
    errcheck:
      exclude-functions:
        # Closing a connection has no error worth acting on; closing a written file does.
        - (github.com/gomodule/redigo/redis.Conn).Close
        - (net.Conn).Close
        - (net.Listener).Close
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      # Its defaults, less those that demand a comment on every name.
      rules:
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: increment-decrement
        - name: indent-error-flow
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unreachable-code
        - name: var-declaration
  exclusions:
    rules:
      # A deferred Close follows a read, or backs up one whose error was checked.
      - linters: [errcheck]
        source: 'defer .*\.Close\(\)'

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
