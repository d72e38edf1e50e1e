# scripts/provide.sh puts what the machine lacks in .tools/bin.
export PATH := $(PATH):$(CURDIR)/.tools/bin

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS = -X github.com/atombench/atombench/harness.Version=$(VERSION)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# The chart that the README shows.
SAMPLE_CHART = stock-goodput.svg

# Examples with dependencies of their own are modules, which ./... does not reach.
MODULES = . $(patsubst %/go.mod,%,$(wildcard examples/*/go.mod))
each_module = status=0; for module in $(MODULES); do (cd $$module && $(1)) || status=1; done; exit $$status

LINT_VERSION = 2.12.2

.PHONY: acceptance libraries libraries-installed help build bench test lint cross mutate perf sample dist clean server browser

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/bench
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/bench

bench: server build ## Run the main job; ARGS='-c 16' passes flags
	bin/bench run $(ARGS)

test: server ## Run every test with the race detector, on $ATOMBENCH_SERVER or the server on PATH
	@scripts/provide.sh browser || skip=Chromium; \
	($(call each_module,go test -race $${skip:+-skip $$skip} ./...)) && \
	if [ -n "$$skip" ]; then echo 'NOT TESTED: the HTML report in a browser, since there is none that works.'; fi

lint: ## Run go vet and the pinned golangci-lint on all code, tests included
	@scripts/provide.sh linter $(LINT_VERSION)
	@$(call each_module,go vet ./... && golangci-lint-$(LINT_VERSION) run ./...)

# Nothing built here is run, so it need not be optimised.
cross: ## Check that the code compiles for macOS and Windows
	GOOS=darwin GOARCH=arm64 go build -gcflags='all=-N -l' ./...
	GOOS=windows GOARCH=amd64 go build -gcflags='all=-N -l' ./...

acceptance: server ## Run all of the acceptance tests, of which make test takes a sample
	ATOMBENCH_THOROUGH=1 go test -timeout 2h ./acceptance $(ARGS)

mutate: server ## Try every mechanical mutant of the sound strategies; takes ARGS
	go run ./tools/mutate $(ARGS)

perf: server ## Measure the harness itself, against redis-benchmark; takes ARGS
	@scripts/provide.sh redis-benchmark
	go run ./tools/perf $(ARGS)

sample: server build ## Regenerate docs/sample/ from a default run
	@scripts/sample.sh $(SAMPLE_CHART)

libraries: server build libraries-installed ## Regenerate the table of real libraries in docs/libraries.md
	cd examples/goredis && go build -o ../../.tools/bin/ .
	PATH=$(CURDIR)/.tools/python/bin:$$PATH NODE_PATH=$(CURDIR)/.tools/node/node_modules go run ./tools/libraries

libraries-installed:
	mkdir -p .tools/node && cp examples/drivers/node/package*.json .tools/node && cd .tools/node && npm ci --no-audit --no-fund
	test -x .tools/python/bin/python3 || micromamba create -q -y -p $(CURDIR)/.tools/python --override-channels -c conda-forge python=3.12 redis-py=7.4.0

dist: ## Build release archives and checksums into dist/; VERSION= names them
	@scripts/dist.sh '$(VERSION)' '$(LDFLAGS)' $(PLATFORMS)

clean: ## Remove bin/, dist/ and .tools/; saved runs stay
	rm -rf bin dist .tools

server browser:
	@scripts/provide.sh $@
