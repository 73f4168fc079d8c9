"""A training on 20 million jets: its memory, and whether reading keeps up with the network.

The jets are copies of real ones, each turned about the beam. They take 17 GB while this runs,
which is about an hour.
"""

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
# Nine tenths of the jets are trained on. The first training fits in memory, and reads them once.
FILES_AND_EPOCHS = ((4, 10), (1120, 1))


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


def main() -> None:
    rows = []
    for files, epochs in FILES_AND_EPOCHS:
        with tempfile.TemporaryDirectory(dir=samples.FOLDER) as scratch:
            folder = Path(scratch)
            for label in ("top", "qcd"):
                write_copies(label, files // 2, folder)
            options = ["--all-splits", "--epochs", str(epochs), "-o", str(folder / "tagger")]
            run = run_command(["toptag", "train", "swift", folder / "*.root", *options])
            jets = sum(toptag.load(folder / "tagger").manifest.provenance["network"].values())
        rate = jets * epochs / run.seconds
        rows.append(
            [
                f"{jets:,}",
                str(epochs),
                f"{run.seconds:,.0f}",
                f"{rate:,.0f}",
                f"{run.megabytes:,.0f}",
            ]
        )
    header = ["jets", "epochs", "seconds", "draws a second", "peak MB"]
    show(Table("toptag train swift, on one core", header, rows))
