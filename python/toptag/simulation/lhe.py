"""Les Houches event files, as MadGraph writes them."""

import gzip
import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from toptag._kernels import Error

END = b"</LesHouchesEvents>"
MERGED = re.compile(rb"^\s*[1-9]\s*=\s*ickkw\b", re.MULTILINE)


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            for line in file:
                yield line.rstrip() + b"\n"
    except (OSError, EOFError, zlib.error) as problem:
        raise Error(f"{path}: cannot be read ({problem}). Check the path and the file.") from None


def _blocks(path: Path) -> Iterator[bytes]:
    """All up to the end of the init block, and then each event."""
    block: list[bytes] = []
    for line in _lines(path):
        block.append(line)
        if line.endswith((b"</init>\n", b"</event>\n")):
            yield b"".join(block)
            block = []
    if END not in b"".join(block):
        raise Error(f"{path}: not an LHE file, or a truncated one. Copy or produce it again.")


@dataclass(frozen=True)
class LheFile:
    path: Path
    events: int
    xsec: float
    """In pb."""
    energy: float
    """In TeV."""
    digest: str
    """Of its events: samples with the same one share their hard process."""

    @classmethod
    def scan(cls, path: Path) -> "LheFile":
        blocks = _blocks(path)
        header = next(blocks, b"")
        if MERGED.search(header):
            raise Error(
                f"{path}: its events need jet merging (ickkw is not 0), which toptag's showers do "
                "not do. Shower them with MadGraph, and extract from its Delphes file."
            )
        try:
            init = re.split(rb"<init\b[^>]*>", header)[-1].split()
            energy = 2e-3 * (float(init[2]) * float(init[3])) ** 0.5
            xsec = sum(float(init[10 + 4 * process]) for process in range(int(init[9])))
        except (ValueError, IndexError):
            raise Error(f"{path}: not an LHE file (no valid init block). Check the file.") from None
        digest, count = hashlib.sha256(), 0
        for event in blocks:
            digest.update(event)
            count += 1
        if not count:
            raise Error(f"{path}: the file has no events. Check the log of the job that made it.")
        return cls(path, count, xsec, energy, digest.hexdigest()[:16])

    def divide(self, parts: Sequence[tuple[Path, int]]) -> None:
        """Write consecutive events into files of the given lengths."""
        blocks = _blocks(self.path)
        header = next(blocks)
        for path, count in parts:
            with path.open("wb") as file:
                file.write(header)
                file.writelines(islice(blocks, count))
                file.write(END + b"\n")
