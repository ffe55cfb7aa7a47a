version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nilnesserr
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # Closing what was only read cannot lose data. A Close that is not deferred is still checked.
      - linters: [errcheck]
        source: '^\s*defer .*\.Close\(\)'
      # Nor can a failure to remove a temporary file.
      - linters: [errcheck]
        source: '^\s*defer os\.Remove(All)?\('
      # Messages for the user have nowhere else to go; results go through writers that are checked.
      - linters: [errcheck]
        text: 'fmt\.Fprint(f|ln)?'

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
