"""The experiments on `teach` and `adapt`, as rows of a table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from benches.packs import corpora

BASE = "dslim/bert-base-NER"
# Early stopping scores its development data six times, which for all of it would take as long as the training.
DEV_WORDS = 1200
DOMAINS = ["politics", "science", "music"]


@dataclass
class Row:
    """Runs that differ in their examples or their seed. Each is a command and the file that it is scored on."""

    name: str
    runs: list[tuple[list[str], str]]
    # Changes to settings that need no new training; each gives a row of its own.
    decodings: list[str] = field(default_factory=list)
    # Whether the runs are episodes, whose counts are added up before F1 is taken.
    pooled: bool = False


@dataclass
class Suites:
    data: Path
    scratch: Path
    small: str = "compact"
    base: str = BASE
    # How many draws or seeds a row has at most.
    repeats: int = 5
    # Whether to score on development data, as any choice of settings must.
    dev: bool = False
    # How many words of a scored file are drawn, if not all.
    words: int | None = None
    # Settings for every row, such as `steps=60`. A row's own come later, and win.
    changes: str = ""

    def flags(self, model: str, changes: str) -> list[str]:
        words = f"{self.changes} {changes}".split()
        return [f"--model={model}", *(word if word.startswith("--") else f"--set={word}" for word in words)]

    def crossner(self, domain: str, part: str) -> Path:
        return self.data / f"crossner/{domain}/{part}.txt"

    def write(self, name: str, sentences: list[corpora.Sentence]) -> str:
        return corpora.write(self.scratch / f"{name}.conll", sentences)

    @cached_property
    def ajmc(self) -> tuple[list[corpora.Sentence], list[corpora.Sentence]]:
        """The sentences to draw from, and 250 others of the training set that serve as development data."""
        sentences = corpora.shuffled(corpora.read(self.data / "hipe/ajmc-train-en.tsv"), 0)
        return sentences[250:], sentences[:250]

    def scored(self, corpus: str) -> str:
        if corpus == "ajmc":
            path = Path(self.write("ajmc-held", self.ajmc[1])) if self.dev else self.data / "hipe/ajmc-dev-en.tsv"
        elif corpus in DOMAINS:
            path = self.crossner(corpus, "dev" if self.dev else "test")
        else:
            path = self.data / f"fewshot/{corpus}/{'train' if self.dev else 'test'}.conll"
        return self.write(f"{corpus}-part", corpora.sample(corpora.read(path), self.words)) if self.words else str(path)

    def teach(self, corpus: str, changes: str = "", decodings: list[str] | None = None) -> Row:
        """Five examples a type with the small model, over three draws."""
        command = ["teach", *self.flags(self.small, changes)]
        if corpus == "ajmc":
            sentences = corpora.keep_types(self.ajmc[0], {"work", "scope"})
            command.append("--only=work,scope")
        else:
            sentences = corpora.read(self.crossner(corpus, "train"))
        draws = [self.write(f"{corpus}-5-{seed}", corpora.draw(sentences, 5, seed)) for seed in range(3)]
        runs = [([*command, draw], self.scored(corpus)) for draw in draws[: self.repeats]]
        return Row(f"teach {corpus} {changes}", runs, decodings or [])

    def adapt(self, corpus: str, changes: str = "", seeds: int = 3) -> Row:
        """The small model on 200 sentences of ajmc, or on a CrossNER training set, with no development data."""

        def command(seed: int) -> list[str]:
            examples = str(self.crossner(corpus, "train"))
            if corpus == "ajmc":
                examples = self.write(f"ajmc-200-{seed}", corpora.shuffled(self.ajmc[0], seed)[:200])
            return ["adapt", examples, *self.flags(self.small, f"{changes} seed={seed}")]

        runs = [(command(seed), self.scored(corpus)) for seed in range(min(seeds, self.repeats))]
        return Row(f"adapt {corpus} {changes}", runs)

    def adapt_base(self, domain: str, shots: int = 0) -> Row:
        """CrossNER as the paper runs it."""
        train = str(self.crossner(domain, "train"))
        if shots:
            train = self.write(f"{domain}-{shots}", corpora.draw(corpora.read(Path(train)), shots, 0))
        dev = self.write(f"{domain}-dev", corpora.sample(corpora.read(self.crossner(domain, "dev")), DEV_WORDS))
        command = ["adapt", train, f"--dev={dev}", *self.flags(self.base, "")]
        command.append(f"--source={self.sources['conll2003']}")
        return Row(f"adapt base {domain} {f'k={shots}' if shots else ''}", [(command, self.scored(domain))])

    @cached_property
    def sources(self) -> dict[str, Path]:
        others = {name: self.data / f"fewshot/{name}/train.conll" for name in ["wnut17", "gum"]}
        return {"conll2003": self.crossner("conll2003", "train"), **others}

    def teach_base(self, corpus: str, shots: int, changes: str) -> Row:
        """The published support sets, with the other two corpora as the source."""
        command = ["teach", *self.flags(self.base, changes)]
        command += [f"--source={path}" for name, path in self.sources.items() if name != corpus]
        supports = sorted((self.data / f"fewshot/{corpus}/support-{shots}shot").glob("*.txt"))[: self.repeats]
        runs = [([*command, str(support)], self.scored(corpus)) for support in supports]
        return Row(f"teach base {corpus} {shots}-shot {changes}", runs)

    def few_nerd(self) -> Row:
        """Twenty episodes for each repeat. Few-NERD is in lower case, so the source is too."""
        command = ["teach", *self.flags(self.base, "background=0 steps=20 words=300 batch=150")]
        for name, path in self.sources.items():
            command.append("--source=" + self.write(name, corpora.lowered(corpora.read(path))))
        episodes = corpora.read_episodes(self.data / "fewshot/few-nerd-inter-dev-5way-1shot.jsonl")
        runs = [
            ([*command, self.write(f"support-{number}", support)], self.write(f"query-{number}", query))
            for number, (support, query) in enumerate(episodes[: 20 * self.repeats])
        ]
        return Row("teach base few-nerd", runs, ["tagger=0", "tagger=0 threshold=0.1"], pooled=True)


def teach(suites: Suites) -> Iterator[Row]:
    yield from (suites.teach(corpus) for corpus in ["ajmc", "music"])


def adapt(suites: Suites) -> Iterator[Row]:
    yield from (suites.adapt(corpus, seeds=1) for corpus in ["ajmc", "music"])


def teach_ablations(suites: Suites) -> Iterator[Row]:
    # The extractor is trained anew for each, so that no ablation inherits what it removes.
    spans = f"--source={suites.sources['conll2003']} tagger=0"
    for changes in ["", "convolution=false", "extractor=false", "prototypes=nearest", "prototypes=mean"]:
        row = suites.teach("music", f"{spans} {changes}")
        row.name = f"teach music, conll2003 as source, tagger=0 {changes}"
        yield row


def teach_steps(suites: Suites) -> Iterator[Row]:
    yield from (suites.teach("music", f"steps={steps}", ["tagger=0", "tagger=1"]) for steps in [0, 10, 30, 150, 300])


def adapt_ablations(suites: Suites) -> Iterator[Row]:
    paper = [f"--method=paper {it}" for it in ["", "causal=false", "transport=false", "fusion=false"]]
    yield from (suites.adapt("music", changes) for changes in ["--method=plain", *paper, ""])


def teach_base(suites: Suites) -> Iterator[Row]:
    methods = ["--method=spans", "background=0 words=2000 steps=100 threshold=0.5"]
    yield from (suites.teach_base(it, shots, way) for it in ["wnut17", "gum"] for way in methods for shots in [1, 5])


def few_nerd(suites: Suites) -> Iterator[Row]:
    yield suites.few_nerd()


def adapt_base(suites: Suites) -> Iterator[Row]:
    yield from (suites.adapt_base(domain) for domain in DOMAINS)
    yield from (suites.adapt_base("music", shots) for shots in [20, 50])


SUITES: dict[str, Callable[[Suites], Iterator[Row]]] = {
    suite.__name__.replace("_", "-"): suite
    for suite in [teach, adapt, teach_ablations, teach_steps, adapt_ablations, teach_base, few_nerd, adapt_base]
}
