#!/usr/bin/env bash
# Rebuilds words.bin. Every knowledge base's entity vectors depend on it: see README.md before you do.
set -euo pipefail
cd "$(dirname "$0")/../.."
data=${1:-../shared/data}
words=$(mktemp)
trap 'rm -f "$words"' EXIT

curl --fail --silent --show-error --location --output "$words" \
    "${HF_ENDPOINT:-https://huggingface.co}/google-bert/bert-base-uncased/resolve/main/vocab.txt"
cargo run --release --example distil-vectors -- models/vectors/words.bin "$words" \
    "$data"/hipe/{hipe2020-{train-de,train-fr.v0.9,dev-en},newseye-dev2-{de,fr},letemps-dev-fr,topres19th-train-en}.tsv \
    "$data"/europeana/enp_{DE.lft,DE.onb,DE.sbb,FR.bnf}.bio
