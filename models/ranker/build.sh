#!/usr/bin/env bash
# Retrains ranker.json. The corpora and the table of entities must be in ../shared/data.
set -euo pipefail
cd "$(dirname "$0")/../.."
dateline=${DATELINE:-target/release/dateline}

models/starter/build.sh
"$dateline" kb build -o runs/kb/places --table runs/places.tsv models/starter/well-known.tsv
"$dateline" kb build -o runs/kb/entities --table ../shared/data/kb/entities.tsv.gz
"$dateline" train models/ranker/recipe.toml -o models/ranker
