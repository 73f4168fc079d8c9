"""Builds and calls the baselines."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from filelock import FileLock

from toptag.arrays import Floats, Scores
from toptag.installation import FOLDERS

BUILD = Path(__file__).parents[2] / "build" / "baselines"


@cache
def program(name: str) -> str:
    folders = [
        "-S",
        str(Path(__file__).parent),
        "-B",
        str(BUILD),
        f"-Dtoptag_DIR={FOLDERS['cmake']}",
    ]
    for command in (
        ["cmake", "-G", "Ninja", *folders],
        ["cmake", "--build", str(BUILD), "--target", name],
    ):
        with FileLock(f"{BUILD}.lock"):
            done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"The baselines did not build:\n{done.stdout}{done.stderr}")
    return str(BUILD / name)


def plain_loop() -> list[str]:
    return [program("plain_loop")]


def columnar() -> list[str]:
    return [sys.executable, "-m", "benchmarks.baselines.columnar"]


def tmva_reader(xml: Path, names: Sequence[str], inputs: Scores) -> tuple[Floats, float]:
    """TMVA::Reader's scores, and the seconds that its scoring loop took."""
    with tempfile.TemporaryDirectory() as scratch:
        inputs.tofile(f"{scratch}/inputs")
        command = [
            program("tmva_reader"),
            str(xml),
            f"{scratch}/inputs",
            f"{scratch}/scores",
            *names,
        ]
        seconds = float(subprocess.check_output(command).split()[-1])
        return np.fromfile(f"{scratch}/scores"), seconds


@dataclass(frozen=True)
class AntiKtJets:
    ours: list[Floats]
    """For each event, a row for each particle: the rank, px, py, pz and E of its jet."""
    fastjets: list[Floats]
    seconds: Floats
    """The CPU time of toptag and of FastJet."""

    def differing(self) -> list[int]:
        """The events whose jets are not the same."""
        pairs = enumerate(zip(self.ours, self.fastjets, strict=True))
        return [index for index, pair in pairs if not _same_jets(*pair)]


def _same_jets(a: Floats, b: Floats) -> bool:
    """Momenta may differ by rounding, which also decides the ranks of jets with equal pT."""
    if not (abs(a - b)[:, 1:] <= 1e-12 * b[:, 4:]).all():
        return False
    if (a[:, 0] == b[:, 0]).all():
        return True
    pt = np.hypot(b[:, 1], b[:, 2])
    ours, theirs = (pt[np.unique(rows[:, 0], return_index=True)[1]] for rows in (a, b))
    return len(ours) == len(theirs) and np.allclose(ours, theirs, rtol=1e-12, atol=0)


def antikt_jets(events: Sequence[Floats], radius: float) -> AntiKtJets:
    """Each event is rows of pT, eta and phi."""
    with tempfile.TemporaryDirectory() as scratch:
        words = [np.append(len(event), event) for event in events]
        np.concatenate(words, dtype=np.float32).tofile(f"{scratch}/events")
        command = [program("antikt_jets"), f"{scratch}/events", f"{scratch}/jets", str(radius)]
        seconds = np.array(subprocess.check_output(command).split(), float)
        rows = np.fromfile(f"{scratch}/jets").reshape(-1, 2, 5)
    starts = np.cumsum([len(event) for event in events])[:-1]
    return AntiKtJets(np.split(rows[:, 0], starts), np.split(rows[:, 1], starts), seconds)
