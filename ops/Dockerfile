# syntax=docker/dockerfile:1
# From the repository's root:
#   docker build -f ops/Dockerfile -t dateline:cpu .
#   docker build -f ops/Dockerfile -t dateline:cuda --build-arg FLAVOUR=cuda .
# PyTorch's wheels bring the CUDA libraries, so both images have the same base. The host supplies the driver.

FROM rust:1.100-trixie AS rust

FROM python:3.15-trixie AS build
ARG FLAVOUR=cpu
ENV RUSTUP_HOME=/usr/local/rustup CARGO_HOME=/usr/local/cargo PATH=/usr/local/cargo/bin:$PATH
COPY --from=rust /usr/local/rustup /usr/local/rustup
COPY --from=rust /usr/local/cargo /usr/local/cargo
WORKDIR /opt/dateline
COPY ops/fetch_libtorch.py ops/
RUN python3 ops/fetch_libtorch.py "$FLAVOUR"
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=target \
    cargo build --release --locked --bin dateline \
    && install -s target/release/dateline /usr/local/bin/ \
    && rm -r .deps/libtorch/include

FROM debian:trixie-slim
# Debian keeps only the current version of a package, so a pinned one would soon be gone.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libssl3t64 libstdc++6 zlib1g \
    && rm -rf /var/lib/apt/lists/*
# The binary looks for libtorch where it was when it was built.
COPY --from=build /opt/dateline/.deps /opt/dateline/.deps
COPY --from=build /usr/local/bin/dateline /usr/local/bin/
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility DATELINE_LISTEN=0.0.0.0:9464
EXPOSE 9464
USER 10001:10001
ENTRYPOINT ["dateline"]
CMD ["worker"]
