# `make help` lists the targets. Whatever they fetch goes into .deps/.

# auto takes the CUDA build of libtorch where there is an NVIDIA GPU, and the CPU build elsewhere.
LIBTORCH_FLAVOUR ?= auto
PYTHON ?= python3
DATELINE := target/release/dateline

.DEFAULT_GOAL := build
.PHONY: help setup build run test test-setup test-shared lint

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 16

setup: ## Check the tools, and fetch libtorch unless LIBTORCH names one
	@ops/check-tools
	@$(if $(LIBTORCH),true,$(PYTHON) ops/fetch_libtorch.py $(LIBTORCH_FLAVOUR))

build: setup ## Build target/release/dateline
	cargo build --release --locked --workspace

run: build ## Show the entities of the example page
	$(DATELINE) annotate examples/gazette.alto.xml --date 1858-12-07 --format table

test-setup: setup

test: test-setup ## Run the tests
	cargo test --release --locked --workspace
	node --test tests/browser/page.test.js

test-shared: test-setup ## Run the checks that need ../shared or the Hugging Face Hub
	cargo test --release --locked --workspace --tests -- --ignored

.deps/lint/bin/ruff: ops/lint-requirements.txt
	$(PYTHON) -m venv .deps/lint
	.deps/lint/bin/pip install --quiet -r $<
	@touch $@

SCRIPTS = $(shell git grep -lE '^#!.*\b(ba)?sh\b')

lint: setup .deps/lint/bin/ruff ## Run rustfmt, clippy, ruff, mypy and shellcheck
	cargo fmt --all --check
	cargo clippy --release --locked --workspace --all-targets -- -D warnings
	.deps/lint/bin/ruff check
	.deps/lint/bin/ruff format --check
	.deps/lint/bin/mypy $(shell git ls-files '*.py')
	.deps/lint/bin/shellcheck $(SCRIPTS)

include $(wildcard ops/*.mk)
