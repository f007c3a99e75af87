.PHONY: package install-check licences

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
PACKAGE := dateline-$(VERSION)-$(shell uname -m)-linux

package: build ## Leave in dist/ a tarball that runs wherever it is unpacked
	ops/package $(DATELINE) dist/$(PACKAGE)

install-check: package ## Run the example from the tarball, and from `cargo install --git`
	ops/check-install dist/$(PACKAGE).tar.gz

.deps/licences/bin/cargo-deny:
	micromamba create --quiet --yes --prefix $(abspath .deps/licences) --channel conda-forge cargo-deny

licences: .deps/licences/bin/cargo-deny ## Check every crate's licence against deny.toml (needs micromamba)
	$< --locked check licenses
