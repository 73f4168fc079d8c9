"""The minimum-bias collisions that pile-up is drawn from: made in blocks, and kept in the cache.

A block depends only on the energy and its number, so all samples share the same collisions, and no
tagger can tell signal from background by their pile-up.
"""

import hashlib
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from toptag._base import Error, PendingOutput
from toptag.simulation.programs import Programs, cache_folder, simulator
from toptag.simulation.sample import Shard

BLOCK_COLLISIONS = 1000
BLOCKS = 40
MAX_BLOCKS_PER_SHARD = 8
USES_PER_COLLISION = 10
# In GeV. A collision with a harder parton is left out: it is so rare that its reuse would put the
# same fat jet into far more events than nature does.
MAX_PT = 100
# A Delphes pile-up file holds the collisions, then the place of each, and then their number.
INDEX = np.dtype(">i8")


def block_numbers(shard: Shard, mean: float) -> list[int]:
    """Small shards need few blocks, and successive shards take different ones."""
    wanted = math.ceil(shard.events * mean / USES_PER_COLLISION / BLOCK_COLLISIONS)
    count = min(wanted, MAX_BLOCKS_PER_SHARD)
    return [(shard.index * count + step) % BLOCKS for step in range(count)]


def write_collisions(
    path: Path, energy: float, numbers: Sequence[int], programs: Programs
) -> None:
    """Join the blocks with these numbers into one pile-up file."""
    places: list[int] = []
    with path.open("wb") as file:
        for number in numbers:
            collisions, index = _read(_block(energy, number, programs))
            places += (index + file.tell()).tolist()
            file.write(collisions)
        file.write(np.array([*places, len(places)], INDEX).tobytes())


def _read(block: Path) -> tuple[bytes, NDArray[np.int64]]:
    content, tail = block.read_bytes(), (BLOCK_COLLISIONS + 1) * INDEX.itemsize
    index = np.frombuffer(content[-tail:].rjust(tail), INDEX)
    if index[0] != 0 or index[-1] != BLOCK_COLLISIONS:
        raise Error(f"{block}: these minimum-bias collisions are damaged. Delete the file.")
    return content[:-tail], index[:-1]


def _block(energy: float, number: int, programs: Programs) -> Path:
    """Jobs that make the same block at once write the same bytes, so they need no lock."""
    commands = (
        f"Main:numberOfEvents = {BLOCK_COLLISIONS}\nBeams:eCM = {energy * 1000:g}\n"
        f"SoftQCD:inelastic = on\nRandom:setSeed = on\nRandom:seed = {number + 1}\n"
        "Print:quiet = on\n"
    )
    version = programs.run(["pythia8-config", "--version"], Path())
    key = hashlib.sha256(f"{commands}{MAX_PT}{version}".encode()).hexdigest()[:16]
    path = cache_folder("minimum-bias") / f"{energy:g}TeV-{number}-{key}.pileup"
    if path.exists():
        return path
    try:
        with PendingOutput(path) as pending:
            (pending.parent / "pythia.cmnd").write_text(commands)
            arguments = ["--minimum-bias", "pythia.cmnd", pending.name, str(MAX_PT)]
            programs.run([simulator(), *arguments], pending.parent)
            _read(pending)  # Delphes' writer does not notice a full disk.
    except Error:
        if not path.exists():  # Another job may have finished first.
            raise
    return path
