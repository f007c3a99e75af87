"""The ablations of paper 001 on the dev sets: short runs that each put an untrained head on `compact`'s encoder."""

import argparse
import json
import shutil
import tempfile
import time
import tomllib
from pathlib import Path

from accuracy import ROOT, dateline

RECIPE = ROOT / "models/compact.toml"
ROWS = {
    "two stacked blocks": [],
    "one": ["network.stacked_blocks=1"],
    "none": ["network.stacked_blocks=0"],
    "two, and 6,000 words added to the vocabulary": ["vocabulary.size=60000", "vocabulary.new_words=6000"],
}


def encoder_of(model: Path, folder: Path) -> Path:
    """Training keeps no part of a head that has another shape than the one it wants."""
    copy = shutil.copytree(model, folder / "encoder")
    manifest = json.loads((copy / "model.json").read_text())
    manifest["shape"]["stack"]["inner"] += 1
    (copy / "model.json").write_text(json.dumps(manifest))
    return copy


def score(model: Path, gold: Path, threads: str) -> float:
    found = dateline("annotate", gold, "--stages=segment,recognize", "--format=hipe", "--model", model, threads)
    return float(
        json.loads(dateline("eval", gold, "-", "--json", stdin=found))["recognition"][0]["all"]["strict"]["f1"]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default=ROOT / "models/compact")
    parser.add_argument("--epochs", type=float, default=0.4)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    shipped, threads = tomllib.loads(RECIPE.read_text()), f"--threads={args.threads}"
    train, dev = ([(RECIPE.parent / it).resolve() for it in shipped[part]] for part in ("train", "dev"))

    with tempfile.TemporaryDirectory() as scratch:
        recipe, trained = Path(scratch, "recipe.toml"), Path(scratch, "trained")
        settings = {
            "name": "ablation",
            "languages": shipped["languages"],
            "base": encoder_of(args.model, Path(scratch)),
            "train": train,
            "training.epochs": args.epochs,
            "training.batch": 300,
            "training.head_learning_rate": 1.5e-3,
            "training.dropout": 0.0,
        }
        recipe.write_text("".join(f"{key} = {json.dumps(value, default=str)}\n" for key, value in settings.items()))
        for name, changes in ROWS.items():
            started = time.perf_counter()
            dateline("train", recipe, "-o", trained, threads, *(f"--set={change}" for change in changes))
            seconds = time.perf_counter() - started
            scores = " ".join(f"{score(trained, gold, threads):.3f}" for gold in dev)
            print(f"{name}: {scores}, after {seconds:.0f} s of training", flush=True)


if __name__ == "__main__":
    main()
