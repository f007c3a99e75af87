"""Words per second of `dateline annotate` on real pages: beside BERT-base taggers, and from one article to 10,000."""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
DATELINE = os.environ.get("DATELINE", ROOT / "target/release/dateline")
OCR = ROOT / "../shared/data/ocr"
PAGES = [
    OCR / "alto/europeana_berliner_tageblatt_1925.xml",
    OCR / "alto/europeana_latin1_de.xml",
    OCR / "alto/bnf_excelsior_1910.xml.gz",
    OCR / "alto/ndnp_lancaster_1880.xml",
]
SMALL_PAGE = ROOT / "crates/formats/tests/formats/samples/page-2.xml"
SHORT_PAGE = OCR / "alto/onb_1772.xml"
ARTICLE = ROOT / "examples/gazette.alto.xml"
READERS = {
    "ALTO": "alto/ndnp_openoni_docworks.xml",
    "METS": "mets/bl_0002647_1824",
    "PAGE": "page",
    "hOCR": "hocr",
    "ABBYY": "abbyy",
    "impresso": "impresso/GDL-1799.head40.jsonl",
    "text": "text",
    "HIPE": "../hipe/hipe2020-dev-de.tsv",
}
WRITERS = ["jsonl", "entities", "hipe", "conll", "csv", "table", "iiif", "impresso", "html"]
PEERS = ["hugging-face", "hugging-face-bf16", "onnx-runtime", "hugging-face-small", "onnx-runtime-small"]


class Run(NamedTuple):
    seconds: float
    megabytes: float


def sentences(*paths: Path) -> list[str]:
    lines = subprocess.check_output([DATELINE, "annotate", "--stages=segment", *paths], stderr=subprocess.DEVNULL)
    records = map(json.loads, lines.splitlines())
    return [it["text"][span["start"] : span["end"]] for it in records for span in it["sentences"]]


def count_words(*paths: Path) -> int:
    return sum(len(sentence.split()) for sentence in sentences(*paths))


def annotate(*arguments: str | Path) -> Run:
    """The whole command, from files to JSONL."""
    started = time.perf_counter()
    command = [DATELINE, "annotate", "--device=cpu", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"error: `{' '.join(map(str, command))}` failed")
    return Run(time.perf_counter() - started, usage.ru_maxrss / 1024)


def without_start_up(*flags: str) -> float:
    """The seconds that the pages add to a run on no text."""
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as word:
        print("Bern", file=word, flush=True)
        return annotate(*flags, *PAGES).seconds - annotate(*flags, word.name).seconds


def start_peer(*arguments: str, text: list[str]) -> Callable[[], float]:
    """Loads a peer. Each call of the result has it tag the text once, and gives the seconds."""
    python = os.environ.get("PEER_PYTHON", ROOT / ".deps/peers/bin/python")
    command = [python, ROOT / "benches/peers/tagger.py", *arguments]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(line: str) -> float:
        assert process.stdin and process.stdout
        print(line, file=process.stdin, flush=True)
        return float(process.stdout.readline())

    ask(json.dumps(text))
    return partial(ask, "")


def with_every_block_on_subwords(folder: Path) -> Path:
    """The bundled model as a plain BERT would compute it, which is the shape of the small peers."""
    model = shutil.copytree(ROOT / "models/compact", folder / "plain")
    manifest = json.loads((model / "model.json").read_text())
    manifest["shape"]["subword_blocks"] = manifest["shape"]["encoder"]["blocks"]
    (model / "model.json").write_text(json.dumps(manifest))
    return model


def compare(folder: Path, threads: int, peers: list[str], rounds: int) -> None:
    words, ours = count_words(*PAGES), partial(without_start_up, f"--threads={threads}")
    tagging = "--stages=segment,recognize"
    runners: dict[str, Callable[[], float]] = {
        "dateline, pages to links": ours,
        "dateline, one thread": partial(without_start_up, "--threads=1"),
        "dateline, recognition": partial(ours, tagging),
        "dateline, recognition in the small peers' shape": partial(
            ours, tagging, f"--model={with_every_block_on_subwords(folder)}"
        ),
    }
    runners |= {peer: start_peer(peer, f"--threads={threads}", text=sentences(*PAGES)) for peer in peers}
    timings = [[run() for run in runners.values()] for _ in range(rounds)]
    seconds = [median(column) for column in zip(*timings, strict=True)]
    print(f"{len(PAGES)} pages, {words:,} words, {threads} threads, the median of {rounds} rounds")
    for name, own in zip(runners, seconds, strict=True):
        print(f"{name:50} {words / own:8,.0f} words/s; the pipeline is {own / seconds[0]:5.1f} times as fast")


def scale(folder: Path, threads: int) -> None:
    def report(name: str, words: int, *arguments: str | Path) -> None:
        seconds, megabytes = annotate(f"--threads={threads}", *arguments)
        print(f"{name:34} {words:10,} words {seconds:7.2f} s {words / seconds:7,.0f} words/s {megabytes:5.0f} MB")

    def copies(pages: list[Path], count: int) -> tuple[int, Path]:
        target = Path(tempfile.mkdtemp(dir=folder))
        for number in range(count):
            page = pages[number % len(pages)]
            page.copy(target / f"{number}-{page.name}")
        return count_words(*pages) * count // len(pages), target

    report("one article", count_words(ARTICLE), ARTICLE)
    report("one page", count_words(PAGES[1]), PAGES[1])
    report("20 pages", *copies(PAGES, 20))
    report("1,000 short real pages", *copies([SHORT_PAGE], 1000))
    report("1,000 pages of a few words", *copies([SMALL_PAGE], 1000))
    report("10,000 pages of a few words", *copies([SMALL_PAGE], 10_000))
    for precision in ["auto", "int8"]:
        flags = ["--model=large", f"--precision={precision}"]
        report(f"one page, large, {precision}", count_words(PAGES[1]), *flags, PAGES[1])


def features(folder: Path, threads: int) -> None:
    """Each part runs without the model, over enough copies to outlast start-up, which is left out."""

    def report(name: str, words: int, *arguments: str | Path) -> None:
        seconds, megabytes = annotate(f"--threads={threads}", *arguments)
        print(f"{name:34} {words / (seconds - start):12,.0f} words/s {megabytes:5.0f} MB", flush=True)

    start = annotate("--stages=segment", SMALL_PAGE).seconds
    for name, source in READERS.items():
        words, target = count_words(OCR / source), folder / name
        count = 600_000 // words
        for number in range(count):
            (target / str(number)).mkdir(parents=True)
            copy = (OCR / source).copy_into(target / str(number))
            # These state their ids, and no two documents may share one.
            if copy.suffix in (".jsonl", ".tsv"):
                copy.chmod(0o644)
                copy.write_bytes(re.sub(rb'(document_id = |"id": ?")', rb"\g<1>n%d" % number, copy.read_bytes()))
        report(f"reading {name}", words * count, "--stages=segment", target)

    records = [json.loads(it) for it in subprocess.check_output([DATELINE, "annotate", *PAGES]).splitlines()]
    many, words = folder / "records.jsonl", 20 * count_words(*PAGES)
    many.write_text("".join(json.dumps(it | {"id": f"{it['id']}-{n}"}) + "\n" for n in range(20) for it in records))
    for name in WRITERS:
        flags = [f"--format={name}", "-o", str(folder / f"as-{name}")]
        flags += ["--canvas=https://example.org/{folder}/{file}", "--dpi=300"] if name == "iiif" else []
        report(f"records to {name}", words, "--stages=fewshot", many, *flags)

    kb, table = folder / "kb", OCR / "../kb/entities.tsv.gz"
    subprocess.run([DATELINE, "kb", "build", "--table", table, "-o", kb], check=True)
    # The ALTO writer needs the pages themselves, so it is timed behind the model.
    runs = {"the starter": [], "241,000 entities": [f"--kb={kb}"], "to ALTO": ["--format=alto", f"-o{folder}/tagged/"]}
    start = annotate(SMALL_PAGE).seconds
    for name, flags in runs.items():
        report(f"pages to links, {name}", count_words(*PAGES), *flags, *PAGES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["compare", "scale", "features"])
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    # Without the instruction, bf16 is many times slower than fp32.
    worthwhile = [peer for peer in PEERS if "bf16" not in peer or "bf16" in Path("/proc/cpuinfo").read_text()]
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=worthwhile)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.what == "compare":
            compare(Path(folder), arguments.threads, arguments.peers, arguments.rounds)
        elif arguments.what == "features":
            features(Path(folder), arguments.threads)
        else:
            scale(Path(folder), arguments.threads)


if __name__ == "__main__":
    main()
