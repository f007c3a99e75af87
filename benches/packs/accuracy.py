"""F1 of `dateline teach` and `dateline adapt` on the public corpora. Run it as `python -m benches.packs.accuracy`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from statistics import mean, stdev
from typing import Any

from benches.packs.suites import BASE, SUITES, Row, Suites

ROOT = Path(__file__).resolve().parents[2]

type Counts = dict[str, float]


def summary(runs: list[Counts], pooled: bool) -> str:
    if pooled:
        hits, false, missed = (sum(run[count] for run in runs) for count in ["tp", "fp", "fn"])
        return f"{2 * hits / max(2 * hits + false + missed, 1):.3f} (tp {hits}, fp {false}, fn {missed})"
    scores = [run["f1"] for run in runs]
    spread = f" ± {stdev(scores):.3f}" if len(scores) > 1 else ""
    precision, recall = (mean(run[ratio] for run in runs) for ratio in ["precision", "recall"])
    return f"{mean(scores):.3f}{spread} (P {precision:.2f}, R {recall:.2f})"


def measure(row: Row, process: subprocess.Popen[str]) -> str:
    assert process.stdin and process.stdout
    answers: list[dict[str, Any]] = []
    for arguments, score in row.runs:
        trial = {"arguments": arguments, "score": score, "decodings": [it.split() for it in row.decodings]}
        print(json.dumps(trial), file=process.stdin, flush=True)
        answers.append(json.loads(process.stdout.readline() or '{"error": "dateline has stopped"}'))
        if "error" in answers[-1]:
            raise RuntimeError(answers[-1]["error"])
    lines, seconds = [], sum(answer["seconds"] for answer in answers)
    for index, decoding in enumerate(["", *row.decodings]):
        name, scores = " ".join(f"{row.name} {decoding}".split()), [answer["scores"][index] for answer in answers]
        lines.append(f"{name} | {summary(scores, row.pooled)} | {len(answers)} runs, {seconds:.0f} s")
    return "\n".join(lines)


def report(rows: Iterable[Row], command: list[str], processes: int) -> bool:
    """Prints each row as soon as it is measured, and returns whether all were."""

    def start() -> subprocess.Popen[str]:
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    idle: SimpleQueue[subprocess.Popen[str]] = SimpleQueue()
    for _ in range(processes):
        idle.put(start())

    def run(row: Row) -> bool:
        process = idle.get()
        try:
            print(measure(row, process) + "\n", end="", flush=True)
        except (RuntimeError, OSError) as error:
            print(f"{row.name} | failed: {error}\n", end="", flush=True)
            process.kill()
            process.wait()
            process = start()
            return False
        finally:
            idle.put(process)
        return True

    # The rows write their files as they are made, so all are made before any is read.
    with ThreadPoolExecutor(processes) as pool:
        outcomes = list(pool.map(run, list(rows)))
    while not idle.empty():
        idle.get().communicate()
    return all(outcomes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    parser.add_argument("--dateline", default=str(ROOT / "target/release/dateline"))
    parser.add_argument("--data", type=Path, default=ROOT / "../shared/data")
    parser.add_argument("--small", default="compact", help="the model of the suites that are not for a base-size one")
    parser.add_argument("--base", default=BASE, help="the base-size model")
    parser.add_argument("--repeats", type=int, default=5, help="the most draws or seeds in a row")
    parser.add_argument("--dev", action="store_true", help="score on development data")
    parser.add_argument("--words", type=int, help="score on a sample of this many words")
    parser.add_argument("--set", default="", help="settings for every row, such as 'steps=60 batch=200'")
    parser.add_argument("--threads", type=int, default=os.process_cpu_count(), help="of each process")
    parser.add_argument("--processes", type=int, default=1, help="several keep a GPU busy")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        suites = Suites(args.data, Path(scratch), args.small, args.base, args.repeats, args.dev, args.words, args.set)
        rows = (row for name in args.suites for row in SUITES[name](suites))
        sys.exit(not report(rows, [args.dateline, "trials", f"--threads={args.threads}"], args.processes))


if __name__ == "__main__":
    main()
