"""Checks dateline on CUDA against the CPU, and times it beside Hugging Face's pipeline in half precision.

`make gpu-check` packs this script with the binary, and runs it where there is a GPU.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent
# Half precision may tip a close call, and a mention then differs from fp32's.
LEAST_AGREEMENT = 0.99

type Mention = tuple[int, int, int, str]


def annotate(path: Path, *flags: str) -> tuple[float, list[str]]:
    """The seconds of the whole command, and its records."""
    command = [str(ROOT / "bin/dateline"), "annotate", str(path), "--stages=segment,recognize", *flags]
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        subprocess.run(command, stdout=output, check=True)
        seconds = time.perf_counter() - started
        output.seek(0)
        return seconds, [line.decode() for line in output]


def mentions(records: list[str]) -> dict[Mention, float]:
    found = ((number, it) for number, record in enumerate(records) for it in json.loads(record)["mentions"])
    return {(number, it["start"], it["end"], it["type"]): it["confidence"] for number, it in found}


def agrees(model: str, sample: Path, device: str) -> bool:
    cpu, cuda = (
        mentions(annotate(sample, f"--model={model}", *flags)[1])
        for flags in (["--device=cpu", "--precision=fp32"], [f"--device={device}"])
    )
    shared = cpu.keys() & cuda.keys()
    agreement, gap = 2 * len(shared) / (len(cpu) + len(cuda)), max(abs(cpu[it] - cuda[it]) for it in shared)
    print(f"{model}: F1 {agreement:.4f} against the CPU's {len(cpu)} mentions; confidence differs by {gap:.3f} at most")
    return agreement >= LEAST_AGREEMENT


def our_rate(model: str, sample: Path, words: int, device: str, copies: int) -> float:
    """Start-up is the time of one copy, and is left out."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as many:
        many.write(sample.read_text() * (copies + 1))
        many.flush()
        flags = [f"--model={model}", f"--device={device}"]
        once, all_copies = (annotate(it, *flags)[0] for it in (sample, Path(many.name)))
    rate = words * copies / (all_copies - once)
    print(f"{model}: {rate:,.0f} words/s on {words * copies:,} words, after {once:.1f} s to start", flush=True)
    return rate


def peer_rate(model: str, sentences: list[str], words: int, device: str) -> float:
    flags = [f"--model={model}", f"--device={device}", f"--threads={os.cpu_count()}", "--batches", "32", "128"]
    peer = "hugging-face" if device == "cpu" else "hugging-face-fp16"
    command = [sys.executable, str(ROOT / "benches/peers/tagger.py"), peer, *flags]
    seconds = subprocess.check_output(command, input=json.dumps(sentences) + "\n" * 5, text=True).split()
    rate = words / median(map(float, seconds[2:]))
    print(f"Hugging Face's pipeline: {rate:,.0f} words/s", flush=True)
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", default="dslim/bert-base-NER", help="a tagger that both dateline and the peer run")
    parser.add_argument("--compact", default=str(ROOT / "models/compact"))
    parser.add_argument("--device", default="cuda", help="cpu tries the script where there is no GPU")
    parser.add_argument("--copies", type=int, default=100, help="how many times dateline reads the sample")
    arguments = parser.parse_args()
    sample, device = ROOT / "sample.jsonl", arguments.device
    records = map(json.loads, annotate(sample, f"--model={arguments.compact}", f"--device={device}")[1])
    sentences = [it["text"][span["start"] : span["end"]] for it in records for span in it["sentences"]]
    words = sum(len(sentence.split()) for sentence in sentences)

    verdicts = [agrees(model, sample, device) for model in (arguments.compact, arguments.base)]
    our_rate(arguments.compact, sample, words, device, 2 * arguments.copies)
    ours = our_rate(arguments.base, sample, words, device, arguments.copies)
    theirs = peer_rate(arguments.base, sentences, words, device)
    print(f"on the same encoder, dateline is {ours / theirs:.1f} times as fast")
    if not all(verdicts):
        raise SystemExit("error: CUDA and the CPU disagree")


if __name__ == "__main__":
    main()
