.PHONY: bench bench-scale bench-features accuracy ablations gpu-pack gpu-check

# ONNX Runtime has no build for Python 3.15, so the peers run on the version in benches/peers/.python-version.
.deps/peers/ready: benches/peers/requirements.txt
	cd benches/peers && python$$(cat .python-version) -m venv $(abspath .deps/peers)
	.deps/peers/bin/pip install --quiet --no-compile -r $<
	@touch $@

bench: build .deps/peers/ready ## Time the pipeline beside BERT-base taggers (fetches 6 GB; needs ../shared)
	$(PYTHON) benches/speed.py compare
	cargo bench --locked --workspace --bench encoder

bench-scale: build ## Time and memory from one article to 10,000 pages (needs ../shared)
	$(PYTHON) benches/speed.py scale

bench-features: build ## Time each reader and writer, a large knowledge base, and the library (needs ../shared)
	$(PYTHON) benches/speed.py features
	cargo bench --locked --workspace --bench library -- $(wildcard ../shared/data/ocr/hocr/*)

accuracy: build ## Score the embedded model on the dev sets (needs ../shared)
	$(PYTHON) benches/accuracy.py --noise

ablations: build ## Train with and without the stacked blocks and a richer vocabulary (needs ../shared)
	$(PYTHON) benches/ablations.py

GPU_CHECK := dist/gpu-check
GPU_SAMPLE ?= $(wildcard ../shared/data/hipe/hipe2020-dev-de.tsv) examples/gazette.alto.xml

gpu-pack: setup ## Pack what a GPU machine needs for the check into dist/gpu-check.tar.gz
	cargo build --release --locked --no-default-features --target-dir target/unbundled
	rm -rf $(GPU_CHECK) && mkdir -p $(addprefix $(GPU_CHECK)/,bin benches/peers models)
	strip -o $(GPU_CHECK)/bin/dateline target/unbundled/release/dateline
	cp benches/gpu.py $(GPU_CHECK)/benches && cp benches/peers/tagger.py $(GPU_CHECK)/benches/peers
	cp -r models/compact $(GPU_CHECK)/models
	$(GPU_CHECK)/bin/dateline annotate --stages segment $(GPU_SAMPLE) | $(PYTHON) -c \
	    'import json, sys; [print(json.dumps({"text": json.loads(line)["text"]})) for line in sys.stdin]' \
	    > $(GPU_CHECK)/sample.jsonl
	tar -C dist -czf $(GPU_CHECK).tar.gz gpu-check

gpu-check: gpu-pack .deps/peers/ready ## Check CUDA against the CPU, and time it beside Hugging Face's pipeline
	.deps/peers/bin/python $(GPU_CHECK)/benches/gpu.py $(GPU_FLAGS)
