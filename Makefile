GOLANGCI_LINT ?= golangci-lint
FUZZTIME ?= 20s

# The race detector needs a C compiler. CI never goes without it.
RACE ?= $(if $(CI)$(shell command -v "$$(go env CC)"),-race)

.PHONY: build run test test-agents lint fuzz bench eval-supervisor help

build: ## Build bin/conduit
	CGO_ENABLED=0 go build -trimpath -o bin/conduit .

run: build ## Build Conduit and open it; ARGS=demo shows the demo
	bin/conduit $(ARGS)

test: ## Run the unit tests and the stories; needs no network, key or root
	@command -v tmux >/dev/null || echo "tmux is not installed: the stories that need a terminal are skipped."
	$(if $(RACE),CGO_ENABLED=1) go test $(RACE) -parallel 4 -timeout 45m ./...

test-agents: ## Run the pinned real agent CLIs against a scripted model; ARGS go to the tests
	e2e/agents/run $(ARGS)

lint: ## Run golangci-lint, and go vet for Linux and macOS
	$(GOLANGCI_LINT) run ./...
	GOOS=linux go vet -tags agents ./...
	GOOS=darwin go vet -tags agents ./...

fuzz: ## Run every fuzz target for FUZZTIME
	@set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done

bench: build ## Measure Conduit beside tmux
	go run ./bench -conduit bin/conduit $(ARGS)

eval-supervisor: ## Score the Supervisor on model-labelled excerpts; calls your model providers
	go run ./supervisor/eval

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
