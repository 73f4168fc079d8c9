"""Commands that make and measure taggers."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import toptag
from toptag.cli.options import JetFiles, Output, Threads
from toptag.taggers.variants import VARIANTS


def train(
    name: Annotated[str, Argument(help=f"One of: {', '.join(VARIANTS)}.")],
    jets: JetFiles,
    output: Output,
    threads: Threads = None,
) -> None:
    """Train a tagger on top and QCD jet files."""
    from toptag.cli import terminal

    terminal.show_tagger(toptag.train(name, jets, output=output, threads=threads))


def calibrate(
    tagger: Annotated[Path, Argument(help="The tagger to copy.")],
    jets: JetFiles,
    output: Output,
    threads: Threads = None,
) -> None:
    """Set a tagger's working points on your own jets."""
    from toptag.cli import terminal

    terminal.show_tagger(toptag.calibrate(tagger, jets, output=output, threads=threads))


def evaluate(
    taggers: Annotated[list[Path], Argument(metavar="TAGGER...", help="The taggers to compare.")],
    jets: Annotated[list[Path], Option(metavar="JETS...", help="Top and QCD jet files.")],
    output: Output,
    threads: Threads = None,
) -> None:
    """Measure taggers on unseen jets, and write a report."""
    from toptag.cli import terminal

    terminal.show_results(toptag.evaluate(taggers, jets, output=output, threads=threads), output)
