"""`toptag demo`: the whole chain on a small sample, by way of the ordinary commands."""

import shlex
from contextlib import chdir
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from toptag._base import Error

STEPS = """\
generate top --pt 550 650 --events {events} --seed 1 -o top_events.root
generate qcd --pt 550 650 --events {events} --seed 2 -o qcd_events.root
extract top_events.root --label top --pt 550 650 -o top.root
extract qcd_events.root --label qcd --pt 550 650 -o qcd.root
train bdt-calo top.root qcd.root -o bdt-calo
train bdt-trck top.root qcd.root -o bdt-trck
train gnn-trck top.root qcd.root --epochs 3 --batch-size 16 -o gnn-trck
train gnn-trck+bdt-calo top.root qcd.root --network gnn-trck -o gnn-trck+bdt-calo
evaluate default bdt-calo bdt-trck gnn-trck gnn-trck+bdt-calo --jets top.root qcd.root -o report
tag top_events.root -o scores.root"""


def demo(
    context: Context,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A new folder.  [default: toptag-demo]")
    ] = None,
    events: Annotated[int, Option(min=5000, help="Events of each class.")] = 15_000,
) -> None:
    """Simulate, extract, train, evaluate and tag a small sample."""
    if output is None:
        names = (Path("toptag-demo" + f"-{number}" * (number > 1)) for number in count(1))
        output = next(name for name in names if not name.exists())
    if output.exists() and any(output.iterdir()):
        raise Error(f"{output}: already exists. Remove it or choose another output name.")
    output.mkdir(parents=True, exist_ok=True)
    with chdir(output):
        for step in STEPS.format(events=events).splitlines():
            print(f"\n$ toptag {step}", flush=True)
            # Ctrl-C comes back as a status.
            if status := context.find_root().command.main(shlex.split(step), standalone_mode=False):
                raise SystemExit(status)
    print(f"\nOpen {output / 'report' / 'report.html'} in a browser.")
