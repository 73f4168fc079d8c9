"""The text of a Les Houches event (LHE) file: its header, its init block and its events."""

import gzip
import math
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from toptag._base import Error

END = b"</LesHouchesEvents>"
INCOMING = -1
INIT_TAG = rb"<init(?:\s[^>]*)?>"
RUN_CARD_LINE = re.compile(r"^[ \t]*([^\s#=]+)[ \t]*=[ \t]*(\w+)[ \t]*(?:[!#].*)?$", re.MULTILINE)


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            for line in file:
                yield line.rstrip() + b"\n"
    except (OSError, EOFError, zlib.error) as problem:
        raise Error(f"cannot be read ({problem}). Check the path and the file.") from None


def blocks(path: Path) -> Iterator[bytes]:
    """All up to the end of the init block, and then each event."""
    block: list[bytes] = []
    ended = False
    for line in _lines(path):
        if ended and line.lstrip().startswith((b"<LesHouchesEvents", b"<init", b"<event")):
            raise Error("it is several LHE files joined end to end. Shower each alone.")
        ended = ended or END in line
        block.append(line)
        if line.endswith((b"</init>\n", b"</event>\n")):
            yield b"".join(block)
            block = []
    if not ended:
        raise Error("not an LHE file, or a truncated one. Copy or produce it again.")


def _finite(word: bytes) -> float:
    if not math.isfinite(number := float(word)):
        raise ValueError(word)
    return number


@dataclass(frozen=True)
class Header:
    text: str
    run_card: dict[str, str]
    """MadGraph's settings, with names and values in lower case."""
    beams: tuple[int, int]
    energy: float
    """In TeV."""
    strategy: int
    """What the weights mean: the standard's IDWTUP, without its sign."""
    xsecs: list[tuple[int, float]]
    """Each process's number and stated cross section in pb (XSECUP)."""

    @classmethod
    def parse(cls, block: bytes) -> "Header":
        """Raises ValueError or IndexError unless the init block is valid."""
        init = re.split(INIT_TAG, block)[1:][-1].split()
        text, strategy = block.decode(errors="replace"), abs(int(init[8]))
        if not 1 <= strategy <= 4:
            raise ValueError(strategy)
        starts = range(10, 10 + 4 * int(init[9]), 4)
        return cls(
            text,
            {name: value.strip("'\"") for value, name in RUN_CARD_LINE.findall(text.lower())},
            (int(init[0]), int(init[1])),
            2e-3 * math.sqrt(_finite(init[2]) * _finite(init[3])),
            strategy,
            [(int(init[start + 3]), _finite(init[start])) for start in starts],
        )


class Particle(NamedTuple):
    pid: int
    parent: int | None
    """The PDG code of the resonance that decayed into it, if there is one."""
    is_coloured: bool


@dataclass(frozen=True)
class Event:
    process: int
    weight: float
    trials: float | None
    """How many events were tried to get this one, where the generator says so."""
    outgoing: list[Particle]

    @classmethod
    def parse(cls, block: bytes) -> "Event":
        """Raises ValueError or IndexError unless the block is one whole event."""
        _, attributes, body = re.split(rb"<event(\s[^>]*|)>", block)
        first, *lines = filter(bytes.strip, body.splitlines())
        count, process, weight, *_ = first.split()
        rows = [lines[index].split() for index in range(int(count))]
        if min(map(len, rows)) < 13:
            raise ValueError(rows)
        pids, outgoing = [int(row[0]) for row in rows], []
        for pid, row in zip(pids, rows, strict=True):
            if int(row[1]) != INCOMING:
                mother = int(row[2]) - 1
                decayed = mother >= 0 and int(rows[mother][1]) != INCOMING
                is_coloured = bool(int(row[4]) or int(row[5]))
                outgoing.append(Particle(pid, pids[mother] if decayed else None, is_coloured))
        trials = re.search(rb"\btrials=[\"']([^\"']+)", attributes)
        return cls(int(process), _finite(weight), _finite(trials[1]) if trials else None, outgoing)


def header_for_shower(block: bytes, xsec: float) -> bytes:
    """The header of a file with one process, numbered 1, and with IDWTUP -4.

    Only then do both showers take each event with its own weight. Otherwise Pythia may unweight
    the events, and Herwig scales each process by its largest weight.
    """
    start = list(re.finditer(INIT_TAG, block))[-1].end()
    beams = b" ".join(block[start:].split()[:8])
    return b"%s\n%s -4 1\n%.9e 0 1 1\n</init>\n" % (block[:start], beams, xsec)


def event_for_shower(block: bytes, factors: Mapping[int, float]) -> bytes:
    """The event as one of process 1, with its weight times its own process's factor."""
    before, tag, body = re.split(rb"(<event(?:\s[^>]*)?>)", block)
    count, process, weight, rest = body.split(maxsplit=3)
    scaled = float(weight) * factors.get(int(process), 1)
    # Pythia and Herwig both fail on a blank line among the numbers.
    return b"%s%s\n%s 1 %r %s" % (before, tag, count, scaled, re.sub(rb"\n\n+", b"\n", rest))
