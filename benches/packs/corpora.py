"""Cuts the public corpora into the small training sets that the benchmarks of `teach` and `adapt` use."""

import json
import random
from collections import Counter
from itertools import accumulate
from pathlib import Path

type Sentence = list[tuple[str, str]]


def read(path: Path) -> list[Sentence]:
    return read_hipe(path) if path.suffix == ".tsv" else read_conll(path)


def read_conll(path: Path) -> list[Sentence]:
    blocks = path.read_text(encoding="utf-8").split("\n\n")
    sentences = [[(row.split()[0], row.split()[-1]) for row in block.split("\n") if row.strip()] for block in blocks]
    return [sentence for sentence in sentences if sentence]


def read_hipe(path: Path) -> list[Sentence]:
    sentences: list[Sentence] = [[]]
    for cells in (row.split("\t") for row in path.read_text(encoding="utf-8").split("\n")[1:]):
        if len(cells) > 1:
            sentences[-1].append((cells[0], cells[1]))
            if "EndOfSentence" in cells[-1]:
                sentences.append([])
    return [sentence for sentence in sentences if sentence]


def write(path: Path, sentences: list[Sentence]) -> str:
    rows = ("".join(f"{word}\t{tag}\n" for word, tag in sentence) + "\n" for sentence in sentences)
    path.write_text("".join(rows), encoding="utf-8")
    return str(path)


def shuffled(sentences: list[Sentence], seed: int) -> list[Sentence]:
    return random.Random(seed).sample(sentences, len(sentences))


def sample(sentences: list[Sentence], words: int) -> list[Sentence]:
    """Sentences at random, up to that many words. They are always the same ones."""
    sentences = shuffled(sentences, 0)
    return [it for it, end in zip(sentences, accumulate(map(len, sentences)), strict=True) if end <= words]


def keep_types(sentences: list[Sentence], types: set[str]) -> list[Sentence]:
    return [[(word, tag if tag[2:] in types else "O") for word, tag in sentence] for sentence in sentences]


def draw(sentences: list[Sentence], shots: int, seed: int) -> list[Sentence]:
    """Sentences in random order, each taken if it has a type that still has fewer than `shots` mentions."""
    drawn, counts = [], Counter[str]()
    for sentence in shuffled(sentences, seed):
        types = [tag[2:] for _, tag in sentence if tag.startswith("B-")]
        if any(counts[kind] < shots for kind in types):
            drawn.append(sentence)
            counts.update(types)
    return drawn


def lowered(sentences: list[Sentence]) -> list[Sentence]:
    return [[(word.lower(), tag) for word, tag in sentence] for sentence in sentences]


def read_episodes(path: Path) -> list[tuple[list[Sentence], list[Sentence]]]:
    """The support and the query of each Few-NERD episode. Its labels do not tell first words from later ones."""

    def sentences(part: dict[str, list[list[str]]]) -> list[Sentence]:
        return [
            [
                (word, label if label == "O" else f"{'I' if label == before else 'B'}-{label}")
                for word, label, before in zip(words, labels, ["O", *labels], strict=False)
            ]
            for words, labels in zip(part["word"], part["label"], strict=True)
        ]

    episodes = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [(sentences(episode["support"]), sentences(episode["query"])) for episode in episodes]
