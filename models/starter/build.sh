#!/usr/bin/env bash
# Rebuilds kb.bin from public gazetteers and the links of the training corpora. Takes the corpora's folder.
set -euo pipefail
cd "$(dirname "$0")/../.."
data=${1:-../shared/data}
dateline=${DATELINE:-target/release/dateline}

mkdir -p runs
[ -s runs/places.tsv ] || { python3 models/starter/places.py >runs/places.part && mv runs/places.part runs/places.tsv; }
"$dateline" kb build -o models/starter --table runs/places.tsv models/starter/well-known.tsv --corpus \
    "$data"/hipe/hipe2020-{train-de,train-fr.v0.9,dev-en}.tsv \
    "$data"/hipe/newseye-{dev2-{de,fr,fi,sv},train-{fi,sv}}.tsv \
    "$data"/hipe/topres19th-train-en.tsv
