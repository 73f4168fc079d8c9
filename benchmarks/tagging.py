"""Tagging a Delphes file through each interface, start-up included."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import samples
from benchmarks.measuring import in_turns, run_command, summarise
from toptag.cli.terminal import show
from toptag.installation import FOLDERS
from toptag.report.table import Table

EVENTS = (100, 4000)
PYTHON = "import sys, toptag; toptag.tag(*sys.argv[1:3], output=sys.argv[3])"


def seconds(interface: str, events: Path, tagger: Path) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        output = f"{scratch}/scores.root"
        macro = f'{FOLDERS["macros"] / "tag.C"}("{events}", "{tagger}", "{output}", false, 1)'
        commands: dict[str, list[str | Path]] = {
            "command": ["toptag", "tag", events, "--tagger", tagger, "-o", output],
            "Python": [sys.executable, "-c", PYTHON, events, tagger, output],
            "tag.C": ["root", "-l", "-b", "-q", macro],
        }
        return run_command(commands[interface]).seconds


def main() -> None:
    interfaces, rows = ("command", "Python", "tag.C"), []
    for name in ("bdt-trck", "cnn-trck", "gnn-trck"):
        for count in EVENTS:
            arguments = samples.events("top", count, seed=902), samples.tagger(name).path
            times = in_turns({each: partial(seconds, each, *arguments) for each in interfaces})
            ratios = [a / b for a, b in zip(times["tag.C"], times["command"], strict=True)]
            rows.append([name, f"{count:,}", *(summarise(t, 2) for t in (*times.values(), ratios))])
    show(
        Table(
            "Seconds to tag top events, one core",
            ["", "events", *interfaces, "tag.C / command"],
            rows,
        )
    )
