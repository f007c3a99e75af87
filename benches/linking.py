"""Linking scores on the dev sets: ceilings, accuracy, ablations, calibration, and the linking stages' share of time."""

import argparse
import json
import os
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path

from accuracy import ROOT, Record, calibration_error, dateline, records

DATA = ROOT / "../shared/data"
RANKER = ROOT / "models/ranker"
RECIPE = tomllib.loads((RANKER / "recipe.toml").read_text())
DEV = {Path(path).stem.replace("-dev", ""): RANKER / path for path in RECIPE["dev"]}
PAGES = [DEV["hipe2020-de"], DEV["hipe2020-fr"]]
RECOGNITION = "--stages=segment,recognize"
LINKING = "--stages=candidates,filter,rank"
GROUPS = ["Prior", "Popularity", "Type", "Lifetime", "Context", "Geography", "Coherence"]
FORMS: dict[str, Callable[[Record], bool]] = {
    "misreadings": lambda evidence: "distance" in evidence,
    "inflection": lambda evidence: evidence["form"] == "uninflected",
    "other languages' names": lambda evidence: evidence["form"] == "translated",
    "titles stripped, and surnames": lambda evidence: evidence["form"].startswith(("name", "surname")),
    "neighbours and parts": lambda evidence: evidence["form"] in ("neighbour", "part"),
}

# A gold mention and what dateline made of it.
type Pair = tuple[Record, Record]
type Pairs = dict[str, list[Pair]]


def lines(documents: list[Record]) -> str:
    return "".join(json.dumps(document) + "\n" for document in documents)


def read(path: Path) -> list[Record]:
    documents = records(dateline("annotate", path, "--gold-mentions", "--stages=segment"))
    return [{key: value for key, value in document.items() if key != "source"} for document in documents]


def mentions(documents: list[Record]) -> Iterator[Record]:
    return (mention for document in documents for mention in document["mentions"])


def link(mention: Record) -> str:
    return str((mention.get("link") or {"id": "NIL"})["id"])


def name(mention: Record) -> str:
    return "".join(filter(str.isalnum, mention["surface"].lower()))


def is_right(pair: Pair) -> bool:
    return link(pair[0]) == link(pair[1])


def candidates(mention: Record) -> list[Record]:
    return [*mention.get("candidates", []), *mention.get("dropped", [])]


class Dev:
    """The dev sets' gold mentions, to be linked in one run."""

    def __init__(self) -> None:
        self.sets = {title: read(path) for title, path in DEV.items()}
        self.gold = [document for documents in self.sets.values() for document in documents]
        for number, document in enumerate(self.gold):
            document["id"] = str(number)
        self.unlinked = records(lines(self.gold))
        for mention in mentions(self.unlinked):
            mention.pop("link", None)
            mention.get("metonymic", {}).pop("link", None)

    def run(self, *flags: str, documents: list[Record] | None = None) -> list[Record]:
        output = dateline("annotate", "-", "--gold-mentions", *flags, stdin=lines(documents or self.unlinked))
        return list(records(output))

    def pairs(self, *flags: str, documents: list[Record] | None = None) -> Pairs:
        found = mentions(self.run(*flags, documents=documents))
        paired = {title: [(gold, next(found)) for gold in mentions(it)] for title, it in self.sets.items()}
        return {title: [pair for pair in pairs if "link" in pair[0]] for title, pairs in paired.items()}

    def offered_the_answer(self) -> list[Record]:
        documents: list[Record] = records(lines(self.gold))
        for mention in mentions(documents):
            mention["candidates"] = [{"id": link(mention), "score": 1}]
        return documents


def short(share: float) -> str:
    return f"{share:.3f}".lstrip("0")


def header(title: str) -> None:
    print(f"\n| {title} | {' | '.join(DEV)} | all |\n|---|{'---|' * (len(DEV) + 1)}")


def row(title: str, pairs: Pairs, holds: Callable[[Pair], bool] = is_right) -> None:
    columns = [*pairs.values(), [pair for column in pairs.values() for pair in column]]
    shares = [short(sum(map(holds, column)) / len(column)) if column else "" for column in columns]
    print(f"| {title} | {' | '.join(shares)} |", flush=True)


def only(pairs: Pairs, wanted: Callable[[Record], bool]) -> Pairs:
    return {title: [pair for pair in column if wanted(pair[0])] for title, column in pairs.items()}


def accuracy(dev: Dev, table: str, uncounted: str) -> Pairs:
    training = [RANKER / path for path in RECIPE["train"] + RECIPE["other_guidelines"]]
    seen = {name(mention) for path in training for mention in mentions(read(path))}
    for title, flags in [("starter", []), ("table without the counts", [uncounted]), ("table", [table])]:
        header(title)
        judged = dev.pairs("--stages=filter", *flags, documents=dev.offered_the_answer())
        row("ceiling", judged, lambda pair: link(pair[0]) == "NIL" or "verdicts" in candidates(pair[1])[0])
        pairs = dev.pairs(LINKING, *flags)
        row("candidate recall", pairs, lambda pair: link(pair[0]) in ["NIL", *(it["id"] for it in candidates(pair[1]))])
        row("**accuracy**", pairs)
        row("on names never seen in training", only(pairs, lambda gold: name(gold) not in seen))
        row("in the paper's order", dev.pairs(LINKING, "--ranker=paper", *flags))
    row("NIL for everything", pairs, lambda pair: link(pair[0]) == "NIL")
    return pairs


def ablations(dev: Dev, table: str, folder: Path) -> None:
    header("table, without")
    for group in GROUPS:
        ranker = json.loads((RANKER / "ranker.json").read_text())
        ranker["literal"] = {key: row for key, row in ranker["literal"].items() if not key.startswith(f"{group}.")}
        (folder / "ranker.json").write_text(json.dumps(ranker))
        row(f"{group.lower()} features", dev.pairs(LINKING, table, f"--ranker={folder}"))
    found = lines(dev.run("--stages=candidates", table))
    for title, is_of_form in FORMS.items():
        documents = records(found)
        for mention in mentions(documents):
            mention["candidates"] = [it for it in candidates(mention) if not is_of_form(it["evidence"])]
        row(f"candidates from {title}", dev.pairs("--stages=filter,rank", table, documents=documents))


def confidence(pairs: Pairs) -> None:
    """Applies each minimum to the scores of one run."""

    def link_above(least: float, mention: Record) -> str:
        best: Record | None = max(mention.get("candidates", []), key=lambda it: it["score"], default=None)
        return str(best["id"]) if best and best["score"] >= least else "NIL"

    print("\n| `--min-confidence` | precision of links | recall of links | accuracy |\n|---|---|---|---|")
    for least in [0, 0.2, 0.5, 0.7, 0.9]:
        pooled = [(link(gold), link_above(least, found)) for column in pairs.values() for gold, found in column]
        given = [gold == found for gold, found in pooled if found != "NIL"]
        expected, right = sum(gold != "NIL" for gold, _ in pooled), sum(gold == found for gold, found in pooled)
        shares = [sum(given) / len(given), sum(given) / expected, right / len(pooled)]
        print(f"| {least} | {' | '.join(map(short, shares))} |", flush=True)
    print()
    for title, column in pairs.items():
        links = [(pair[1]["link"]["confidence"], is_right(pair)) for pair in column if link(pair[1]) != "NIL"]
        print(f"{title}: calibration error {calibration_error(links):.3f} on {len(links)} links")

    metonyms = [pair for column in pairs.values() for pair in column if "link" in pair[0].get("metonymic", {})]
    own = sum(link(gold["metonymic"]) == link(found["metonymic"]) for gold, found in metonyms)
    copied = sum(link(gold["metonymic"]) == link(found) for gold, found in metonyms)
    print(f"of {len(metonyms)} metonymic readings, {own} are right; with the literal link, {copied} would be")


def campaign(split: str, languages: list[str], table: str, flags: list[str]) -> None:
    print(f"\n| hipe2020 {split}, F1 at 1 / 3 / 5 | {' | '.join(languages)} |\n|---|{'---|' * len(languages)}")
    paths = [DATA / f"hipe/hipe2020-{split}-{language}.tsv" for language in languages]
    modes = {"gold mentions": ["--stages=segment", "--gold-mentions"], "end to end": [RECOGNITION, *flags]}
    for title, mode in modes.items():
        found = [dateline("annotate", path, *mode) for path in paths]
        for kb, kb_flags in [("starter", []), ("table", [table])]:
            cells = []
            for path, documents in zip(paths, found, strict=True):
                rows = dateline("annotate", "-", LINKING, "--format=hipe", *kb_flags, stdin=documents)
                scores = json.loads(dateline("eval", path, "-", "--json", stdin=rows))["linking"]
                literal = [it["all"]["fuzzy"]["f1"] for it in scores if it["column"] == "NEL-LIT"]
                cells.append(" / ".join(map(short, literal)))
            print(f"| {title}, {kb} | {' | '.join(cells)} |", flush=True)


def share_of_time(table: str, folder: Path, flags: list[str]) -> None:
    """By CPU time. The cost of starting, reading and writing is taken off; that of writing the candidates is not."""

    def seconds(*arguments: str | Path) -> float:
        before = os.times()
        dateline("annotate", *arguments)
        after = os.times()
        return after.children_user + after.children_system - before.children_user - before.children_system

    found, linked = folder / "found.jsonl", folder / "linked.jsonl"
    recognition = seconds(*PAGES, RECOGNITION, "-o", found, *flags)
    linking = min(seconds(found, LINKING, table, "-o", linked) for _ in range(3))
    linking -= min(seconds(found, "--stages=fewshot", "-o", linked) for _ in range(3))
    print(f"\nlinking takes {linking:.2f} s of {linking + recognition:.2f} s: {linking / (linking + recognition):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags, such as --model, go to `annotate`.")
    parser.add_argument("--test", action="store_true", help="score the test sets alone: once for each released model")
    parser.add_argument("--end-to-end", action="store_true", help="score and time the whole pipeline on dev alone")
    arguments, flags = parser.parse_known_args()

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        build: list[str | Path] = ["kb", "build", "--table", DATA / "kb/entities.tsv.gz", "-o"]
        dateline(*build, folder / "table")
        table = f"--kb={folder / 'table'}"
        if arguments.test:
            campaign("test", ["de", "fr", "en"], table, flags)
        elif arguments.end_to_end:
            campaign("dev", ["de", "fr"], table, flags)
            share_of_time(table, folder, flags)
        else:
            # The bundled counts do not apply to a knowledge base with ids of its own.
            dateline(*build, folder / "uncounted", "--own-ids")
            dev = Dev()
            pairs = accuracy(dev, table, f"--kb={folder / 'uncounted'}")
            ablations(dev, table, folder)
            confidence(pairs)


if __name__ == "__main__":
    main()
