GO ?= go
EXE := $(shell $(GO) env GOEXE)

.PHONY: build test test-race test-engines test-windows test-clients test-model lint cross release test-install demo bench eval stress

build:
	CGO_ENABLED=0 $(GO) build -trimpath -ldflags=-s -o bin/kidglove$(EXE) ./cmd/kidglove

test:
	$(GO) test ./...

# The race detector needs a C compiler. It would spend minutes on compiling the PDF reader, and on what runs on one
# goroutine: the crash simulations, the evaluation's checkers, and the packages of single document formats.
SEQUENTIAL = -e internal/dev/eval -e internal/dev/formulas -e document/internal/
test-race:
	CGO_ENABLED=1 $(GO) test -race -skip 'TestCrashAtEvery|TestEverySync|TestSaveBefore|TestWrittenDocuments' $$($(GO) list ./... | grep -v $(SEQUENTIAL))

# Each needs root on Debian, and starts an engine of its own. They have no network, so modules come first.
ENGINES ?= podman docker k8s
test-engines:
	$(GO) mod download
	for engine in $(ENGINES); do \
		bash scripts/engine.sh $$engine $(GO) test -count=1 -run TestEngine ./backend/sandbox/internal/engine ./backend/sandbox ./cmd/kidglove || exit; \
	done

test-windows:
	bash scripts/wine.sh

# Lints each client and runs it against the binary. They need Node.js 22, Python 3.11, Java 17 and Maven.
CLIENTS ?= conformance typescript python spring-ai eino
test-clients: build
	for client in $(CLIENTS); do bash clients/$$client/check.sh || exit; done

# Downloads a model of 270 MB, converts it and has a real engine answer under a schema. It installs an engine if need be.
test-model: build
	GO=$(GO) bash scripts/test-model.sh

lint:
	GOOS=darwin GOARCH=arm64 $(GO) vet ./...
	for os in linux windows; do GOOS=$$os golangci-lint run || exit; done
	shellcheck -x .ci/run scripts/*.sh clients/*/check.sh

cross:
	for target in windows/amd64 darwin/arm64; do \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} $(GO) build ./... || exit; \
	done

# Archives and SHA256SUMS, in dist/. For fewer than all six: make release TARGETS="linux/amd64"
release:
	GO=$(GO) $(GO) run ./internal/dev/release $(TARGETS)

# Installs the last commit from an archive and with go install, and has each do the weekly job.
test-install:
	GO=$(GO) TEST_INSTALL=1 $(GO) test -count=1 -timeout 30m -run TestInstall ./internal/dev/release

demo: build
	bash scripts/demo.sh

# For example: make bench BENCHFLAGS="-runs 3 -only server"
bench: build
	GO=$(GO) bash scripts/bench.sh $(BENCHFLAGS)

# Uses your model if you have configured one, else the local one. For example: make eval EVALFLAGS="-set tuning -- --model deepseek"
eval: build
	GO=$(GO) bash scripts/eval.sh -kidglove bin/kidglove$(EXE) $(EVALFLAGS)

# Linux, with root or user namespaces. The limits take 10 GB of disk, and older formats need LibreOffice.
# A short form: make stress STRESSTIME=45s STRESSFLAGS=
STRESSTIME ?= 10m
STRESSFLAGS ?= -long
stress:
	$(GO) test -count=1 -timeout 0 -v ./internal/dev/stress -soak $(STRESSTIME) $(STRESSFLAGS)
