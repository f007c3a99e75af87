"""Times reading and segmenting on one core, and the refusal of bombs.

Each figure is the best of three runs of `dateline annotate --stages segment --threads 1`. Time is CPU time, summed over
the threads. Speeds are net of the time to start, and refusals include it. DATELINE may name another binary.
"""

import argparse
import gzip
import io
import os
import re
import subprocess
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATELINE = os.environ.get("DATELINE", ROOT / "target/release/dateline")
OCR = ROOT.parent / "shared/data/ocr"
MEGABYTE = 1_000_000
MEBIBYTE = 1 << 20
TINY_PAGE = b'<alto><Page><String CONTENT="Genf"/></Page></alto>'


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float


def run(path: Path, expected_status: int) -> Cost:
    command = [DATELINE, "annotate", path, "--stages=segment", "--threads=1"]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != expected_status:
        raise SystemExit(f"{path.name}: dateline ended with status {child.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / MEGABYTE)


def best(path: Path, expected_status: int = 0) -> Cost:
    return min(run(path, expected_status) for _ in range(3))


def cost_of(pages: list[bytes]) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        for number, page in enumerate(pages):
            (Path(folder) / f"{number}.xml").write_bytes(page)
        return best(Path(folder))


def show(name: str, figure: str, cost: Cost) -> None:
    print(f"{name:50}{figure:>12}{cost.megabytes:6.0f} MB", flush=True)


def enlarged(page: bytes, times: int) -> bytes:
    """The same page with its print space repeated."""
    found = re.search(rb"<PrintSpace[^>]*>(.*)</PrintSpace>", page, re.DOTALL)
    assert found
    return page[: found.start(1)] + found[1] * times + page[found.end(1) :]


def bombs() -> Iterator[tuple[str, bytes]]:
    def gigabyte(start: bytes, filler: bytes) -> bytes:
        return gzip.compress(start) + gzip.compress(filler * (MEBIBYTE // len(filler))) * 1024

    entities = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 10))
    yield "entities.xml", f'<!DOCTYPE alto [<!ENTITY e0 "ha">{entities}]><alto>&e9;</alto>'.encode()
    yield "external.xml", b'<!DOCTYPE alto [<!ENTITY e SYSTEM "entities.xml">]><alto>&e;</alto>'
    yield "nested.xml", b"<alto>" + b"<a>" * MEGABYTE
    yield "elements.xml", b"<alto>" + b"<a/>" * 3 * MEGABYTE
    yield "spaces.xml.gz", gigabyte(b"<alto>", b" ")
    yield "rows.conll.gz", gigabyte(b"", b"a O\n")
    yield "lines.jsonl.gz", gigabyte(b'{"text": "a"}', b"\n")
    member = tarfile.TarInfo("1.tif")
    member.size = 1024 * MEBIBYTE
    yield "zeros.tar.gz", gigabyte(member.tobuf(), b"\0")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("1.xml", "w") as page:
        page.write(b"<alto>")
        for _ in range(256):
            page.write(b" " * MEBIBYTE)
    yield "spaces.zip", packed.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=10, help="how many times each real page is read")
    copies = parser.parse_args().copies

    for count in (1, copies * 100, copies * 1000):
        cost = cost_of([TINY_PAGE] * count)
        show(f"{count} x a page of one word", f"{cost.seconds:.2f} s", cost)
        if count == 1:
            start = cost.seconds

    real = [path.read_bytes() for path in sorted([*OCR.glob("alto/*.xml"), *OCR.glob("mets/**/*[0-9].xml")])]
    page = (OCR / "alto/ndnp_openoni_docworks.xml").read_bytes()
    for name, pages in [
        (f"{len(real)} real ALTO pages", real * copies),
        ("a broadsheet page", [page] * copies * 10),
        ("that page at ten times its size", [enlarged(page, 10)] * copies),
    ]:
        cost, size = cost_of(pages), sum(map(len, pages)) / MEGABYTE
        show(f"{name}, {size:.0f} MB in all", f"{size / (cost.seconds - start):.0f} MB/s", cost)

    with tempfile.TemporaryDirectory() as folder:
        for name, content in bombs():
            (Path(folder) / name).write_bytes(content)
            cost = best(Path(folder) / name, expected_status=1)
            show(f"refusing {name}", f"{cost.seconds:.2f} s", cost)


if __name__ == "__main__":
    main()
