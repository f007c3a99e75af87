.PHONY: kafka kcat stream chaos schemas bench-stream check-ops

STREAM_TEST := cargo test --release --locked --workspace --test stream --

kafka:
	@ops/fetch-kafka >/dev/null

.deps/examples/ready: examples/requirements.txt
	$(PYTHON) -m venv .deps/examples
	.deps/examples/bin/pip install --quiet -r $<
	@touch $@

test-setup: kafka .deps/examples/ready kcat

kcat:
	@command -v kcat >/dev/null || { printf 'error: kcat is missing\nhelp: sudo apt install kcat\n' >&2; exit 1; }

stream: build kafka ## Run a broker and workers on this machine, and send the example page through
	@ops/stream-demo

chaos: build kafka ## Send 10,000 documents through workers and a broker that keep failing; CHAOS_SEED varies it
	CHAOS_FULL=1 $(STREAM_TEST) chaos:: --nocapture --test-threads 1

schemas: setup ## Write schemas/ from the types
	WRITE_SCHEMAS=1 $(STREAM_TEST) the_schemas_are

bench-stream: build kafka ## Time the Kafka workers beside annotate (needs ../shared)
	cargo bench --locked --workspace --bench stream -- ../shared/data/hipe/hipe2020-dev-fr.tsv

check-ops: ## Check the container, Compose, Kubernetes and alert files with their own tools (needs micromamba, promtool)
	@ops/check-deployment
