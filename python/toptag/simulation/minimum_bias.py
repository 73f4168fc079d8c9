"""The minimum-bias collisions that pile-up is drawn from: made in blocks, and kept in the cache.

A block depends only on the energy and its number, so all samples share the same collisions, and no
tagger can tell signal from background by their pile-up.
"""

import hashlib
import math
from collections.abc import Sequence
from itertools import pairwise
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
# These processes are SoftQCD:inelastic, whose central diffraction has no cross section by default
# but takes most of the start-up. The rest of it goes into integrals, here with fewer points.
SETTINGS = """\
Main:numberOfEvents = {events}
Beams:eCM = {energy:g}
SoftQCD:nonDiffractive = on
SoftQCD:singleDiffractive = on
SoftQCD:doubleDiffractive = on
MultipartonInteractions:nSample = 300
Random:setSeed = on
Random:seed = {seed}
Print:quiet = on
"""
# A Delphes pile-up file holds each collision's count and particles, then the place of each
# collision, and then their number.
COUNT, INDEX = np.dtype(">i4"), np.dtype(">i8")
PARTICLE = np.dtype([("pid", ">i4"), ("position", ">f4", 4), ("momentum", ">f4", 4)])


def block_numbers(shard: Shard, mean: float) -> list[int]:
    """Small shards need few blocks, and successive shards take different ones."""
    wanted = math.ceil(shard.events * mean / USES_PER_COLLISION / BLOCK_COLLISIONS)
    count = min(wanted, MAX_BLOCKS_PER_SHARD)
    return [(shard.index * count + step) % BLOCKS for step in range(count)]


def write_collisions(
    path: Path, energy: float, numbers: Sequence[int], max_eta: float, programs: Programs
) -> None:
    """Join the blocks with these numbers into one pile-up file, of particles within `max_eta`."""
    places = []
    with path.open("wb") as file:
        for number in numbers:
            for particles in read_collisions(_block(energy, number, programs)):
                px, py, pz = particles["momentum"].T[:3]
                seen = particles[np.abs(pz) / math.sinh(max_eta) <= np.hypot(px, py)]
                places.append(file.tell())
                file.write(np.array(len(seen), COUNT).tobytes() + seen.tobytes())
        file.write(np.array([*places, len(places)], INDEX).tobytes())


def read_collisions(block: Path) -> list[NDArray[np.void]]:
    content, tail = block.read_bytes(), (BLOCK_COLLISIONS + 1) * INDEX.itemsize
    *places, count = np.frombuffer(content[-tail:].rjust(tail), INDEX).tolist()
    if places[0] != 0 or count != BLOCK_COLLISIONS:
        raise Error(f"{block}: these minimum-bias collisions are damaged. Delete the file.")
    return [
        np.frombuffer(content[start + COUNT.itemsize : end], PARTICLE)
        for start, end in pairwise([*places, len(content) - tail])
    ]


def _block(energy: float, number: int, programs: Programs) -> Path:
    """Jobs that make the same block at once write the same bytes, so they need no lock."""
    commands = SETTINGS.format(events=BLOCK_COLLISIONS, energy=energy * 1000, seed=number + 1)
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
            read_collisions(pending)  # Delphes' writer does not notice a full disk.
    except Error:
        if not path.exists():  # Another job may have finished first.
            raise
    return path
