"""What a pack costs: the time to make it, the time that it adds to `annotate`, and its false mentions on real pages."""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benches.packs import corpora

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "../shared/data"
FIVE_TYPES = {"album", "award", "band", "musicalartist", "musicgenre"}
PAGES = ["hipe2020-dev-de", "hipe2020-dev-fr", "topres19th-dev-en"]
# A document that has one of these may name a ship.
SEA_WORDS = (
    "schiff dampfer brigg kreuzer fregatte flotte bord yacht navire vapeur paquebot croiseur frégate vaisseau bateau "
    "cuirassé escadre brick ship steamer schooner brig vessel barque frigate boat fleet sailed"
)


@dataclass
class Run:
    output: str
    clock: float
    processor: float

    def __str__(self) -> str:
        return f"{self.clock:.0f} s ({self.processor:.0f} s of processor time)"


@dataclass
class Bench:
    dateline: str
    threads: int
    # Of each language's pages.
    words: int
    scratch: Path

    def run(self, *arguments: str | Path) -> Run:
        started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [self.dateline, *arguments, f"--threads={self.threads}", "--device=cpu"]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode != 0:
            raise SystemExit(run.stderr)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Run(run.stdout, time.perf_counter() - started, processor)

    def teach(self) -> None:
        sentences = corpora.keep_types(corpora.read(DATA / "crossner/music/train.txt"), FIVE_TYPES)
        examples = corpora.write(self.scratch / "five.conll", corpora.draw(sentences, 5, 0))
        print("teach, five types of five examples:", self.run("teach", examples, "-o", self.scratch / "five"))

    def adapt(self) -> None:
        sentences = corpora.shuffled(corpora.read(DATA / "hipe/ajmc-train-en.tsv"), 0)[:200]
        examples = corpora.write(self.scratch / "ajmc.conll", sentences)
        print("adapt, 200 sentences:", self.run("adapt", examples, "-o", self.scratch / "ajmc"))

    def inland_texts(self, corpus: str) -> list[str]:
        """The corpus's first documents that have no word of the sea."""
        records = self.run("annotate", DATA / f"hipe/{corpus}.tsv", "--stages=segment").output.split("\n")[:-1]
        texts, words = [], 0
        for text in (json.loads(record)["text"] for record in records):
            if words < self.words and not any(word in text.lower() for word in SEA_WORDS.split()):
                texts.append(text)
                words += len(text.split())
        return texts

    def ships(self) -> None:
        pack, pages = self.scratch / "ships", self.scratch / "pages.jsonl"
        self.run("teach", ROOT / "examples/ships/examples.txt", "-o", pack, "--folds=0")
        texts = [text for corpus in PAGES for text in self.inland_texts(corpus)]
        pages.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        words = sum(len(text.split()) for text in texts)

        plain, taught = self.run("annotate", pages), self.run("annotate", pages, "--types", pack)
        clock, processor = taught.clock / plain.clock - 1, taught.processor / plain.processor - 1
        print(f"a pack adds {clock:.0%} to annotate on {words} words ({processor:.0%} of processor time)")
        mentions = (mention for record in taught.output.split("\n")[:-1] for mention in json.loads(record)["mentions"])
        false = [mention["surface"] for mention in mentions if mention["type"] == "ship"]
        print(f"false ships: {10_000 * len(false) / words:.1f} in 10,000 words: {', '.join(false[:30])}")


def main() -> None:
    parts = {part.__name__: part for part in [Bench.teach, Bench.ships, Bench.adapt]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts)
    parser.add_argument("--dateline", default=str(ROOT / "target/release/dateline"))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--words", type=int, default=10_000, help="of each language's pages")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.parts or parts:
            parts[name](Bench(args.dateline, args.threads, args.words, Path(scratch)))


if __name__ == "__main__":
    main()
