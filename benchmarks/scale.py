"""Every job on a tiny input and on very large ones: once each, on one core.

The large inputs are copies of real events. They take 15 GB while this runs.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import toptag
from benchmarks import samples
from benchmarks.measuring import run_command
from toptag.cli.terminal import show
from toptag.installation import FOLDERS
from toptag.report.table import Table

WINDOW = (300, 3000)
BASE_EVENTS, SMALL_EVENTS, FILES = 10_000, 50, 1000
Job = tuple[str, list[object]]


def simulated(label: str, events: int) -> Path:
    path = samples.FOLDER / f"{label}_{events}_lean.root"
    if not path.exists():
        toptag.generate(
            label, pt=samples.WINDOW, events=events, seed=events, hard_range="paper", output=path
        )
    return path


def merged(source: Path, times: int, path: Path) -> Path:
    subprocess.run(["hadd", "-ff", path, *[source] * times], check=True, capture_output=True)
    return path


def copies(source: Path, folder: Path) -> list[Path]:
    folder.mkdir()
    return [Path(shutil.copyfile(source, folder / f"{n}.root")) for n in range(FILES)]


def event_jobs(events: Path, outputs: Iterator[Path]) -> Iterator[Job]:
    def macro(name: str, arguments: str) -> list[object]:
        return ["root", "-l", "-b", "-q", f'{FOLDERS["macros"]}/{name}.C("{events}", {arguments})']

    def python(call: str) -> list[object]:
        return [sys.executable, "-c", f"import toptag; toptag.{call}"]

    low, high = WINDOW
    extract = ["--label", "qcd", "--pt", low, high, "-o"]
    yield "toptag extract", ["toptag", "extract", events, *extract, next(outputs)]
    yield (
        "toptag.extract",
        python(f"extract('{events}', label='qcd', pt={WINDOW}, output='{next(outputs)}')"),
    )
    yield "extract.C", macro("extract", f'"qcd", {low}, {high}, "{next(outputs)}"')
    yield "toptag tag", ["toptag", "tag", events, "-o", next(outputs)]
    yield "toptag.tag", python(f"tag('{events}', output='{next(outputs)}')")
    yield "tag.C", macro("tag", f'"default", "{next(outputs)}"')


def jet_jobs(qcd: Path, top: Path, bdt: Path, outputs: Iterator[Path]) -> Iterator[Job]:
    few = ["--max-jets", 20_000, "-o"]
    yield "train bdt-trck", ["toptag", "train", "bdt-trck", top, qcd, *few, next(outputs)]
    yield "train swift", ["toptag", "train", "swift", top, qcd, "--epochs", 1, *few, next(outputs)]
    yield "calibrate", ["toptag", "calibrate", bdt, top, qcd, "-o", next(outputs)]
    yield "evaluate", ["toptag", "evaluate", bdt, "--jets", top, qcd, "-o", next(outputs)]
    if qcd.exists():
        yield "info", ["toptag", "info", qcd]
        for name, tagger in (("bdt-trck", bdt), ("default", "default")):
            code = f"import toptag; toptag.load('{tagger}').score('{qcd}', extrapolate=True)"
            yield f"score, {name}", [sys.executable, "-c", code]


def show_jobs(title: str, inputs: dict[str, Iterator[Job]]) -> None:
    cells: dict[str, dict[str, str]] = {}
    for column, jobs in inputs.items():
        for name, words in jobs:
            run = run_command(list(map(str, words)))
            cells.setdefault(name, {})[column] = f"{run.seconds:.2f} s, {run.megabytes:,.0f} MB"
    rows = [[name, *(row.get(column, "") for column in inputs)] for name, row in cells.items()]
    show(Table(title, ["", *inputs], rows))


def main() -> None:
    base, small = simulated("qcd", BASE_EVENTS), simulated("qcd", SMALL_EVENTS)
    with tempfile.TemporaryDirectory(dir=samples.FOLDER) as scratch:
        folder = Path(scratch)
        outputs = (folder / f"output{number}" for number in count())

        def jets(label: str, events: Path, output: Path) -> Path:
            return toptag.extract(events, label=label, pt=WINDOW, output=output, threads=2).path

        large, small_files = (
            merged(base, 10, folder / "large.root"),
            copies(small, folder / "small"),
        )
        print(f"toptag --help: {run_command(['toptag', '--help']).seconds:.2f} s\n")
        show_jobs(
            "Delphes files of QCD events",
            {
                f"{SMALL_EVENTS} events": event_jobs(small, outputs),
                f"{10 * BASE_EVENTS:,} events": event_jobs(large, outputs),
                f"{FILES:,} files of {SMALL_EVENTS}": event_jobs(
                    folder / "small" / "*.root", outputs
                ),
            },
        )
        top = jets("top", simulated("top", BASE_EVENTS + 1), folder / "top.root")
        usual = jets("qcd", base, folder / "usual.root")
        huge = jets("qcd", merged(large, 12, folder / "merged.root"), folder / "huge.root")
        for events in small_files:
            jets("qcd", events, folder / "jets" / events.name)
        bdt = samples.tagger("bdt-trck").path
        show_jobs(
            "QCD jet files, beside an ordinary top file",
            {
                f"{len(toptag.Jets(path)):,} jets": jet_jobs(path, top, bdt, outputs)
                for path in (usual, huge)
            }
            | {f"{FILES:,} files": jet_jobs(folder / "jets" / "*.root", top, bdt, outputs)},
        )
