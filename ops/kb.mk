.PHONY: sparql-servers bench-kb

test-setup: sparql-servers

sparql-servers: setup
	@ops/fetch-sparql-servers

ENTITIES ?= 10000000

bench-kb: build ## Build a knowledge base from a generated dump of ENTITIES items, and time look-ups in it
	cargo bench --locked --workspace --bench kb_scale -- $(ENTITIES)
