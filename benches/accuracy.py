"""Recognition scores on hipe2020: each layer, each decade, under noise, and the calibration of the confidence."""

import argparse
import json
import os
import random
import string
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DATELINE = os.environ.get("DATELINE", ROOT / "target/release/dateline")
BINS = 10

type Record = dict[str, Any]


def dateline(*arguments: str | Path, stdin: str | None = None) -> str:
    command = [DATELINE, *arguments]
    run = subprocess.run(command, input=stdin, text=True, capture_output=True, check=False)
    if run.returncode != 0:
        raise SystemExit(run.stderr)
    return run.stdout


def records(lines: str) -> list[Record]:
    return [json.loads(line) for line in lines.split("\n") if line]


def key(mention: Record) -> tuple[int, int, str]:
    return mention["start"], mention["end"], mention["type"]


def count(gold: Record, found: Record) -> Counter[str]:
    expected, given = ({key(mention) for mention in record["mentions"]} for record in (gold, found))
    return Counter(right=len(expected & given), expected=len(expected), given=len(given))


def f1(counts: Counter[str]) -> float:
    return 2 * counts["right"] / max(1, counts["expected"] + counts["given"])


def corrupt(text: str, share: float, rng: random.Random) -> str:
    """Replaces that share of the letters and digits by any other letter, so that every offset stays true."""
    letters = string.ascii_lowercase
    return "".join(rng.choice(letters.replace(c, "")) if c.isalnum() and rng.random() < share else c for c in text)


def calibration_error(mentions: list[tuple[float, bool]]) -> float:
    """The mean gap between confidence and the share that is right, over bins of equal width."""
    gaps: defaultdict[int, float] = defaultdict(float)
    for confidence, right in mentions:
        gaps[min(int(confidence * BINS), BINS - 1)] += confidence - right
    return sum(map(abs, gaps.values())) / len(mentions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to `dateline annotate`.")
    parser.add_argument("--test", action="store_true", help="score the test sets: once for each released model")
    parser.add_argument("--noise", action="store_true", help="also with 2%% and 5%% of the characters corrupted")
    arguments, flags = parser.parse_known_args()
    annotate = ["annotate", "--stages=segment,recognize", *flags]

    decades: defaultdict[str, Counter[str]] = defaultdict(Counter)
    confidences: list[tuple[float, bool]] = []
    for name in ["test-de", "test-fr", "test-en"] if arguments.test else ["dev-de", "dev-fr"]:
        path = ROOT / f"../shared/data/hipe/hipe2020-{name}.tsv"
        gold = records(dateline("annotate", path, "--stages=segment", "--gold-mentions"))
        lines = dateline(*annotate, path)
        table = dateline("annotate", "-", "--stages=fewshot", "--format=hipe", stdin=lines)
        for layer in json.loads(dateline("eval", path, "-", "--json", stdin=table))["recognition"]:
            strict, fuzzy = layer["all"]["strict"], layer["all"]["fuzzy"]
            print(f"{name} {layer['column']:15} strict {strict['f1']:.3f}, fuzzy {fuzzy['f1']:.3f}", flush=True)

        for truth, found in zip(gold, records(lines), strict=True):
            decades[truth["date"][:3] + "0s"] += count(truth, found)
            expected = set(map(key, truth["mentions"]))
            confidences += [(mention["confidence"], key(mention) in expected) for mention in found["mentions"]]
        for share in [0.02, 0.05] if arguments.noise else []:
            rng = random.Random(1)
            noisy = "".join(json.dumps({"text": corrupt(truth["text"], share, rng)}) + "\n" for truth in gold)
            counts = sum(map(count, gold, records(dateline(*annotate, "-", stdin=noisy)), strict=True), Counter[str]())
            print(f"{name} with {share:.0%} of the characters corrupted: {f1(counts):.3f}", flush=True)

    for decade, counts in sorted(decades.items()):
        print(f"{decade}: {f1(counts):.3f} on {counts['expected']} mentions")
    print(f"calibration error: {calibration_error(confidences):.3f} on {len(confidences)} mentions")


if __name__ == "__main__":
    main()
