"""Builds and calls the baselines."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from toptag.arrays import Floats, Scores

BUILD = Path(__file__).parents[2] / "build" / "baselines"


@cache
def program(name: str) -> str:
    for command in (
        ["cmake", "-G", "Ninja", "-S", str(Path(__file__).parent), "-B", str(BUILD)],
        ["cmake", "--build", str(BUILD)],
    ):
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
