version: "2"

run:
  build-tags: [agents, models, soak]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - reassign
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, os.Remove, os.RemoveAll]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-keys-type
        - name: dot-imports
        - name: early-return
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: errorf
        - name: exported
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: redefines-builtin-id
        - name: superfluous-else
        - name: time-naming
        - name: unexported-return
        - name: unreachable-code
        - name: unused-parameter
        - name: use-any
        - name: var-declaration
        - name: var-naming
    thelper:
      # A table's cases are functions of *testing.T too, and are no helpers.
      test: {begin: false}
    depguard:
      rules:
        rpc:
          files: ["${base-path}/internal/rpc/**", "${base-path}/internal/textfmt/**", "!$test"]
          deny:
            - {pkg: conduit/, desc: the transport stands on no other part of Conduit}
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          list-mode: lax
          allow: [conduit/internal, conduit/store]
          deny:
            - {pkg: conduit/, desc: support knows no part of the product}
        store:
          files: ["${base-path}/store/**", "!$test"]
          list-mode: lax
          allow: [conduit/store]
          deny:
            - {pkg: conduit/, desc: the store stands on no other part of Conduit}
        tui:
          files: ["${base-path}/tui/**", "!$test"]
          list-mode: lax
          allow: [conduit/tui, conduit/internal, conduit/store]
          deny:
            - {pkg: conduit/, desc: the TUI reaches the server only through internal/api}
        server:
          files: ["${base-path}/server/**"]
          deny:
            - {pkg: conduit/cli, desc: the server knows no client}
            - {pkg: conduit/tui, desc: the server knows no client}
        domain:
          files:
            - $all
            - "!${base-path}/main.go"
            - "!${base-path}/tools/release/**" # a program too, which makes the man page from the commands and keys
            - "!${base-path}/e2e/**"
            - "!${base-path}/cli/**"
            - "!${base-path}/server/**"
            - "!${base-path}/tui/**"
          deny:
            - {pkg: conduit/server, desc: declare an interface and let the server supply it}
            - {pkg: conduit/cli, desc: only main imports cli}
            - {pkg: conduit/tui, desc: only cli imports the TUI}
        models:
          files: ["${base-path}/supervisor/**", "${base-path}/keeper/**"]
          deny:
            - {pkg: conduit/agent, desc: a model can only propose}
            - {pkg: conduit/server, desc: a model can only propose}
            - {pkg: conduit/ptyhost, desc: a model can only propose}
        emulator:
          files: [$all, "!${base-path}/vterm/grid.go"]
          deny:
            - {pkg: github.com/hinshun/vt10x, desc: vterm/grid.go alone knows vt10x}
  exclusions:
    rules:
      - linters: [staticcheck] # it does not know this option of JSON v2
        text: "unknown .embed. tag option"
      - linters: [errcheck]
        text: "Error return value of `.*Close` is not checked"

formatters:
  enable: [gofumpt, goimports]
  settings:
    gofumpt:
      module-path: conduit
    goimports:
      local-prefixes: [conduit]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
