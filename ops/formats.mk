.PHONY: browser test-browser picture fuzz bench-reading

FUZZ_SECONDS ?= 600

tests/browser/node_modules: tests/browser/package.json
	@command -v npm >/dev/null || { printf 'error: Node.js 26 is missing\nhelp: install it from https://nodejs.org\n' >&2; exit 1; }
	cd tests/browser && npm install --no-package-lock --silent
	@touch $@

browser: tests/browser/node_modules
	@ops/fetch-chromium

test-setup: browser

test-browser: build browser ## Test the HTML page in headless Chromium
	node --test tests/browser/page.test.js

picture: build browser ## Take the README's picture again
	node tests/browser/picture.js

fuzz: setup ## Fuzz each reader for FUZZ_SECONDS
	FUZZ_SECONDS=$(FUZZ_SECONDS) cargo test --release --locked --workspace --test formats fuzz:: -- --nocapture

bench-reading: build ## Time reading and segmenting, and the refusal of bombs (needs ../shared)
	$(PYTHON) benches/reading.py
