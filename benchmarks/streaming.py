"""A training on 20 million jets: its memory, and whether reading keeps up with the network.

swift itself would take three hours over so many, so there its layers are left out. That shows what
the rest of a training costs. The jets are copies of real ones, each turned about the beam. They
take 17 GB while this runs, which is about an hour.
"""

import sys
import tempfile
from pathlib import Path

import awkward as ak
import numpy as np

import toptag
from benchmarks import samples
from benchmarks.measuring import run_command
from toptag.cli.terminal import show
from toptag.jets.saving import write_columns
from toptag.report.table import Table

JETS_IN_A_FILE = 20_000
PROGRAMS = {"swift": "toptag", "without its layers": "benchmarks.streaming_run"}
# By number of files, of whose jets nine tenths are trained on. The fewer already fill five buffers.
RUNS = {28: list(PROGRAMS), 1120: ["without its layers"]}


def write_copies(label: str, count: int, folder: Path) -> None:
    source = toptag.extract(
        samples.events(label),
        label=label,
        pt=(400, 900),
        constituents="eflow",
        output=folder / f"{label}.source",
    )
    jets = (source[source["contained"]] if label == "top" else source)[:JETS_IN_A_FILE]
    assert len(jets) == JETS_IN_A_FILE
    columns = {name: ak.to_numpy(ak.ravel(jets[name])) for name in jets.columns}
    flow = jets.record.cut_flow.model_copy(update={"selected": len(jets), "hadronic_tops": 0})
    record = jets.record.model_copy(update={"cut_flow": flow, "checksums": {}})
    no_tops = {name: values[:0] for name, values in jets.tops.items()}
    random = np.random.default_rng(list(label.encode()))
    for number in range(count):
        turn = np.float32(2 * np.pi * number / count)
        changed = {
            name: (values + turn + np.float32(np.pi)) % np.float32(2 * np.pi) - np.float32(np.pi)
            for name, values in columns.items()
            if name.endswith("phi")
        }
        changed["key"] = random.integers(2**64, size=len(jets), dtype=np.uint64)
        path = folder / f"{label}{number}.root"
        write_columns(path, [columns | changed], no_tops, lambda: record)


def row(name: str, folder: Path) -> list[str]:
    output = folder / name
    job = ["train", "swift", str(folder / "*.root"), "--all-splits", "--epochs=1"]
    run = run_command([sys.executable, "-m", PROGRAMS[name], *job, "-o", output])
    jets = sum(toptag.load(output).manifest.provenance["network"].values())
    figures = (jets, run.seconds, jets / run.seconds, run.megabytes)
    return [name, *(f"{figure:,.0f}" for figure in figures)]


def main() -> None:
    rows = []
    samples.FOLDER.mkdir(parents=True, exist_ok=True)
    for files, names in RUNS.items():
        with tempfile.TemporaryDirectory(dir=samples.FOLDER) as scratch:
            for label in ("top", "qcd"):
                write_copies(label, files // 2, Path(scratch))
            rows += [row(name, Path(scratch)) for name in names]
    header = ["", "jets", "seconds", "jets a second", "peak MB"]
    show(Table("One epoch of toptag train swift, on one core", header, rows))
