GOLANGCI_LINT ?= golangci-lint
FUZZTIME ?= 20s

# The race detector needs a C compiler. CI never goes without it.
RACE ?= $(if $(CI)$(shell command -v "$$(go env CC)"),-race)
GO_TEST = $(if $(RACE),CGO_ENABLED=1) go test $(RACE)
E2E = conduit/e2e conduit/e2e/upgrade

# Without .git there is no version here, and cli/version.go has what git archive left.
ifneq ($(wildcard .git),)
VERSION ?= $(shell tools/release/version.sh)
SOURCE_DATE_EPOCH ?= $(shell git log -1 --no-show-signature --format=%ct)
endif
BUILD = -trimpath -buildvcs=false -ldflags '-X conduit/cli.version=$(VERSION)'
RELEASE = CGO_ENABLED=0 SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) go run $(BUILD) ./tools/release
HAVE_GO = $(shell command -v go)
TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: all build run install uninstall dist test test-unit test-e2e test-agents test-versions test-models test-install soak lint fuzz bench eval-supervisor help

all: build ## Build all that install needs: bin/conduit, the man page and the completions
	rm -rf bin/share
	$(RELEASE) share bin

build: ## Build bin/conduit
	$(if $(HAVE_GO),,$(error Go 1.26 is needed, and there is no go on the PATH))
	CGO_ENABLED=0 go build $(BUILD) -o bin/conduit .

# Root often has no Go, so `make && sudo make install` installs what is built.
install: $(if $(HAVE_GO),all,$(if $(wildcard bin/share),,all)) ## Install under PREFIX (~/.local; for root /usr/local) and DESTDIR
	@CONDUIT_FILES=bin CONDUIT_BINARY=bin/conduit tools/release/install.sh

uninstall: ## Remove what install put under PREFIX; settings and state stay
	@tools/release/install.sh uninstall

dist: ## Write archives, .debs, .rpms and SHA256SUMS to dist/; takes TARGETS, VERSION, MAINTAINER
	$(if $(HAVE_GO),,$(error Go 1.26 is needed, and there is no go on the PATH))
	rm -rf dist
	$(RELEASE) dist dist $(TARGETS)

run: build ## Build Conduit and open it; ARGS=demo shows the demo
	bin/conduit $(ARGS)

test: test-unit test-e2e ## Run the unit and end-to-end tests; needs no network, key or root

test-unit: ## Run the tests that need neither the conduit binary nor tmux, in under a minute
	$(GO_TEST) $$(go list ./... | grep -vxF $(E2E:%=-e %))

test-e2e: ## Run the tests that drive the binary
	@command -v tmux >/dev/null || echo "tmux is not installed: the tests that need a terminal are skipped."
	$(GO_TEST) -parallel 4 -timeout 45m $(E2E)

test-agents: ## Run the pinned real agent CLIs against a scripted model; ARGS go to the tests
	e2e/agents/run $(ARGS)

test-versions: ## Run the main tests against the oldest and the newest agent CLIs; SETS=oldest runs one set
	e2e/agents/run-versions $(ARGS)

test-models: ## Run Luna, the Supervisor, the checker and voice on llama.cpp and whisper.cpp
	e2e/models/run $(ARGS)

test-install: ## Install from an archive, a .deb and a clone, and run the main job unprivileged
	e2e/install/run $(ARGS)

soak: ## Load one server for two minutes and check that it leaks nothing; ARGS='-soak 10m -seed 7'
	go test -tags soak -count=1 -timeout 0 -v -run '^TestSoak$$' ./e2e $(ARGS)

lint: ## Run golangci-lint, and go vet for Linux and macOS
	$(GOLANGCI_LINT) run ./...
	GOOS=linux go vet -tags agents,models,soak ./...
	GOOS=darwin go vet -tags agents,models,soak ./...

fuzz: ## Run every fuzz target for FUZZTIME
	@set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done

bench: build ## Measure Conduit beside tmux and zellij
	go run ./tools/bench -conduit bin/conduit $(ARGS)

eval-supervisor: ## Score the Supervisor on model-labelled turn records; calls your model providers
	go run ./tools/supervisor-eval $(ARGS)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
