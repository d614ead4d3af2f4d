version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
  settings:
    # Imports run one way: cmd -> adapters, projections -> domain.
    depguard:
      rules:
        domain:
          files: ["**/domain/**"]
          deny:
            - { pkg: orderd/adapters, desc: the domain depends on no other layer }
            - { pkg: orderd/projections, desc: the domain depends on no other layer }
            - { pkg: github.com/redis, desc: the domain knows no store }
            - { pkg: database/sql, desc: the domain knows no store }
        domain-is-pure:
          files: ["**/domain/**", "!$test"]
          deny:
            - { pkg: os, desc: the domain does no I/O }
            - { pkg: net, desc: the domain does no I/O }
            - { pkg: syscall, desc: the domain does no I/O }
        projections:
          files: ["**/projections/**", "!$test"]
          deny:
            - { pkg: orderd/adapters, desc: history reaches projections as a subscriber or an iterator }
        cmd:
          files: ["!**/cmd/**"]
          deny:
            - { pkg: orderd/cmd, desc: no other layer imports cmd }
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # Unchecked errors of Close, Flush, os.Remove and printing.
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
